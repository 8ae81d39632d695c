#include "rna/train_config.h"
#include "tests/support/support.h"
#include "train/config.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

template <typename Config = RunConfig>
Config read(const Path& name) {
  Config config;
  Settings(config).read(name);
  return config;
}

template <typename Config>
void expect_file_without_paths(const std::string& name) {
  auto built_in = read<Config>(name);
  auto file = read<Config>(source_file("configs/" + name + ".yaml"));
  auto expected = Settings(file).values();
  for (auto& [key, value] : expected) {
    if (value.starts_with('/')) {
      value.clear();
    }
  }
  EXPECT_EQ(Settings(built_in).values(), expected) << name;
}

class NamedPresets : public ::testing::Test {
 protected:
  void SetUp() override { fs::current_path(scratch / ""); }
  void TearDown() override { fs::current_path(start_); }

  const Scratch scratch;

 private:
  const Path start_ = fs::current_path();
};

TEST_F(NamedPresets, EachNameGivesWhatItsFileGivesButForPaths) {
  for (const auto& file : fs::directory_iterator(source_file("configs"))) {
    const std::string name = file.path().stem();
    if (name.starts_with("rna_")) {
      expect_file_without_paths<rna::TrainConfig>(name);
    } else {
      expect_file_without_paths<RunConfig>(name);
    }
  }
}

TEST_F(NamedPresets, AFileMayExtendOneByName) {
  const RunConfig config = read(scratch.write("mine.yaml", "extends: small\ntrain: {steps: 7}\n"));
  EXPECT_EQ(config.train.steps, 7);
  EXPECT_EQ(config.card.model.pair_channels, 48);
}

TEST_F(NamedPresets, AFileOfTheSameNameWinsButAFolderDoesNot) {
  scratch.write("small", "train: {steps: 7}\n");
  EXPECT_EQ(read("small").train.steps, 7);
  scratch.write("mine/lora", "train: {steps: 9}\n");
  EXPECT_EQ(read(scratch.write("mine/a.yaml", "extends: lora\n")).train.steps, 9);
  fs::create_directory("demo");
  EXPECT_EQ(read("demo").card.model.pair_channels, 32);
}

TEST_F(NamedPresets, TheyExtendEachOtherWhateverFilesLieAround) {
  scratch.write("initial_training", "not a config");
  scratch.write("initial_training.yaml", "not a config");
  expect_file_without_paths<RunConfig>("finetuning");
}

TEST_F(NamedPresets, AnUnknownNameListsThem) {
  EXPECT_THAT([] { read("smal"); }, FailsWith("smal: no such file or preset", "demo, ", "small"));
  // This may be the user's own file, in another folder.
  EXPECT_THAT([] { read("small.yaml"); }, FailsWith("small.yaml: no such file or preset"));
  scratch.write("mine.yaml", "seed: 1\nextends: smal\n");
  EXPECT_THAT([] { read("mine.yaml"); }, FailsWith("mine.yaml:2", "smal: ", "lora"));
}

}  // namespace
}  // namespace pleat::testing
