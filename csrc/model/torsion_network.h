#pragma once

#include "base/config.h"
#include "model/layers.h"

namespace pleat {

struct TorsionNetworkConfig {
  int64_t channels = 128;
  int64_t blocks = 2;

  void describe(Settings& settings) {
    settings.add("channels", channels);
    settings.add("blocks", blocks);
  }
};

/// Predicts each torsion as a point of the plane (Jumper et al. 2021, Algorithm 20, lines 11 to
/// 14).
class TorsionNetworkImpl : public torch::nn::Module {
 public:
  TorsionNetworkImpl(const TorsionNetworkConfig& config, int64_t current_channels,
                     int64_t initial_channels);

  /// current: [layer, residue, channel]; initial: [residue, channel]. Returns [layer, residue, 7,
  /// 2].
  Tensor forward(const Tensor& current, const Tensor& initial, const Context& context);

 private:
  Linear current_;
  Linear initial_;
  std::vector<Linear> first_;
  std::vector<Linear> second_;
  Linear output_;
};
TORCH_MODULE(TorsionNetwork);

}  // namespace pleat
