#include "train/adapter.h"

#include <ATen/CPUGeneratorImpl.h>

namespace pleat {

Adapter::Adapter(Tensor weight, const LoraConfig& config, Seed seed)
    : base(weight.detach().clone()),
      up(base.new_zeros({base.size(0), config.rank})),
      weight_(std::move(weight)),
      scale_(config.alpha / static_cast<double>(config.rank)) {
  const double limit = 1 / std::sqrt(base.size(1));
  down = torch::empty({config.rank, base.size(1)})
             .uniform_(-limit, limit, at::detail::createCPUGenerator(seed.value()))
             .to(base.device());
}

void Adapter::pull_gradient() const {
  up.grad().addmm_(weight_.grad(), down.t(), /*beta=*/0, scale_);
  down.grad().addmm_(up.t(), weight_.grad(), /*beta=*/0, scale_);
}

void Adapter::merge() const { weight_.detach().copy_(base).addmm_(up, down, /*beta=*/1, scale_); }

}  // namespace pleat
