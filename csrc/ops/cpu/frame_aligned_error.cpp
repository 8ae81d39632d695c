// The frame-aligned point error: one task for each frame of each layer. The loss is a plain sum, so
// the forward pass finds its gradient too and the backward pass only scales that.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/simd/distances.h"
#include "ops/cpu/tiles.h"

namespace pleat::ops::cpu {
namespace {

/// The frames of contiguous rotations and translations, counted over all layers.
class Frames {
 public:
  Frames(const Tensor& rotations, const Tensor& translations)
      : first_{rotations.data_ptr<float>(), translations.data_ptr<float>()} {}

  Frame operator[](int64_t index) const {
    return {first_.rotation + 9 * index, first_.translation + 3 * index};
  }

 private:
  Frame first_;
};

Fields fields(FrameAlignedError& op) {
  return Fields(op.rotations, op.translations, op.points, op.true_rotations, op.true_translations,
                op.true_points, op.frame_mask, op.point_mask, op.clamp);
}

Tensor forward(const FrameAlignedError& op, Saved& saved) {
  const int64_t layers = op.rotations.size(0);
  const int64_t count = op.rotations.size(1);
  const Tensor coordinates = op.points.mT().contiguous();
  const Tensor true_coordinates = op.true_points.t().contiguous();
  const Tensor errors = torch::zeros({layers, count}, op.points.options());
  const Tensor rotation_gradient = torch::zeros_like(op.rotations);
  const Tensor translation_gradient = torch::zeros_like(op.translations);
  Sum point_gradient(coordinates.sizes());
  point_gradient.part();  // Zero even if every frame is masked.

  const Frames frames(op.rotations, op.translations);
  const Frames true_frames(op.true_rotations, op.true_translations);
  const Frames gradients(rotation_gradient, translation_gradient);
  const AlignedPoints shared{.truth = matrix(true_coordinates),
                             .mask = op.point_mask.data_ptr<float>(),
                             .clamp = op.clamp.item<float>(),
                             .epsilon = static_cast<float>(kFrameAlignedEpsilon)};
  const Matrix predicted = flat_rows(coordinates);
  const float* frame_mask = op.frame_mask.data_ptr<float>();
  float* error = errors.data_ptr<float>();
  parallel_indices(layers * count, [&](int64_t task) {
    if (frame_mask[task % count] != 0) {
      const Span layer{task / count * 3, 3};
      AlignedPoints points = shared;
      points.predicted = predicted.rows_in(layer);
      error[task] = aligned_error(gradients[task], point_gradient.part().rows_in(layer),
                                  frames[task], true_frames[task % count], points);
    }
  });
  saved.keep({rotation_gradient, translation_gradient, point_gradient.total().mT()});
  return errors.sum(1);
}

FrameAlignedError backward(const FrameAlignedError& /*op*/, Saved& saved, const Tensor& upstream) {
  const Tensor factors = upstream.view({-1, 1, 1});
  return {.rotations = saved[0] * factors.unsqueeze(-1),
          .translations = saved[1] * factors,
          .points = saved[2] * factors};
}

}  // namespace

Tensor run(const FrameAlignedError& op) {
  FrameAlignedError prepared = op;
  Tensors arguments = fields(prepared).get();
  std::ranges::transform(arguments, arguments.begin(), dense_floats);
  fields(prepared).set(arguments);
  return run_kernel(prepared, fields, forward, backward);
}

}  // namespace pleat::ops::cpu
