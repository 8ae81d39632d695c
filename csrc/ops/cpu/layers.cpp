#include "ops/cpu/layers.h"

namespace pleat::ops::cpu {
namespace {

constexpr auto kEpsilon = static_cast<float>(kLayerNormEpsilon);

}  // namespace

Norm::Norm(const Affine& parameters)
    : parameters_{parameters.weight.contiguous(), parameters.bias.contiguous()},
      weight_sum_(parameters.weight.sizes()),
      bias_sum_(parameters.bias.sizes()) {}

NormParameters Norm::values() const {
  return {parameters_.weight.data_ptr<float>(), parameters_.bias.data_ptr<float>()};
}

void Norm::apply(Matrix out, Matrix in) const { layer_norm(out, in, values(), kEpsilon); }

Scratch Norm::operator()(Matrix in) const {
  Scratch out(in.rows, in.columns);
  apply(out, in);
  return out;
}

void Norm::backward(Matrix in_gradient, Matrix upstream, Matrix in, Matrix addend) {
  layer_norm_backward(in_gradient, {weight_sum_.part().data, bias_sum_.part().data}, upstream, in,
                      values(), kEpsilon, addend);
}

Dense::Dense(const Affine& parameters)
    : parameters_(parameters),
      transposed_(allocate_padded(parameters.weight.size(1), outputs())),
      bias_(dense_floats(parameters.bias)),
      weight_sum_(parameters.weight.sizes()),
      bias_sum_(outputs()) {
  constexpr int64_t kElementsPerThread = 1 << 14;
  const Matrix weight = matrix(parameters.weight);
  const int64_t unit = round_up(divide_up(kElementsPerThread, weight.rows), kLine);
  parallel_spans(weight.columns, unit, [&](Span inputs) {
    copy(matrix(transposed_).rows_in(inputs), weight.t().rows_in(inputs));
  });
}

void Dense::apply(Matrix out, Matrix in) const {
  multiply(out, in, matrix(transposed_), matrix(bias_));
}

Scratch Dense::operator()(Matrix in) const {
  Scratch out(in.rows, outputs());
  apply(out, in);
  return out;
}

Scratch Dense::gates(Matrix in) const {
  Scratch out = (*this)(in);
  sigmoid(out);
  return out;
}

void Dense::backward(Matrix in_gradient, Matrix upstream, Matrix in, Matrix addend) {
  if (needs_gradient(parameters_.bias)) {
    add_rows(bias_sum_.part().data, upstream);
  }
  if (needs_gradient(parameters_.weight)) {
    const Matrix sum = weight_sum_.part();
    multiply(sum, upstream.t(), in, sum);
  }
  if (in_gradient) {
    multiply(in_gradient, upstream, matrix(parameters_.weight), addend);
  }
}

Scratch Dense::backward(Matrix upstream, Matrix in) {
  Scratch in_gradient(in.rows, in.columns);
  backward(in_gradient, upstream, in);
  return in_gradient;
}

Scratch scaled(Matrix in, Matrix factors) {
  Scratch out(in.rows, in.columns);
  scale(out, in, factors);
  return out;
}

}  // namespace pleat::ops::cpu
