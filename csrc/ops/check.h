#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/context.h"

namespace pleat::ops {

/// Which arguments of an operation need a gradient.
enum class Gradients { kAll, kActivations, kWeights, kNone };

class RandomArguments;

/// One operation on random arguments of one shape.
struct KernelCheck {
  /// A few times the distance between the reference in float32 and in float64.
  static constexpr double kFloat32Tolerance = 1e-5;

  std::string name;  ///< An identifier that starts with the operation's name.
  std::function<Tensor(RandomArguments&, Kernels)> run;
  double bfloat16_tolerance = 0.03;  ///< The relative error that rounding can explain.

  /// How far the fused kernels, on activations of `dtype`, are from the reference in float64: the
  /// worst root-mean-square error of the result and of each gradient, relative to its size.
  double relative_error(torch::Device device, torch::Dtype dtype,
                        Gradients gradients = Gradients::kAll) const;
};

/// Cases for every operation: the model's widths and odd ones, sizes from 1, masks with holes and
/// empty lines, strided views and dropout.
std::vector<KernelCheck> kernel_checks();

}  // namespace pleat::ops
