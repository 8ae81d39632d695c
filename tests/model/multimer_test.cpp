#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

constexpr int64_t kLength = 14;
constexpr int64_t kFirstChain = 8;

class Multimer : public ::testing::Test {
 protected:
  Multimer() {
    config.multimer = true;
    model = random_model(config);
    example.structure.reset();
    example.chains = {{"A", kFirstChain, 0}, {"B", kLength - kFirstChain, 1}};
  }

  Batch batch(const Sampling& sampling = {}) const {
    return make_batch(example, {.msa_rows = 6, .extra_rows = 5}, sampling);
  }

  Tensor positions(const Batch& input) {
    return model(input, 1, Context()).fold.atom14.positions.slice(0, 0, kLength);
  }

  ModelConfig config = tiny_config();
  AlphaFold model{nullptr};
  Example example = bench::synthetic_example(kLength, 9, 2, Seed(2));
};

TEST(RelativePositions, TellChainsEntitiesAndCopiesApart) {
  const Residues residues{.type = torch::zeros({4}, torch::kInt64),
                          .index = torch::tensor({0, 5, 0, 0}),
                          .chain = torch::tensor({0, 0, 1, 2}),
                          .entity = torch::tensor({0, 0, 0, 1}),
                          .copy = torch::tensor({0, 0, 1, 0})};
  const RelativePositions pairs = relative_positions(residues, 3, Variant::kMultimer);
  const auto ones = [&](int64_t i, int64_t j) {
    return pairs.features[pairs.kind[i][j]].nonzero().flatten();
  };
  // Offsets -3 to 3 and "another chain"; "one entity"; copies -2 to 2 and "another entity".
  EXPECT_TRUE(ones(0, 1).equal(torch::tensor({0, 8, 11})));
  EXPECT_TRUE(ones(2, 0).equal(torch::tensor({7, 8, 12})));
  EXPECT_TRUE(ones(0, 3).equal(torch::tensor({7, 14})));
}

TEST_F(Multimer, IgnoresWhereOneChainsNumbersStartAndWhereItsTemplatesLie) {
  const Tensor expected = positions(batch());
  Batch moved = batch();
  moved.residues.index.slice(0, kFirstChain).add_(3);
  const Tensor second = moved.templates.atom37.positions.slice(1, kFirstChain);
  second.copy_(some_motion().to_global(second));
  EXPECT_TRUE(near(positions(moved), expected, 1e-3));

  moved.residues.chain.zero_();
  EXPECT_FALSE(near(positions(moved), expected, 1e-2));
}

TEST_F(Multimer, CountsEmptyTemplateSlotsWhetherOrNotTheBatchHasThem) {
  for (const size_t templates : {2, 0}) {
    example.templates.resize(templates);
    const Batch padded = batch({.crop_size = 19, .pad = true});
    ASSERT_EQ(padded.templates.count(), 4);
    EXPECT_TRUE(near(positions(batch()), positions(padded), 1e-3)) << templates;
  }
}

TEST_F(Multimer, GivesEveryTemplateLayerAGradientUnderRecomputationAndInBfloat16) {
  for (const torch::Dtype dtype : {torch::kFloat32, torch::kBFloat16}) {
    int64_t budget = 0;
    const Context context{.dtype = dtype, .activation_budget = &budget};
    model(batch(), 0, context).fold.atom14.positions.square().sum().backward();
    for (const auto& [name, gradient] : take_gradients(*model)) {
      EXPECT_TRUE(!name.starts_with("template_") || gradient.norm().item<double>() > 0) << name;
    }
  }
}

}  // namespace
}  // namespace pleat::testing
