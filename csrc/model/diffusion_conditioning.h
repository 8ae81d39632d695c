#pragma once

#include "model/atom_encoder.h"
#include "model/relative_position.h"

namespace pleat {

/// The defaults are AlphaFold 3's.
struct DiffusionConditioningConfig {
  int64_t single_channels = 384;
  int64_t pair_channels = 128;
  int64_t noise_channels = 256;
  int64_t transition_factor = 2;

  void describe(Settings& settings) {
    settings.add("single_channels", single_channels);
    settings.add("pair_channels", pair_channels);
    settings.add("noise_channels", noise_channels);
    settings.add("transition_factor", transition_factor);
  }
};

/// Abramson et al. 2024, Algorithm 21, in the parts that depend on the noise level and those that
/// do not.
class DiffusionConditionerImpl : public torch::nn::Module {
 public:
  DiffusionConditionerImpl(const DiffusionConditioningConfig& config, int64_t input_channels,
                           Trunk<int64_t> trunk);

  /// [token, token, pair channel]
  Tensor pair(const Tensor& trunk_pair, const TokenPlaces& places, const Context& context);

  /// [token, single channel]
  Tensor single(const Tensor& trunk_single, const Tensor& single_inputs, const Context& context);

  /// [level, token, single channel], from single() and noise `levels`, [level], as multiples of the
  /// data's deviation.
  Tensor at_levels(const Tensor& single, const Tensor& levels, const Context& context);

 private:
  int64_t noise_channels_;
  RelativePositionEncoding relative_position_;
  NormalizedProjection pair_;
  std::vector<GatedTransition> pair_transitions_;
  NormalizedProjection single_;
  NormalizedProjection noise_;
  std::vector<GatedTransition> single_transitions_;
};
TORCH_MODULE(DiffusionConditioner);

}  // namespace pleat
