#include "tests/support/support.h"
#include "train/setup.h"
#include "train/stages.h"

namespace pleat::testing {
namespace {

TEST(Presets, AllMakeAModelWithSomethingToLearn) {
  for (const Path& file : std::filesystem::directory_iterator(source_file("configs"))) {
    if (!file.filename().string().starts_with("rna_")) {
      const std::vector<std::string> shallow{"model.evoformer.blocks=1",
                                             "model.extra_msa.blocks=1"};
      const RunConfig config = Stages(read_setup(file, shallow, "").config).at(1);
      AlphaFold model = initial_model(config, {}, /*will_be_restored=*/false, torch::kCPU);
      EXPECT_GT(Optimizer(*model, config.train.optimizer).count_learned(), 0) << file;
    }
  }
}

}  // namespace
}  // namespace pleat::testing
