#include "loss/diffusion.h"
#include "model/diffusion_module.h"
#include "tools/bench/flops.h"
#include "tools/bench/module_case.h"
#include "tools/bench/synthetic.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {
namespace {

constexpr int64_t kAtoms = 4096;
constexpr int64_t kAtomsPerToken = 8;
constexpr Trunk<int64_t> kTrunk{.single = 384, .pair = 128};
constexpr int64_t kInputChannels = 449;

constexpr int64_t kDiffusionAtoms = 1024;
constexpr int64_t kTrainingSamples = 4;
constexpr int64_t kDrawnSamples = 5;
constexpr int64_t kSamplerSteps = 4;

AtomFeatures random_atoms(int64_t count, torch::Device device) {
  const auto integers = torch::dtype(torch::kInt64).device(device);
  const Tensor token = torch::arange(count, integers).floor_divide(kAtomsPerToken);
  return {.position = 2 * torch::randn({count, 3}, device),
          .element = torch::randint(kElements, {count}, integers),
          .charge = torch::randn({count}, device).round(),
          .name = torch::randint(kAtomNameCharacters, {count, kAtomNameLength}, integers),
          .mask = torch::ones({count}, device),
          .space = token,
          .token = token};
}

int64_t count_tokens(const AtomFeatures& atoms) {
  return (atoms.count() + kAtomsPerToken - 1) / kAtomsPerToken;
}

Trunk<Tensor> random_trunk(int64_t tokens, const Options& options) {
  return {activations({tokens, kTrunk.single}, options),
          activations({tokens, tokens, kTrunk.pair}, options)};
}

/// Atoms scattered about tokens that fill a cube as densely as a protein's residues do.
loss::DiffusionTruth compact_structure(const AtomFeatures& atoms) {
  constexpr double kSpacing = 5.2;  // Å
  const auto side = static_cast<int64_t>(std::ceil(std::cbrt(count_tokens(atoms))));
  const Tensor row = atoms.token.floor_divide(side);
  const Tensor cell = torch::stack({atoms.token % side, row % side, row.floor_divide(side)}, 1);
  return {.atoms = {kSpacing * cell + atoms.position, atoms.mask},
          .is_nucleotide = torch::zeros_like(atoms.mask),
          .is_ligand = torch::zeros_like(atoms.mask),
          .bonds = atoms.token.new_zeros({0, 2})};
}

/// The diffusion module at its official widths, and one chain for it.
struct DiffusionCase {
  DiffusionConfig config;
  DiffusionModule module{nullptr};
  DiffusionInputs inputs;

  explicit DiffusionCase(const Options& options) {
    config.transformer.blocks = options.blocks.value_or(config.transformer.blocks);
    module = DiffusionModule(config, kInputChannels, kTrunk);
    const torch::Device device = options.execution.device;
    const AtomFeatures atoms = random_atoms(options.atoms.value_or(kDiffusionAtoms), device);
    const int64_t tokens = count_tokens(atoms);
    const Tensor index = torch::arange(tokens, atoms.token.options());
    const Tensor first = torch::zeros_like(index);
    inputs = {.atoms = atoms,
              .places = {first, first, first, index, index},
              .token_mask = torch::ones({tokens}, device),
              .single_inputs = activations({tokens, kInputChannels}, options),
              .trunk = random_trunk(tokens, options)};
  }

  double flop(int64_t levels, int64_t denoisings) const {
    return flops::diffusion(config, {.atoms = inputs.atoms.count(),
                                     .tokens = count_tokens(inputs.atoms),
                                     .levels = levels,
                                     .denoisings = denoisings});
  }
};

}  // namespace

Workload atom_encoder(const Options& options) {
  const torch::Device device = options.execution.device;
  const AtomFeatures atoms = random_atoms(options.atoms.value_or(kAtoms), device);
  const int64_t tokens = count_tokens(atoms);
  AtomEncoderConfig config;
  Trunk<int64_t> widths;
  Trunk<Tensor> trunk;
  Tensor noisy_positions;
  Tensors inputs;
  if (!options.no_trunk) {
    config.token_channels = TokenTransformerConfig().channels;
    widths = kTrunk;
    trunk = random_trunk(tokens, options);
    noisy_positions = torch::randn({atoms.count(), 3}, device).requires_grad_();
    inputs = {trunk.single, trunk.pair, noisy_positions};
  }
  const auto encoder = AtomEncoder(config, widths).ptr();
  const auto forward = [=](const Context& context) {
    const AtomConditioning conditioning = encoder->condition(atoms, trunk, context);
    return Tensors{encoder->forward(atoms, tokens, conditioning, noisy_positions, context).tokens};
  };
  const double flop = flops::atom_encoder(config, static_cast<double>(atoms.count()));
  return forward_and_backward(encoder, inputs, forward, flop, options);
}

Workload diffusion(const Options& options) {
  const DiffusionCase setup(options);
  const DiffusionInputs& inputs = setup.inputs;
  const int64_t samples = options.samples.value_or(kTrainingSamples);
  const auto forward = [module = setup.module.ptr(), noise = setup.config.noise, inputs, samples,
                        truth = compact_structure(inputs.atoms)](const Context& context) {
    const NoisyAtoms noisy = add_noise(noise, truth.atoms, samples, Seed());
    const Tensor denoised = module->forward(noisy, module->condition(inputs, context), context);
    const loss::DiffusionLosses losses =
        loss::diffusion(denoised, noisy.levels, noise.data_deviation, truth, context.kernels);
    return Tensors{losses.mse + losses.smooth_lddt};
  };
  return forward_and_backward(setup.module.ptr(),
                              {inputs.single_inputs, inputs.trunk.single, inputs.trunk.pair},
                              forward, setup.flop(samples, samples), options);
}

Workload diffusion_sampling(const Options& options) {
  const DiffusionCase setup(options);
  const auto module = setup.module.ptr();
  randomize(*module, Seed());
  module->to(options.execution.device);
  const int64_t samples = options.samples.value_or(kDrawnSamples);
  const SamplerConfig sampler{.steps = options.steps.value_or(kSamplerSteps)};
  const auto run = [=, inputs = setup.inputs, context = options.execution.context] {
    const torch::NoGradGuard no_gradients;
    module->sample(sampler, module->condition(inputs, context), samples, Seed(), context);
  };
  return {run, count_parameters(*module), setup.flop(sampler.steps, sampler.steps * samples)};
}

}  // namespace pleat::bench
