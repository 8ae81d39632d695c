#include "train/covariance_start.h"

#include "bio/residues.h"
#include "tests/torch_support/tensors.h"

namespace pleat::testing {
namespace {

class CovarianceStart : public ::testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Multimer, CovarianceStart, ::testing::Bool());

TEST_P(CovarianceStart, ShowsTheOnePairOfColumnsThatVaryTogether) {
  ModelConfig config = tiny_config();
  config.multimer = GetParam();
  config.extra_msa.blocks = config.multimer ? 2 : 1;
  config.pair_channels = 32;
  config.extra_msa.msa_channels = 32;
  config.extra_msa.outer_product_channels = 16;
  config.extra_msa.column_attention = {.heads = 2, .head_channels = 16};
  AlphaFold model(config);
  initialize(*model, Seed());
  start_from_covariance(model, Seed());

  // Each column has three amino acids of its own, so that their means would swamp the signal.
  torch::manual_seed(0);
  constexpr int64_t kRows = 1000;
  constexpr int64_t kColumns = 6;
  const Tensor choices = torch::randint(3, {kRows, kColumns});
  choices.select(1, 4).copy_(choices.select(1, 1));
  const MsaSample sample{.extra_tokens = choices + 3 * torch::arange(kColumns),
                         .extra_deletions = torch::zeros({kRows, kColumns, 2}),
                         .extra_mask = torch::ones({kRows, kColumns})};
  const Tensor pair = model->extra_msa(sample, torch::zeros({kColumns, kColumns, 32}),
                                       torch::ones({kColumns, kColumns}), Context{});
  const Tensor strength = (pair - pair[0][5]).norm(2, -1).triu(1);
  const auto coupled = strength[1][4].item<double>();
  strength[1][4] = 0;
  EXPECT_GT(coupled, 4 * strength.max().item<double>());
}

TEST(CovarianceStartLimits, AreNamed) {
  ModelConfig config = tiny_config();
  const auto start = [&] {
    AlphaFold model(config);
    start_from_covariance(model, Seed());
  };
  EXPECT_THAT(start, FailsWith("model.extra_msa.msa_channels"));
  config.multimer = true;
  config.extra_msa.msa_channels = 32;
  config.extra_msa.blocks = 1;
  EXPECT_THAT(start, FailsWith("model.extra_msa.blocks"));
}

}  // namespace
}  // namespace pleat::testing
