#include "train/eigenbasis.h"

#include "ops/batched_product.h"

namespace pleat {
namespace {

Tensor product(const Tensor& left, const Tensor& right) {
  return ops::run(ops::BatchedProduct{left, right}, Kernels::kFused);
}

}  // namespace

Eigenbasis::Eigenbasis(Tensors weights, Tensors gradients, double decay)
    : weights_(std::move(weights)), gradients_(std::move(gradients)), decay_(decay) {
  for (Tensor* buffer : {&change, &gradient, &first_moment, &second_moment}) {
    *buffer = torch::stack(weights_).zero_();
  }
  for (int64_t axis = 1; Side& side : sides_) {
    side.vectors = torch::eye(change.size(axis++), change.options()).repeat({change.size(0), 1, 1});
    side.covariance = torch::zeros_like(side.vectors);
  }
}

Tensor Eigenbasis::into_basis(const Tensor& matrices) const {
  return product(product(sides_[0].vectors.mT(), matrices), sides_[1].vectors);
}

Tensor Eigenbasis::out_of_basis(const Tensor& matrices) const {
  return product(product(sides_[0].vectors, matrices), sides_[1].vectors.mT());
}

void Eigenbasis::rotate_gradients(const Tensor& divisor) {
  const Tensor stacked = torch::stack(gradients_);
  const Tensor clipped = (stacked / divisor).nan_to_num_(0, 0, 0);
  sides_[0].covariance.lerp_(product(clipped, clipped.mT()), 1 - decay_);
  sides_[1].covariance.lerp_(product(clipped.mT(), clipped), 1 - decay_);
  gradient.copy_(into_basis(stacked));
}

void Eigenbasis::apply_change() {
  at::_foreach_add_(weights_, out_of_basis(change).unbind());
  change.zero_();
}

void Eigenbasis::refresh() {
  const Tensor momentum = out_of_basis(first_moment);
  for (int64_t axis = 1; const Side& side : sides_) {
    // The ridge keeps a vector as it is where there have been no gradients.
    const Tensor scale = side.covariance.amax({1, 2}, true).clamp_min(1e-30);
    const Tensor images = product(side.covariance / scale, side.vectors) + 1e-6 * side.vectors;
    // Largest first, or the vectors would change places and leave their second moments behind.
    const Tensor order = (images * side.vectors).sum(1).argsort(/*stable=*/true, -1, true);
    second_moment.copy_(second_moment.take_along_dim(order.unsqueeze(3 - axis), axis));
    side.vectors.copy_(std::get<0>(torch::linalg_qr(images.take_along_dim(order.unsqueeze(1), 2))));
    ++axis;
  }
  first_moment.copy_(into_basis(momentum));
}

void Eigenbasis::add_state(NamedTensors& state, const std::string& name, int64_t index) const {
  state["first_moments/" + name] = first_moment[index];
  state["second_moments/" + name] = second_moment[index];
  for (size_t axis = 0; axis < sides_.size(); ++axis) {
    state[fmt::format("covariances_{}/{}", axis, name)] = sides_[axis].covariance[index];
    state[fmt::format("eigenvectors_{}/{}", axis, name)] = sides_[axis].vectors[index];
  }
}

}  // namespace pleat
