// One product gives all outer products as [i, a, b, j], which for each residue i is the transposed
// input of the output layer. So they are never rearranged, though they are 8 times the pair.

#include <c10/core/DeviceGuard.h>

#include "ops/cuda/backend.h"
#include "ops/cuda/layers.h"
#include "ops/reference/backend.h"

namespace pleat::ops::cuda {
namespace {

/// From [row, input, column] to [row, column, output].
struct ProjectPlanesFunction : Function<ProjectPlanesFunction> {
  static Tensor forward(AutogradContext* context, const Tensor& planes,
                        const Tensor& master_weight) {
    const Tensor weights =
        master_weight.to(planes.scalar_type()).t().expand({planes.size(0), -1, -1});
    context->save_for_backward({planes, weights});
    return at::bmm(planes.mT(), weights);
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    const Tensor gradient = gradients[0].mT();
    return {context->needs_input_grad(0) ? at::bmm(saved[1], gradient) : Tensor(),
            context->needs_input_grad(1)
                ? at::bmm(gradient, saved[0].mT()).sum(0, /*keepdim=*/false, torch::kFloat32)
                : Tensor()};
  }
};

/// The projected sums of left ⊗ right, both [sequence, residue, channel], without the bias.
Tensor project_products(const Tensor& left, const Tensor& right, const Tensor& weight) {
  const int64_t residues = right.size(1);
  // cuBLAS's fast kernels need rows of whole vectors.
  const int64_t padded = kernels::round_up(static_cast<int>(residues), kernels::kVectorSize);
  const Tensor columns = torch::constant_pad_nd(right.mT(), {0, padded - residues}).flatten(1);
  const auto project_rows = [&](const Tensor& rows) {
    const Tensor products = at::mm(rows.flatten(1).t(), columns).view({rows.size(1), -1, padded});
    const Tensor update = ProjectPlanesFunction::apply(products, weight);
    return padded == residues ? update : update.narrow(1, 0, residues);
  };
  const int64_t size = reference::part_size(reference::kMostProducts, padded * weight.size(1));
  return reference::map_parts(left, size, 1, project_rows);
}

}  // namespace

bool supports(const OuterProductMean& op) {
  return suits_kernels(op.input) && suits_kernels(op.pair) && op.output.bias.defined();
}

Tensor run(const OuterProductMean& op) {
  const c10::DeviceGuard guard(op.input.device());
  const Tensor normed = reference::normalize(op.input, op.norm, Kernels::kFused);
  const Tensor mask = op.mask.to(normed.scalar_type());
  const auto side = [&](const Affine& projection) {
    return mask.unsqueeze(-1) * reference::project(normed, projection, Kernels::kFused);
  };
  const Tensor sums = project_products(side(op.left), side(op.right), op.output.weight);
  const Tensor sequences = at::mm(mask.t(), mask, torch::kFloat32).view({-1, 1});
  const Tensor shares = (sequences + kOuterProductEpsilon).reciprocal();
  return add_update(as_tokens(op.pair), as_tokens(sums), op.output.bias,
                    shares.expand({-1, op.pair.size(2)}))
      .view(op.pair.sizes());
}

}  // namespace pleat::ops::cuda
