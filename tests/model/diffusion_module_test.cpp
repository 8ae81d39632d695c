// The denoiser against Protenix, and its invariances. tools/peers/diffusion_fixture.py writes the
// fixture.

#include "model/diffusion_module.h"

#include "tests/model/atom_inputs.h"
#include "tests/support/support.h"
#include "weights/npz.h"

namespace pleat {
namespace {

using testing::largest_error;

constexpr double kPeerTolerance = 1e-4;

DiffusionConfig fixture_config(const std::string& ends) {
  return {.conditioning = {.single_channels = 7, .pair_channels = 5},
          .atom_encoder =
              {.channels = 8, .pair_channels = 4, .blocks = 1, .heads = 2, .window = {8, 24, ends}},
          .transformer = {.channels = 12, .blocks = 2, .heads = 3},
          .atom_decoder_blocks = 2};
}

/// `values` with `count` more entries along `dim`, which are copies of its first ones.
Tensor extended(const Tensor& values, int64_t count, int64_t dim = 0) {
  return torch::cat({values, values.narrow(dim, 0, count)}, dim);
}

DiffusionInputs padded(DiffusionInputs inputs, int64_t atom_count, int64_t token_count) {
  AtomFeatures& atoms = inputs.atoms;
  for (Tensor* feature :
       {&atoms.position, &atoms.element, &atoms.charge, &atoms.name, &atoms.space, &atoms.token}) {
    *feature = extended(*feature, atom_count);
  }
  TokenPlaces& places = inputs.places;
  for (Tensor* feature :
       {&places.chain, &places.entity, &places.copy, &places.residue, &places.token,
        &inputs.single_inputs, &inputs.trunk.single, &inputs.trunk.pair}) {
    *feature = extended(*feature, token_count);
  }
  inputs.trunk.pair = extended(inputs.trunk.pair, token_count, 1);
  atoms.mask = torch::constant_pad_nd(atoms.mask, {0, atom_count});
  inputs.token_mask = torch::constant_pad_nd(inputs.token_mask, {0, token_count});
  return inputs;
}

class Diffusion : public ::testing::Test {
 protected:
  Tensor input(const std::string& name) const { return fixture_.at("input/" + name); }

  DiffusionModule load(const std::string& ends) const {
    DiffusionModule module(fixture_config(ends), 9, Trunk<int64_t>{7, 5});
    for (const auto& parameter : module->named_parameters()) {
      parameter->detach().copy_(fixture_.at("parameter/" + parameter.key(), parameter->sizes()));
    }
    return module;
  }

  Tensor denoise(const DiffusionInputs& inputs, const NoisyAtoms& noisy,
                 const Context& context = {}) {
    return module_(noisy, module_->condition(inputs, context), context);
  }

  /// The gradients of all parameters and of the trunk, as one vector.
  Tensor gradients(const Tensor& denoised) {
    Tensors variables = module_->parameters();
    variables.insert(variables.end(), {inputs_.trunk.single, inputs_.trunk.pair});
    denoised.backward(fixture_.at("upstream/denoised"));
    for (Tensor& variable : variables) {
      variable = std::exchange(variable.mutable_grad(), Tensor()).flatten();
    }
    return torch::cat(variables);
  }

  void expect_parity(Kernels kernels) {
    const Tensor denoised = denoise(inputs_, noisy_, {.kernels = kernels});
    for (const int64_t sample : {0, 1}) {
      // Without the skip connection, which at a low noise level would hide the network's errors.
      const Tensor skip = noisy_.positions[sample] / (1 + (noisy_.levels[sample] / 16).square());
      const Tensor expected = fixture_.at("output/denoised")[sample];
      EXPECT_LT(largest_error(denoised[sample] - skip, expected - skip), kPeerTolerance);
    }
    denoised.backward(fixture_.at("upstream/denoised"));
    auto variables = module_->named_parameters();
    for (const std::string name :
         {"trunk_single", "trunk_pair", "single_inputs", "noisy_positions"}) {
      variables.insert(name, input(name));
    }
    for (const auto& [name, variable] : variables.pairs()) {
      EXPECT_LT(largest_error(variable.grad(), fixture_.at("gradient/" + name)), kPeerTolerance)
          << name;
    }
  }

  const TensorFile fixture_ =
      read_npz(testing::source_file("tests/model/diffusion_fixture/denoiser.npz"));
  const DiffusionInputs inputs_{
      .atoms = {input("position"), input("element"), input("charge"), input("name"), input("mask"),
                input("space"), input("token")},
      .places = {input("chain"), input("entity"), input("copy"), input("residue"),
                 input("token_index")},
      .token_mask = torch::ones(input("chain").sizes()),
      .single_inputs = input("single_inputs").requires_grad_(),
      .trunk = {input("trunk_single").requires_grad_(), input("trunk_pair").requires_grad_()}};
  const NoisyAtoms noisy_{input("noisy_positions").requires_grad_(), input("levels")};
  DiffusionModule module_ = load("padded");
};

TEST_F(Diffusion, FusedOutputsAndGradientsMatchProtenix) { expect_parity(Kernels::kFused); }

TEST_F(Diffusion, ReferenceOutputsAndGradientsMatchProtenix) { expect_parity(Kernels::kReference); }

TEST_F(Diffusion, PaddingChangesNoResultOrGradient) {
  const int64_t atoms = inputs_.atoms.count();
  for (const std::string ends : {"padded", "shifted"}) {
    module_ = load(ends);
    const Tensor plain = denoise(inputs_, noisy_);
    const Tensor whole =
        denoise(padded(inputs_, 45, 5), {extended(noisy_.positions, 45, 1), noisy_.levels});
    EXPECT_EQ(whole.slice(1, atoms).count_nonzero().item<int64_t>(), 0);
    EXPECT_LT(largest_error(whole.slice(1, 0, atoms), plain), 1e-5);
    EXPECT_LT(largest_error(gradients(whole.slice(1, 0, atoms)), gradients(plain)), 1e-5);
  }
}

TEST_F(Diffusion, SamplesMayShareALevel) {
  const Tensor shared = denoise(inputs_, {noisy_.positions, torch::full({1}, 9.0)});
  const Tensor repeated = denoise(inputs_, {noisy_.positions, torch::full({2}, 9.0)});
  EXPECT_LT(largest_error(shared, repeated), 1e-5);
  EXPECT_LT(largest_error(gradients(shared), gradients(repeated)), 1e-5);
}

TEST_F(Diffusion, RecomputationChangesNoGradient) {
  int64_t budget = 0;
  const Tensor recomputed = gradients(denoise(inputs_, noisy_, {.activation_budget = &budget}));
  EXPECT_LT(largest_error(recomputed, gradients(denoise(inputs_, noisy_))), 1e-5);
}

TEST_F(Diffusion, FollowsFloat32InBfloat16) {
  const Tensor exact = denoise(inputs_, noisy_);
  const Tensor rounded = denoise(inputs_, noisy_, {.dtype = torch::kBFloat16});
  EXPECT_EQ(rounded.scalar_type(), torch::kFloat32);
  EXPECT_LT(largest_error(rounded, exact), 0.05);
  EXPECT_GT(torch::cosine_similarity(gradients(rounded), gradients(exact), 0).item<double>(), 0.99);
}

TEST_F(Diffusion, ASampleDependsOnItsSeedButNotOnOtherSamplesOrPadding) {
  const auto sample = [&](const DiffusionInputs& inputs, int64_t samples, uint64_t seed) {
    return module_->sample({.steps = 4}, module_->condition(inputs, {}), samples, Seed(seed), {});
  };
  const Tensor alone = sample(inputs_, 1, 7)[0];
  const Tensor three = sample(padded(inputs_, 20, 3), 3, 7).slice(1, 0, alone.size(0));
  EXPECT_LT(largest_error(three[0], alone), 1e-4);
  EXPECT_GT(largest_error(three[1], alone), 0.1);
  EXPECT_GT(largest_error(sample(inputs_, 1, 8)[0], alone), 0.1);
}

TEST(DiffusionConfig, RefusesHeadsThatDoNotDivideTheChannels) {
  DiffusionConfig config = fixture_config("shifted");
  config.transformer.heads = 5;
  const auto build = [&] { return DiffusionModule(config, 9, Trunk<int64_t>{7, 5}); };
  EXPECT_THAT(build, testing::FailsWith("transformer.channels (12)", "transformer.heads (5)"));
}

}  // namespace
}  // namespace pleat
