// Three stages: a kernel from the input to channel-major planes, one batched product of the planes,
// and a kernel from the product to the output. The backward pass keeps the normalised input, the
// planes and the product, and recomputes the projections and gates.

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"
#include "ops/cuda/kernels/triangle.h"
#include "ops/cuda/layers.h"

namespace pleat::ops::cuda {
namespace {

using kernels::kOutput;
using kernels::kProjections;

/// In the order of kernels::TriangleProjection.
std::array<Affine, kProjections> projections_of(const TriangleMultiplication& op) {
  return {op.left, op.right, op.left_gate, op.right_gate, op.output_gate, op.output};
}

/// The arguments and results of the forward pass that the backward pass reads.
struct Saved {
  Tensor input;  ///< [token, channel], like normed
  Affine norm;
  Affine product_norm;
  Affine stacked;  ///< All projections, with weights in bfloat16
  Tensor mask;
  Tensor dropout;
  Tensor normed;
  Tensor planes;   ///< [2, channel, residue, residue]
  Tensor product;  ///< [channel, residue, residue]

  variable_list tensors() const {
    return {input,
            norm.weight,
            norm.bias,
            product_norm.weight,
            product_norm.bias,
            stacked.weight,
            stacked.bias,
            mask,
            dropout,
            normed,
            planes,
            product};
  }

  static Saved from(const variable_list& saved) {
    return {saved[0],
            {saved[1], saved[2]},
            {saved[3], saved[4]},
            {saved[5], saved[6]},
            saved[7],
            saved[8],
            saved[9],
            saved[10],
            saved[11]};
  }

  int64_t tokens() const { return input.size(0); }
  int64_t width() const { return input.size(1); }

  kernels::Matrix as_planes(const Tensor& tensor) const {
    return matrix(tensor.view({-1, tokens()}));
  }

  kernels::TriangleWeights weights() const {
    return {matrix(stacked.weight), floats(stacked.bias, kProjections * width())};
  }

  kernels::TriangleUpdate update() const {
    return {.product = as_planes(product),
            .norm = norm_of(product_norm.weight, product_norm.bias, width()),
            .normed = matrix(normed),
            .weights = weights(),
            .dropout = matrix(dropout)};
  }
};

Tensor multiply_planes(const Tensor& planes, Edges edges) {
  return edges == Edges::kOutgoing ? at::bmm(planes[0], planes[1].mT())
                                   : at::bmm(planes[1].mT(), planes[0]);
}

Tensor multiply_planes_backward(const Tensor& planes, Edges edges, const Tensor& gradient) {
  const Tensor result = allocate(planes.sizes(), planes);
  Tensor left = result[0];
  Tensor right = result[1];
  if (edges == Edges::kOutgoing) {
    at::bmm_out(left, gradient, planes[1]);
    at::bmm_out(right, gradient.mT(), planes[0]);
  } else {
    at::bmm_out(left, planes[1], gradient);
    at::bmm_out(right, planes[0], gradient.mT());
  }
  return result;
}

struct TriangleFunction : Function<TriangleFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& scale,
                        const Tensor& offset, const Tensor& product_scale,
                        const Tensor& product_offset, const Tensor& weights, const Tensor& biases,
                        const Tensor& mask, const OptionalTensor& dropout, Edges edges) {
    Saved saved{.input = input,
                .norm = {scale, offset},
                .product_norm = {product_scale, product_offset},
                .stacked = {weights.to(input.scalar_type()), biases},
                .mask = mask,
                .dropout = dropout.value_or(Tensor()),
                .normed = allocate(input.sizes(), input),
                .planes = allocate({2, input.size(1), mask.size(0), mask.size(1)}, input)};
    launch(kernels::TriangleInput{.input = matrix(input),
                                  .norm = norm_of(scale, offset, saved.width()),
                                  .weights = saved.weights(),
                                  .mask = floats(mask, saved.tokens()),
                                  .normed = matrix(saved.normed),
                                  .planes = saved.as_planes(saved.planes)});
    saved.product = multiply_planes(saved.planes, edges);
    const Tensor output = allocate(input.sizes(), input);
    launch(kernels::TriangleOutput{saved.update(), matrix(input), matrix(output)});

    context->save_for_backward(saved.tensors());
    context->saved_data["edges"] = static_cast<int64_t>(edges);
    return output;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const Saved saved = Saved::from(context->get_saved_variables());
    const auto edges = static_cast<Edges>(context->saved_data["edges"].toInt());
    const Tensor gradient = vectorized(gradients[0]);
    const int64_t width = saved.width();

    const Tensor projected = allocate({saved.tokens(), kProjections * width}, gradient);
    const Tensor sums = allocate_floats(
        {saved.tokens() / kernels::kTriangleSummedTokens, kProjections + 2, width}, gradient);
    const kernels::TriangleGradients targets{matrix(projected), sums.data_ptr<float>()};
    const Tensor normed_product = allocate(gradient.sizes(), gradient);
    const Tensor product_gradient = allocate(saved.product.sizes(), gradient);
    launch(kernels::TriangleOutputBackward{.update = saved.update(),
                                           .output_gradient = matrix(gradient),
                                           .normed_product = matrix(normed_product),
                                           .product_gradient = saved.as_planes(product_gradient),
                                           .gradients = targets});
    const Tensor planes_gradient = multiply_planes_backward(saved.planes, edges, product_gradient);
    launch(kernels::TriangleInputBackward{.normed = matrix(saved.normed),
                                          .weights = saved.weights(),
                                          .mask = floats(saved.mask, saved.tokens()),
                                          .planes_gradient = saved.as_planes(planes_gradient),
                                          .gradients = targets});

    // All projections but the last read the normalised input.
    const Tensor of_input = projected.narrow(1, 0, kOutput * width);
    const Tensor of_product = projected.narrow(1, kOutput * width, width);
    const Tensor normed_gradient =
        at::mm(of_input, saved.stacked.weight.slice(0, 0, kOutput * width));
    const NormGradients norm =
        normalize_backward(saved.input, saved.norm, normed_gradient, gradient);
    const Tensor weights = torch::cat(
        {weight_gradient(of_input, saved.normed), weight_gradient(of_product, normed_product)});
    const Tensor totals = sums.sum(0);
    const Tensor biases = totals.narrow(0, 0, kProjections).flatten();
    return {norm.input, norm.scale, norm.offset, totals[-2], totals[-1],
            weights,    biases,     {},          {},         {}};
  }
};

/// `tensor` with zeros after the end of its first `axes` dimensions, up to `size`.
Tensor pad_residues(const Tensor& tensor, int64_t axes, int64_t size) {
  if (tensor.size(0) == size) {
    return tensor;
  }
  std::vector<int64_t> padding(2 * tensor.dim());  // Before and after, from the last axis back.
  for (int64_t axis = 0; axis < axes; ++axis) {
    padding.rbegin()[2 * axis] = size - tensor.size(axis);
  }
  return torch::constant_pad_nd(tensor, padding);
}

}  // namespace

bool supports(const TriangleMultiplication& op) {
  const int64_t width = op.input.size(-1);
  const auto is_square = [&](const Affine& projection) {
    return projection.weight.sizes().equals({width, width}) && projection.bias.defined();
  };
  return can_normalize(op.input, op.norm) && kernels::is_triangle_width(width) &&
         op.product_norm.bias.defined() && std::ranges::all_of(projections_of(op), is_square);
}

Tensor run(const TriangleMultiplication& op) {
  const c10::DeviceGuard guard(op.input.device());
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  for (const Affine& projection : projections_of(op)) {
    weights.push_back(projection.weight);
    biases.push_back(projection.bias);
  }

  // The padding is masked, so it adds nothing to the product.
  const int64_t residues = op.input.size(0);
  const int64_t width = op.input.size(2);
  const int64_t size = kernels::round_up(static_cast<int>(residues), kernels::kTriangleResidues);
  OptionalTensor dropout;
  if (op.dropout.defined()) {
    dropout = vectorized(pad_residues(op.dropout.expand({residues, width}), 1, size));
  }
  const Tensor output =
      TriangleFunction::apply(as_tokens(pad_residues(op.input, 2, size)), as_floats(op.norm.weight),
                              as_floats(op.norm.bias), as_floats(op.product_norm.weight),
                              as_floats(op.product_norm.bias), torch::cat(weights),
                              as_floats(torch::cat(biases)),
                              as_floats(pad_residues(op.mask, 2, size)), dropout, op.edges)
          .view({size, size, width});
  return size == residues ? output : output.narrow(0, 0, residues).narrow(1, 0, residues);
}

}  // namespace pleat::ops::cuda
