#include "model/torsion_network.h"

#include "bio/residues.h"

namespace pleat {

TorsionNetworkImpl::TorsionNetworkImpl(const TorsionNetworkConfig& config, int64_t current_channels,
                                       int64_t initial_channels)
    : current_(register_module("current", Linear(current_channels, config.channels))),
      initial_(register_module("initial", Linear(initial_channels, config.channels))),
      first_(register_list<Linear>(*this, "first", config.blocks, config.channels, config.channels,
                                   Init::kRelu)),
      second_(register_list<Linear>(*this, "second", config.blocks, config.channels,
                                    config.channels, Init::kZero)),
      output_(register_module("output", Linear(config.channels, 2 * bio::kTorsions))) {}

Tensor TorsionNetworkImpl::forward(const Tensor& current, const Tensor& initial,
                                   const Context& context) {
  Tensor hidden = current_(current.relu(), context) + initial_(initial.relu(), context);
  for (size_t block = 0; block < first_.size(); ++block) {
    hidden = hidden + second_[block](first_[block](hidden.relu(), context).relu(), context);
  }
  return output_(hidden.relu(), context).unflatten(-1, {bio::kTorsions, 2});
}

}  // namespace pleat
