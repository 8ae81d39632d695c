#pragma once

#include <torch/nn/module.h>
#include <torch/nn/pimpl.h>

#include "ops/linear.h"

namespace pleat {

/// How a linear layer starts (Jumper et al. 2021, Supplement 1.11.4).
enum class Init {
  kLeCun,   ///< Truncated normal, variance 1 / inputs
  kRelu,    ///< Twice that variance, for a layer before a ReLU
  kGlorot,  ///< Uniform, variance 2 / (inputs + outputs), for queries, keys and values
  kZero,    ///< For the last layer of a residual branch or a head
  kGate,    ///< Zero weights and a bias of one: mostly open
};

enum class Bias { kWith, kWithout };

class LayerNormImpl : public torch::nn::Module {
 public:
  explicit LayerNormImpl(int64_t channels);

  Tensor forward(const Tensor& input, const Context& context) const;

  ops::Affine affine;
};
TORCH_MODULE(LayerNorm);

class LinearImpl : public torch::nn::Module {
 public:
  /// Random weights are zero until initialize() draws them.
  LinearImpl(int64_t inputs, int64_t outputs, Init init = Init::kLeCun, Bias bias = Bias::kWith);

  Tensor forward(const Tensor& input, const Context& context) const;
  /// The same, of `norm(input)`, in one pass.
  Tensor after(const LayerNorm& norm, const Tensor& input, const Context& context) const;

  void draw_weights(Seed seed);

  ops::Affine affine;

 private:
  Init init_;
};
TORCH_MODULE(Linear);

/// Draws the weights of every linear layer in `module`. Each depends on the seed and the layer's
/// name alone, so adding a module leaves the others as they were.
void initialize(torch::nn::Module& module, Seed seed);

/// Registers `count` modules, made from `arguments`, as `name`.0, `name`.1 and so on.
template <typename Holder>
std::vector<Holder> register_list(torch::nn::Module& parent, const std::string& name, int64_t count,
                                  const auto&... arguments) {
  const auto list = parent.register_module(name, std::make_shared<torch::nn::Module>());
  std::vector<Holder> modules;
  modules.reserve(count);
  for (int64_t index = 0; index < count; ++index) {
    modules.emplace_back(list->register_module(std::to_string(index), Holder(arguments...)));
  }
  return modules;
}

int64_t count_parameters(const torch::nn::Module& module);

}  // namespace pleat
