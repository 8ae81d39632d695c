#include "model/atom_encoder.h"
#include "tools/bench/flops.h"
#include "tools/bench/module_case.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {
namespace {

constexpr int64_t kAtoms = 4096;
constexpr int64_t kAtomsPerToken = 8;
constexpr Trunk<int64_t> kTrunk{.single = 384, .pair = 128};
constexpr int64_t kDiffusionTokenChannels = 768;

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

}  // namespace

Workload atom_encoder(const Options& options) {
  const torch::Device device = options.execution.device;
  const AtomFeatures atoms = random_atoms(options.atoms.value_or(kAtoms), device);
  const int64_t tokens = (atoms.count() + kAtomsPerToken - 1) / kAtomsPerToken;
  AtomEncoderConfig config;
  Trunk<int64_t> widths;
  Trunk<Tensor> trunk;
  Tensor noisy_positions;
  Tensors inputs;
  if (!options.no_trunk) {
    config.token_channels = kDiffusionTokenChannels;
    widths = kTrunk;
    trunk = {activations({tokens, widths.single}, options),
             activations({tokens, tokens, widths.pair}, options)};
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

}  // namespace pleat::bench
