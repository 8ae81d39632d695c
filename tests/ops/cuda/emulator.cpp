#include <algorithm>
#include <array>
#include <limits>
#include <list>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "base/random.h"
#include "ops/cuda/kernels/primitives.h"
#include "tests/ops/cuda/fiber.h"
#include "tests/ops/cuda/machine.h"

namespace pleat::testing {
namespace {

using ops::cuda::kernels::kSharedMemoryLimit;
using ops::cuda::kernels::kWarpSize;
using ops::cuda::kernels::Pairs;

constexpr int kMostThreads = 1024;
constexpr int kCopyBytes = 16;
constexpr int kPoison = 0xff;  // NaN in bfloat16 and in float32.

/// Where a thread has stopped.
enum class Stop { kBlockBarrier, kWarpBarrier, kShuffle, kLoad, kTransposedLoad, kMultiply, kEnd };

/// The operands and results of a warp-wide instruction.
struct Registers {
  float value;
  int distance;
  const void* row;
  Pairs loaded;
  std::array<uint32_t, 4> a;
  std::array<uint32_t, 2> b;
  std::array<float, 4> c;
};

struct Copy {
  void* target;
  std::array<char, kCopyBytes> bytes;
};

struct Thread {
  Fiber fiber;
  Stop stop = Stop::kEnd;
  Registers registers{};
  std::vector<Copy> copies;
};

struct Block {
  std::vector<Thread> threads;
  std::vector<char> shared;
  std::string fault;
  Random random{Seed()};
};

thread_local Block block;

Thread& running() { return block.threads[emulated::position.thread]; }

/// Leaves the thread for good: an exception cannot cross from a fiber to its caller.
void fault(const char* message) {
  block.fault = message;
  running().fiber.suspend();
}

void stop_at(Stop stop) {
  Thread& thread = running();
  thread.stop = stop;
  thread.fiber.suspend();
}

void require_shared(const void* address) {
  emulated::require_aligned(address, kCopyBytes);
  const auto offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(block.shared.data());
  if (offset >= block.shared.size()) {
    fault("an address is outside shared memory");
  }
}

// The instructions follow the PTX manual's "Matrix Fragments for mma.m16n8k16 with floating point
// type" and "Warp-level matrix load instruction: ldmatrix".

[[gnu::no_sanitize("address", "undefined")]] void multiply(Thread* warp) {
  const auto element = [](const auto& pairs, int i) {
    return std::bit_cast<float>(pairs[i / 2] >> (i % 2 * 16) << 16);
  };
  float a[16][16];
  float b[16][8];
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const int group = lane / 4;
    const int place = lane % 4;
    for (int i = 0; i < 8; ++i) {
      const int row = i < 2 || (4 <= i && i < 6) ? group : group + 8;
      a[row][2 * place + i % 2 + (i < 4 ? 0 : 8)] = element(warp[lane].registers.a, i);
    }
    for (int i = 0; i < 4; ++i) {
      b[2 * place + i % 2 + (i < 2 ? 0 : 8)][group] = element(warp[lane].registers.b, i);
    }
  }
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (int i = 0; i < 4; ++i) {
      const int row = lane / 4 + (i < 2 ? 0 : 8);
      const int column = 2 * (lane % 4) + i % 2;
      float sum = 0;
      for (int k = 0; k < 16; ++k) {
        sum += a[row][k] * b[k][column];
      }
      warp[lane].registers.c[i] += sum;
    }
  }
}

void load(Thread* warp, bool transposed) {
  for (int matrix = 0; matrix < 4; ++matrix) {
    uint16_t values[8][8];
    for (int row = 0; row < 8; ++row) {
      std::memcpy(values[row], warp[8 * matrix + row].registers.row, sizeof values[row]);
    }
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const auto element = [&](int column) -> uint32_t {
        return transposed ? values[column][lane / 4] : values[lane / 4][column];
      };
      const int first = 2 * (lane % 4);
      warp[lane].registers.loaded.pairs[matrix] = element(first) | element(first + 1) << 16;
    }
  }
}

void shuffle(Thread* warp) {
  std::array<float, kWarpSize> values{};
  for (int lane = 0; lane < kWarpSize; ++lane) {
    values[lane] = warp[lane].registers.value;
  }
  for (int lane = 0; lane < kWarpSize; ++lane) {
    warp[lane].registers.value = values.at(lane ^ warp[lane].registers.distance);
  }
}

/// Runs a warp up to the block's next barrier, or to its end.
Stop run_warp(int first_thread) {
  Thread* warp = &block.threads[first_thread];
  for (;;) {
    const auto scramble = static_cast<int>(block.random.below(kWarpSize));
    for (int turn = 0; turn < kWarpSize; ++turn) {
      emulated::position.thread = first_thread + (turn ^ scramble);
      running().fiber.resume();
      if (!block.fault.empty()) {
        throw KernelFault(std::exchange(block.fault, {}));
      }
    }
    const Stop stop = warp->stop;
    if (!std::all_of(warp, warp + kWarpSize,
                     [&](const Thread& lane) { return lane.stop == stop; })) {
      throw KernelFault("the lanes of a warp stopped at different instructions");
    }
    if (stop == Stop::kBlockBarrier || stop == Stop::kEnd) {
      return stop;
    }
    if (stop == Stop::kMultiply) {
      multiply(warp);
    } else if (stop == Stop::kShuffle) {
      shuffle(warp);
    } else if (stop != Stop::kWarpBarrier) {
      load(warp, stop == Stop::kTransposedLoad);
    }
  }
}

void run_block(const Launch& launch) {
  std::ranges::fill(block.shared, static_cast<char>(kPoison));
  for (int index = 0; index < launch.threads; ++index) {
    Thread& thread = block.threads[index];
    thread.copies.clear();
    thread.fiber.reset([&] {
      launch.thread(block.shared.data());
      if (!thread.copies.empty()) {
        fault("a thread ended with a copy in flight");
      }
      thread.stop = Stop::kEnd;
    });
  }

  std::vector<int> warps(launch.threads / kWarpSize);
  std::iota(warps.begin(), warps.end(), 0);
  for (size_t ended = 0; ended == 0;) {
    block.random.shuffle(warps);
    for (const int warp : warps) {
      ended += run_warp(warp * kWarpSize) == Stop::kEnd ? 1 : 0;
    }
    if (ended != 0 && ended != warps.size()) {
      throw KernelFault("some warps ended while others wait at a barrier");
    }
  }
}

struct KernelRecord {
  const char* name;
  bool launched;
};

std::list<KernelRecord>& kernel_records() {
  static std::list<KernelRecord> records;
  return records;
}

}  // namespace

void emulate(const Launch& launch) {
  if (launch.blocks < 1 || launch.blocks > std::numeric_limits<int>::max() || launch.threads < 1 ||
      launch.threads % kWarpSize != 0 || launch.threads > kMostThreads ||
      launch.shared_bytes > kSharedMemoryLimit) {
    throw KernelFault(fmt::format("cannot launch {} blocks of {} threads and {} bytes",
                                  launch.blocks, launch.threads, launch.shared_bytes));
  }
  block.threads.resize(std::max<size_t>(block.threads.size(), launch.threads));
  block.shared = std::vector<char>(launch.shared_bytes);

  std::vector<int> order(launch.blocks);
  std::iota(order.begin(), order.end(), 0);
  block.random.shuffle(order);
  for (const int index : order) {
    emulated::position = {.block = index};
    run_block(launch);
  }
}

bool& register_kernel(const std::type_info& kernel) {
  return kernel_records().emplace_back(KernelRecord{kernel.name(), false}).launched;
}

std::vector<std::string> kernels_never_launched() {
  std::vector<std::string> names;
  for (const KernelRecord& record : kernel_records()) {
    if (!record.launched) {
      names.emplace_back(record.name);
    }
  }
  return names;
}

namespace emulated {

constinit thread_local Position position{};

void require_aligned(const void* address, size_t alignment) {
  if (reinterpret_cast<uintptr_t>(address) % alignment != 0) {
    fault("an access is misaligned");
  }
}

void sync_block() { stop_at(Stop::kBlockBarrier); }
void sync_warp() { stop_at(Stop::kWarpBarrier); }

float shuffle_xor(float value, int distance) {
  Registers& registers = running().registers;
  registers.value = value;
  registers.distance = distance;
  stop_at(Stop::kShuffle);
  return registers.value;
}

void copy_async(void* shared, const void* global, bool present) {
  require_shared(shared);
  require_aligned(global, kCopyBytes);
  Copy& copy = running().copies.emplace_back(Copy{shared});
  if (present) {
    std::memcpy(copy.bytes.data(), global, kCopyBytes);
  }
  std::memset(shared, kPoison, kCopyBytes);
}

void wait_for_copies() {
  for (const Copy& copy : running().copies) {
    std::memcpy(copy.target, copy.bytes.data(), kCopyBytes);
  }
  running().copies.clear();
}

Pairs load_matrices(const void* row, bool transposed) {
  require_shared(row);
  Registers& registers = running().registers;
  registers.row = row;
  stop_at(transposed ? Stop::kTransposedLoad : Stop::kLoad);
  return registers.loaded;
}

void multiply_accumulate(float* c, const uint32_t* a, const uint32_t* b) {
  Registers& registers = running().registers;
  registers.a = {a[0], a[1], a[2], a[3]};
  registers.b = {b[0], b[1]};
  registers.c = {c[0], c[1], c[2], c[3]};
  stop_at(Stop::kMultiply);
  std::memcpy(c, registers.c.data(), sizeof registers.c);
}

uint32_t round_to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

}  // namespace emulated
}  // namespace pleat::testing
