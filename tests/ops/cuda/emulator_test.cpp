// The emulator is the kernels' only check without a card, so it is held to a second source for the
// register layouts, and shown to catch each kind of fault that it claims to.

#include <array>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ops/cuda/kernels/arithmetic.h"

namespace pleat::testing {
namespace {

using namespace ops::cuda::kernels;
using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::ThrowsMessage;

template <typename Shared>
void run_block(int warps, const std::function<void(Shared&)>& thread) {
  emulate({1, warps * kWarpSize, sizeof(Shared),
           [&](void* shared) { thread(*static_cast<Shared*>(shared)); }});
}

auto FaultsWith(const char* message) { return ThrowsMessage<KernelFault>(HasSubstr(message)); }

/// A layout in the notation of CuTe: the digits of `index` in a mixed radix, times their strides.
int cute_layout(int index, std::initializer_list<std::pair<int, int>> sizes_and_strides) {
  int offset = 0;
  for (const auto& [size, stride] : sizes_and_strides) {
    offset += index % size * stride;
    index /= size;
  }
  return offset;
}

// The figures are those of CUTLASS's MMA_Traits<SM80_16x8x16_F16F16F16F16_TN>, which map a lane
// and a value to m + 16 k in A, n + 8 k in B and m + 16 n in C.
TEST(Emulator, MultipliesInTheLayoutsOfCutlass) {
  const auto a = [](int offset) { return static_cast<float>(offset * 7 % 31 - 15); };
  const auto b = [](int offset) { return static_cast<float>(offset * 5 % 23 - 11); };
  std::array<float, 128> product{};
  run_block<Pairs>(1, [&](Pairs&) {
    const auto at = [](int value) { return lane_index() + kWarpSize * value; };
    const auto a_value = [&](int value) {
      return a(cute_layout(at(value), {{4, 32}, {8, 1}, {2, 16}, {2, 8}, {2, 128}}));
    };
    const auto b_value = [&](int value) {
      return b(cute_layout(at(value), {{4, 16}, {8, 1}, {2, 8}, {2, 64}}));
    };
    Pair left[4];
    Pair right[2];
    float sum[] = {1, 1, 1, 1};
    repeat<4>([&](int pair) { left[pair] = pack(a_value(2 * pair), a_value(2 * pair + 1)); });
    repeat<2>([&](int pair) { right[pair] = pack(b_value(2 * pair), b_value(2 * pair + 1)); });
    multiply_accumulate(sum, left, right);
    repeat<4>([&](int value) {
      product.at(cute_layout(at(value), {{4, 32}, {8, 1}, {2, 16}, {2, 8}})) = sum[value];
    });
  });
  for (int offset = 0; offset < 128; ++offset) {
    float expected = 1;
    for (int k = 0; k < 16; ++k) {
      expected += a(offset % 16 + 16 * k) * b(offset / 16 + 8 * k);
    }
    EXPECT_EQ(product[offset], expected) << offset;
  }
}

// Copy_Traits<SM75_U32x4_LDSM_N> and <SM75_U16x8_LDSM_T>, in elements instead of bits.
TEST(Emulator, LoadsMatricesInTheLayoutsOfCutlass) {
  using Rows = Bfloat16[kWarpSize][kVectorSize];
  run_block<Rows>(1, [](Rows& rows) {
    const int lane = lane_index();
    repeat<kVectorSize>([&](int column) {
      rows[lane][column] = static_cast<Bfloat16>(lane * kVectorSize + column);
    });
    sync_warp();
    const auto plain = std::bit_cast<std::array<uint16_t, 8>>(load_matrices(rows[lane]));
    const auto turned =
        std::bit_cast<std::array<uint16_t, 8>>(load_matrices_transposed(rows[lane]));
    repeat<8>([&](int value) {
      const int index = lane + kWarpSize * value;
      EXPECT_EQ(plain[value], cute_layout(index, {{32, 2}, {2, 1}, {4, 64}}));
      EXPECT_EQ(turned[value], cute_layout(index, {{4, 16}, {8, 1}, {2, 8}, {4, 64}}));
    });
  });
}

TEST(Emulator, RoundsTiesToEven) { EXPECT_EQ(pack(1 + 0x1p-8F, 1 + 0x3p-8F), 0x3f82'3f80U); }

/// What each thread finds in the slot of the thread whose index differs by the bit `distance`.
std::vector<float> read_neighbours(int distance, bool barrier) {
  using Slots = float[2 * kWarpSize];
  std::vector<float> seen(size_t{2} * kWarpSize);
  run_block<Slots>(2, [&](Slots& slots) {
    slots[thread_index()] = 1;
    if (barrier) {
      sync_block();
    }
    seen[thread_index()] = slots[thread_index() ^ distance];
  });
  return seen;
}

TEST(Emulator, ShowsAMissingBarrierAsNan) {
  for (const int distance : {1, kWarpSize}) {
    EXPECT_THAT(read_neighbours(distance, true), Each(1));
    EXPECT_THAT(read_neighbours(distance, false), Contains(IsNan()));
  }
}

TEST(Emulator, SpoilsTheTargetOfACopyUntilItIsWaitedFor) {
  using Slots = float[kWarpSize][4];
  alignas(16) const float source[] = {1, 2, 3, 4};
  run_block<Slots>(1, [&](Slots& slots) {
    float* own = slots[lane_index()];
    const bool present = lane_index() % 2 == 0;
    own[3] = 7;
    copy_async(own, source, present);
    sync_block();
    EXPECT_THAT(own[3], IsNan());
    wait_for_copies();
    EXPECT_EQ(own[3], present ? 4 : 0);
  });
}

TEST(Emulator, RefusesBadAddresses) {
  using Row = Bfloat16[2 * kVectorSize];
  const auto run = [](const std::function<void(Row&)>& thread) {
    return [=] { run_block<Row>(1, thread); };
  };
  const Pairs global[2] = {};
  EXPECT_THAT(run([](Row& row) { load_matrices(row + 4); }), FaultsWith("misaligned"));
  EXPECT_THAT(run([](Row& row) { read<Pairs>(row + 2); }), FaultsWith("misaligned"));
  EXPECT_THAT(run([&](Row& row) { copy_async(row, global->pairs + 1, true); }),
              FaultsWith("misaligned"));
  EXPECT_THAT(run([](Row& row) { load_matrices(std::end(row)); }), FaultsWith("outside shared"));
  EXPECT_THAT(run([&](Row& row) { copy_async(row, global, true); }), FaultsWith("in flight"));
}

TEST(Emulator, RefusesABarrierThatNotAllThreadsReach) {
  const auto only_below = [](int threads) {
    return [=] {
      run_block<Pairs>(2, [=](Pairs&) {
        if (thread_index() < threads) {
          sync_block();
        }
      });
    };
  };
  EXPECT_THAT(only_below(5), FaultsWith("different instructions"));
  EXPECT_THAT(only_below(kWarpSize), FaultsWith("wait at a barrier"));
}

TEST(Emulator, RefusesALaunchThatACardWould) {
  for (const Launch& launch :
       {Launch{0, 32, 16}, Launch{int64_t{1} << 31, 32, 16}, Launch{1, 48, 16}, Launch{1, 2048, 16},
        Launch{1, 32, kSharedMemoryLimit + 1}}) {
    EXPECT_THAT([&] { emulate(launch); }, FaultsWith("cannot launch"));
  }
}

TEST(EmulatorDeathTest, StopsAtAnAccessPastTheEndOfGlobalMemory) {
  std::vector<Pairs> global(kWarpSize - 1);
  const auto overrun = [&](Pairs&) { write(global.data() + lane_index(), Pairs{}); };
  EXPECT_DEATH(run_block<Pairs>(1, overrun), "heap-buffer-overflow");
}

}  // namespace
}  // namespace pleat::testing
