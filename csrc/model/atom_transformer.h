#pragma once

#include "model/atom_windows.h"
#include "model/diffusion_block.h"

namespace pleat {

/// The defaults are AlphaFold 3's.
struct AtomTransformerConfig {
  int64_t channels = 128;
  int64_t pair_channels = 16;
  int64_t blocks = 3;
  int64_t heads = 4;
  int64_t transition_factor = 2;
  AtomWindowConfig window;

  void describe(Settings& settings) {
    settings.add("channels", channels);
    settings.add("pair_channels", pair_channels);
    settings.add("blocks", blocks);
    settings.add("heads", heads);
    settings.add("transition_factor", transition_factor);
    settings.add("window", window);
  }
};

/// All that an atom transformer reads beside its input. None of it depends on noisy positions.
struct AtomConditioning {
  AtomWindows windows;
  Tensor single;  ///< [atom, channel]
  Tensor pair;    ///< [window, query, key, pair channel]; arbitrary where either atom is masked
  /// What each block makes of those two.
  std::vector<Steering> steering;
  Tensors biases;  ///< [window, head, query, key]
};

/// Abramson et al. 2024, Algorithm 7.
class AtomTransformerImpl : public torch::nn::Module {
 public:
  explicit AtomTransformerImpl(const AtomTransformerConfig& config);

  AtomConditioning condition(const AtomWindows& windows, const Tensor& single, const Tensor& pair,
                             const Context& context);

  /// atoms: [..., atom, channel]. Leading dimensions are samples, which share the conditioning.
  Tensor forward(Tensor atoms, const AtomConditioning& conditioning, const Context& context);

 private:
  NormalizedProjection pair_bias_;
  std::vector<DiffusionBlock> blocks_;
};
TORCH_MODULE(AtomTransformer);

}  // namespace pleat
