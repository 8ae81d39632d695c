#include "data/nearest_row.h"
#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

TEST(Features, ACropIsAWindowOfTheWholeChain) {
  const Example example = bench::synthetic_example(40, 30, 2, Seed(3));
  const FeatureConfig config{.msa_rows = 6, .extra_rows = 9};
  const Batch whole = make_batch(example, config, {.seed = Seed(4)});
  const Batch cropped = make_batch(example, config, {.seed = Seed(4), .crop_size = 16});
  const auto start = cropped.residues.index[0].item<int64_t>();
  ASSERT_GT(start, 0);
  EXPECT_TRUE(near(cropped.residues.type, whole.residues.type.narrow(0, start, 16), 0));
  EXPECT_TRUE(near(cropped.msa[0].features, whole.msa[0].features.narrow(1, start, 16), 0));
  EXPECT_TRUE(near(cropped.msa[0].corrupted, whole.msa[0].corrupted.narrow(1, start, 16), 0));
  EXPECT_TRUE(
      near(cropped.msa[0].extra_deletions, whole.msa[0].extra_deletions.narrow(1, start, 16), 0));
  EXPECT_TRUE(near(cropped.templates.atom37.positions,
                   whole.templates.atom37.positions.narrow(1, start, 16), 0));
  EXPECT_TRUE(near(cropped.labels.value().atom14.positions,
                   whole.labels.value().atom14.positions.narrow(0, start, 16), 0));
}

TEST(Features, EachPassDrawsOtherRowsButKeepsTheQueryFirst) {
  const Example example = bench::synthetic_example(30, 50, 0, Seed(3));
  const Batch batch = make_batch(example, {.msa_rows = 8}, {.passes = 2});
  for (const MsaSample& sample : batch.msa) {
    EXPECT_TRUE(near(sample.true_tokens[0], batch.residues.type, 0));
    EXPECT_EQ(sample.extra_mask.size(0), 42);
  }
  EXPECT_FALSE(batch.msa[0].true_tokens.equal(batch.msa[1].true_tokens));
}

TEST(Features, CorruptionHasAlphaFoldsRates) {
  const Example example = bench::synthetic_example(300, 400, 0, Seed(3));
  const MsaSample sample = make_batch(example, {.msa_rows = 400}, {}).msa[0];
  const Tensor shown = sample.features.slice(-1, 0, bio::kTokens).argmax(-1);
  const auto share = [](const Tensor& flags, const Tensor& among) {
    return masked_mean(flags, among).item<double>();
  };
  EXPECT_NEAR(share(sample.corrupted, sample.mask), 0.15, 0.005);
  EXPECT_NEAR(share(shown == bio::kMaskToken, sample.corrupted), 0.7, 0.015);
  // Kept, or drawn again by chance: uniformly, or from a profile whose rows agree 29% of the time.
  EXPECT_NEAR(share(shown == sample.true_tokens, sample.corrupted), 0.1 + 0.0045 + 0.029, 0.01);
  EXPECT_EQ(share(shown != sample.true_tokens, 1 - sample.corrupted), 0);
}

TEST(Features, TheNearestCentreSharesTheMostResidues) {
  constexpr int64_t kCentres = 150;  // More than a block, and more columns than a byte counts.
  const bio::Alignment rows = bench::synthetic_example(700, 200, 0, Seed(3)).alignment;
  const Tensor tokens = torch::tensor(rows.tokens).view({200, 700});
  const Tensor shared = ((tokens.unsqueeze(1) == tokens.slice(0, 1, 1 + kCentres)) &
                         (tokens.unsqueeze(1) != bio::kGap))
                            .sum(-1);
  const NearestRow nearest(std::span(rows.tokens).subspan(700, kCentres * 700), 700);
  for (int64_t row = 0; row < 200; ++row) {
    EXPECT_EQ(nearest(rows.row(row)), shared[row].argmax().item<int64_t>());
  }
}

}  // namespace
}  // namespace pleat::testing
