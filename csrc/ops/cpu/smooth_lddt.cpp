// Smooth lDDT. Each point meets the points before it, in all samples, and passes over the vectors
// of them that hold no neighbour. The forward pass finds the gradient too.

#include "ops/cpu/autograd.h"
#include "ops/cpu/backend.h"
#include "ops/cpu/simd/distances.h"
#include "ops/cpu/tiles.h"

namespace pleat::ops::cpu {
namespace {

Fields fields(SmoothLddt& op) { return Fields(op.points, op.true_points, op.radii); }

Tensor forward(const SmoothLddt& op, Saved& saved) {
  const int64_t samples = op.points.size(0);
  const int64_t count = op.points.size(1);
  const auto in_whole_lines = [&](const Tensor& values) {
    return dense_floats(torch::constant_pad_nd(values, {0, round_up(count, kLine) - count}));
  };
  const Tensor predicted = in_whole_lines(op.points.mT());
  const Tensor truth = in_whole_lines(op.true_points.t());
  const Tensor radii = in_whole_lines(op.radii);
  const LddtPoints points{flat_rows(predicted), matrix(truth), radii.data_ptr<float>(),
                          op.thresholds, static_cast<float>(kLddtEpsilon)};

  Sum gradient(predicted.sizes());
  const Tensor losses = allocate({count, samples});
  const Tensor pairs = allocate({count});
  parallel_indices(count, [&](int64_t task) {
    // Long and short rows alternate, so that the threads' shares are even.
    const int64_t point = task % 2 == 0 ? task / 2 : count - 1 - task / 2;
    pairs.data_ptr<float>()[point] =
        lost_distances(matrix(losses).row(point), gradient.part(), point, points);
  });
  const Tensor terms = pairs.sum().clamp_min(1) * std::ssize(op.thresholds);
  saved.keep({gradient.total().narrow(2, 0, count).mT() / terms});
  return losses.sum(0) / terms;
}

SmoothLddt backward(const SmoothLddt& /*op*/, Saved& saved, const Tensor& upstream) {
  return {.points = saved[0] * upstream.view({-1, 1, 1})};
}

}  // namespace

Tensor run(const SmoothLddt& op) { return run_kernel(op, fields, forward, backward); }

}  // namespace pleat::ops::cpu
