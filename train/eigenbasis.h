#pragma once

#include "runtime/recompute.h"
#include "weights/named_tensors.h"

namespace pleat {

/// SOAP (Vyas et al. 2025) is Adam in a basis in which a matrix's gradients are uncorrelated: the
/// eigenvectors of the running means of G Gᵀ and Gᵀ G. This is that basis, for a batch of matrices
/// of one shape, with what Adam reads and writes in it.
class Eigenbasis {
 public:
  /// `weights` are views of the matrices, and `gradients` of theirs.
  Eigenbasis(Tensors weights, Tensors gradients, double decay);

  /// Takes the gradients into the basis. The covariances see them over `divisor`, as Adam will,
  /// and count those that are not finite as zero.
  void rotate_gradients(const Tensor& divisor);
  /// Adds the change to the weights, and clears it.
  void apply_change();
  /// Moves the basis towards the eigenvectors by one round of orthogonal iteration.
  void refresh();

  /// Adds views of what matrix `index` must keep, as <kind>/`name`.
  void add_state(NamedTensors& state, const std::string& name, int64_t index) const;

  // [matrix, output, input], in the basis:
  Tensor change;
  Tensor gradient;
  Tensor first_moment;
  Tensor second_moment;

 private:
  /// The matrices' outputs, or their inputs.
  struct Side {
    Tensor covariance;  ///< [matrix, size, size]
    Tensor vectors;     ///< The same, a vector a column
  };

  Tensor into_basis(const Tensor& matrices) const;
  Tensor out_of_basis(const Tensor& matrices) const;

  Tensors weights_;
  Tensors gradients_;
  double decay_;
  std::array<Side, 2> sides_;
};

}  // namespace pleat
