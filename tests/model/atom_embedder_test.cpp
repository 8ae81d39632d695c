// The atom encoder as a part of the model's input embedder.

#include "loss/total.h"
#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

constexpr int64_t kLength = 14;

ModelConfig with_atom_encoder() {
  ModelConfig config = tiny_config();
  config.atom_encoder = {.enabled = true,
                         .token_channels = 6,
                         .transformer = {.channels = 8, .heads = 2, .window = {8, 24}}};
  return config;
}

class AtomEmbedder : public ::testing::Test {
 protected:
  Batch batch(Sampling sampling = {}) const {
    sampling.components = &components;
    return make_batch(example, {.msa_rows = 6, .extra_rows = 5, .templates = 0}, sampling);
  }

  Tensor positions(const Batch& input) {
    return model(input, 1, Context()).fold.atom14.positions.slice(0, 0, kLength);
  }

  AlphaFold model = random_model(with_atom_encoder());
  Example example = bench::synthetic_example(kLength, 9, 0, Seed(2));
  bio::Components components;
};

TEST_F(AtomEmbedder, EveryParameterReceivesAGradientInATrainingStep) {
  const Batch input = batch({.crop_size = 10, .move_conformers = true});
  int64_t budget = 0;
  const Context context{.activation_budget = &budget, .dropout_seed = seed_tensor(Seed(1))};
  total_loss(model(input, 1, context), input, torch::scalar_tensor(10), {}, context.kernels)
      .total.backward();
  for (const auto& parameter : model->atom_encoder->named_parameters()) {
    ASSERT_TRUE(parameter->grad().defined()) << parameter.key();
    EXPECT_GT(parameter->grad().abs().max().item<float>(), 0) << parameter.key();
  }
}

TEST_F(AtomEmbedder, PaddingChangesNothing) {
  Batch padded = batch({.crop_size = 19, .pad = true});
  EXPECT_EQ(padded.atoms.value().count(), 19 * bio::kAtom14);
  const Tensor expected = positions(batch());
  EXPECT_TRUE(near(positions(padded), expected, 1e-3));
  padded.atoms = standard_atom_features(padded.residues);
  EXPECT_TRUE(near(positions(padded), expected, 1e-3));
}

TEST_F(AtomEmbedder, NothingOfTheDepositedAtomsReachesTheModel) {
  const Tensor with_structure = positions(batch());
  example.structure.value().residues[3] = {};
  EXPECT_TRUE(positions(batch()).equal(with_structure));
  example.structure.reset();
  EXPECT_TRUE(positions(batch()).equal(with_structure));
}

}  // namespace
}  // namespace pleat::testing
