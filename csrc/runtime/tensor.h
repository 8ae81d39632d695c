#pragma once

#include <torch/types.h>

namespace pleat {

using torch::Tensor;

/// [..., classes] in `dtype`. Unlike torch::one_hot, it makes no int64 copy and reads no value.
inline Tensor one_hot(const Tensor& indices, int64_t classes, torch::Dtype dtype) {
  std::vector<int64_t> shape = indices.sizes().vec();
  shape.push_back(classes);
  return torch::zeros(shape, indices.options().dtype(dtype))
      .scatter_(-1, indices.to(torch::kInt64).unsqueeze(-1), 1);
}

/// The mean of `values` where `mask`, which broadcasts to them, is 1; zero if it is 1 nowhere.
inline Tensor masked_mean(const Tensor& values, const Tensor& mask) {
  return (values * mask).sum() / mask.expand_as(values).sum().clamp_min(1);
}

}  // namespace pleat
