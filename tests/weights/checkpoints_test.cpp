#include "weights/checkpoints.h"

#include "tests/torch_support/tensors.h"
#include "tests/weights/quick_file.h"
#include "weights/weights.h"

namespace pleat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Checkpoints : public ::testing::Test {
 protected:
  void save(int64_t step, const char* version = "1") const {
    write_safetensors({checkpoint_path(run, step),
                       {{"a", torch::full({3}, step)}, {"trainer/b", torch::ones({2, 2})}},
                       {{"pleat_format", version}, {"step", std::to_string(step)}}});
  }

  /// Changes the tensor trainer/b, which comes last.
  void damage(int64_t step) const {
    std::string bytes = read_file(checkpoint_path(run, step));
    bytes.back() ^= 1;
    write_file(checkpoint_path(run, step), bytes);
  }

  std::string newest_step(const NameFilter& wanted = nullptr) const {
    return read_newest_checkpoint(run, wanted).value().metadata.at("step");
  }

  Scratch scratch;
  Path run = scratch / "run";
};

TEST_F(Checkpoints, TheNewestIsReadAndTheBestIsNotListed) {
  EXPECT_FALSE(read_newest_checkpoint(run));
  save(9);
  save(10);
  std::filesystem::copy_file(checkpoint_path(run, 9), best_checkpoint_path(run));
  EXPECT_EQ(list_checkpoints(run).size(), 2);
  const TensorFile file = read_newest_checkpoint(run).value();
  EXPECT_TRUE(file.at("a").equal(torch::full({3}, int64_t{10})));
  EXPECT_EQ(file.metadata, (decltype(file.metadata){{"pleat_format", "1"}, {"step", "10"}}));
}

TEST_F(Checkpoints, DamagedOnesAreReportedAndSkippedWhateverIsWanted) {
  for (const int64_t step : {1, 2, 3, 4}) {
    save(step);
  }
  damage(3);
  std::filesystem::resize_file(checkpoint_path(run, 4), 0);
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(newest_step(), "2");
  EXPECT_EQ(newest_step([](std::string_view name) { return name == "a"; }), "2");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("step-000000004.safetensors: the file is empty"),
                    HasSubstr("step-000000003.safetensors: corrupt: the tensor trainer/b")));
}

TEST_F(Checkpoints, ARunWhoseCheckpointsAreAllDamagedIsAnError) {
  for (const int64_t step : {1, 2}) {
    save(step);
    damage(step);
  }
  EXPECT_THAT([&] { read_weights(run); }, FailsWith("every checkpoint", "step-000000002"));
}

TEST_F(Checkpoints, ALaterFormatVersionIsAnErrorAndNotDamage) {
  save(1);
  save(2, "2");
  damage(2);  // As it would seem if that version had other checksums.
  EXPECT_THAT([&] { newest_step(); }, FailsWith("step-000000002", "newer Pleat"));
}

TEST_F(Checkpoints, EveryFlippedBitIsNoticed) {
  save(1);
  const Path path = checkpoint_path(run, 1);
  const std::string whole = read_file(path);
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string bytes = whole;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    write_quickly(path, bytes);
    EXPECT_THAT([&] { read_safetensors(path); }, ::testing::Throws<InputError>()) << bit;
  }
}

// Release 0.1.0 trained this run for two steps. Its checkpoint has no checksums.
TEST(FormatOne, ARunOfTheFirstReleaseOpens) {
  const Weights weights = read_weights(source_file("tests/weights/format_1"));
  EXPECT_EQ(weights.parameters.metadata.at("step"), "2");
  EXPECT_EQ(weights.card.model.structure_module.layers, 2);
  EXPECT_EQ(count_parameters(*build_model(weights, torch::kCPU)), 1902);
}

}  // namespace
}  // namespace pleat::testing
