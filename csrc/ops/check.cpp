#include "ops/check.h"

#include <limits>

#include <torch/autograd.h>

#include "ops/random_arguments.h"

namespace pleat::ops {
namespace {

/// Keeps the relative error finite where the true result is zero.
constexpr double kSmallestSize = 0.05;

/// The result of a check's operation, then its gradients.
std::vector<Tensor> evaluate(const KernelCheck& check, RandomArguments random, Kernels kernels) {
  const Tensor result = check.run(random, kernels);
  std::vector<Tensor> results;
  if (!random.variables().empty()) {
    const Tensor upstream = random.constant(result.sizes()).to(result.scalar_type());
    results = torch::autograd::grad({result}, random.variables(), {upstream});
  }
  results.insert(results.begin(), result.detach());
  return results;
}

}  // namespace

double KernelCheck::relative_error(torch::Device device, torch::Dtype dtype,
                                   Gradients gradients) const {
  const torch::AutoGradMode recording(true);
  const auto expected = evaluate(*this, {torch::kFloat64, dtype, gradients}, Kernels::kReference);
  const auto actual =
      evaluate(*this, {torch::device(device).dtype(dtype), dtype, gradients}, Kernels::kFused);

  const auto size = [](const Tensor& values) {
    return values.square().mean().sqrt().item<double>();
  };
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = size(actual[i].cpu() - expected[i]) / (size(expected[i]) + kSmallestSize);
    if (std::isnan(error) || actual[i].sizes() != expected[i].sizes()) {
      return std::numeric_limits<double>::infinity();
    }
    worst = std::max(worst, error);
  }
  return worst;
}

}  // namespace pleat::ops
