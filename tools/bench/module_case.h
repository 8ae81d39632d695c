#pragma once

#include <torch/nn/module.h>

#include "runtime/recompute.h"
#include "tools/bench/cases.h"

namespace pleat::bench {

/// Random activations that need a gradient.
Tensor activations(torch::IntArrayRef shape, const Options& options);

/// Times `forward`, with dropout on, and the gradients of `inputs` and of the module's random
/// weights from a fixed random gradient of its outputs.
Workload forward_and_backward(const std::shared_ptr<torch::nn::Module>& module, Tensors inputs,
                              std::function<Tensors(const Context&)> forward, double forward_flop,
                              const Options& options);

}  // namespace pleat::bench
