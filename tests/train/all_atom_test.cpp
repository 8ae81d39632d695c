#include "data/all_atom.h"

#include "tests/support/molecules.h"
#include "tests/torch_support/tensors.h"
#include "train/backpropagator.h"
#include "train/gradient_sum.h"
#include "train/setup.h"

namespace pleat::testing {
namespace {

class DiffusionModel : public ::testing::Test {
 protected:
  /// A few residues and a ligand.
  Sample sample() const {
    bio::Assembly assembly = crambin_with_acetates();
    assembly.molecules[0].residues.resize(6);
    const bio::Components components(scratch.write("ccd.cif", kAcetateDictionary),
                                     bio::wanted_components(assembly, "test"));
    const Example example{.alignment = bio::single_sequence(assembly.molecules[0].sequence()),
                          .assembly = assembly};
    return {.batch = make_batch(tokenize(example, components), {}, {.multimer = true}),
            .recycles = 0,
            .dropout_seed = seed_tensor(Seed()),
            .backbone_clamp = torch::scalar_tensor(1)};
  }

  /// The same trunk under the structure module.
  ModelConfig multimer() const {
    ModelConfig model = config.card.model;
    model.head = "structure_module";
    model.atom_encoder.enabled = false;
    return model;
  }

  AlphaFold start_from(const AlphaFold& given) {
    config.train.initial_weights = "given";
    const Weights weights{{given->config()}, {"given", parameters_of(*given)}};
    return initial_model(config, weights, /*will_be_restored=*/false, torch::kCPU);
  }

  Scratch scratch;
  RunConfig config = read_setup(source_file("configs/all_atom.yaml"), {}, "").config;
};

TEST_F(DiffusionModel, HasNoGradientSummedOverRanksBeforeItIsFinal) {
  struct CopyingSums : TensorSums {
    void start(const Tensor& tensor) override { copies.insert(copies.begin(), tensor.clone()); }
    void finish() override {}
    Tensors copies;
  } sums;
  const AlphaFold model = random_model(config.card.model);
  const Optimizer optimizer(*model.ptr(), {});
  GradientSum sum(model, optimizer.parameters(), sums);
  sum.overlap_next_pass();
  config.loss.diffusion.samples = 1;
  Backpropagator(model, config.loss, {}, 1)(sample());
  sum.finish();
  EXPECT_GT(model->bond_embedder->parameters().at(0).grad().norm().item<float>(), 0);
  EXPECT_TRUE(torch::cat(sums.copies).equal(optimizer.parameters().gradients));
}

TEST_F(DiffusionModel, StartsWithTheTrunkOfAMultimersWeights) {
  AlphaFold given = random_model(multimer());
  AlphaFold model = start_from(given);
  Batch batch = sample().batch;
  Tensor& bonds = batch.tokens.value().bonds;
  bonds = bonds.slice(0, 0, 0);  // Only the new model would see them.
  EXPECT_TRUE(near(model(batch, 0, Context{}).representations.pair,
                   given(batch, 0, Context{}).representations.pair, 1e-5));
}

TEST_F(DiffusionModel, RefusesAMonomersWeights) {
  ModelConfig monomer = multimer();
  monomer.multimer = false;
  EXPECT_THAT([&] { start_from(AlphaFold(monomer)); }, FailsWith("given", "model.multimer=false"));
}

}  // namespace
}  // namespace pleat::testing
