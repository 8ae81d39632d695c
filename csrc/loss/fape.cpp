#include "loss/fape.h"

#include "loss/renaming.h"
#include "ops/frame_aligned_error.h"

namespace pleat::loss {
namespace {

constexpr double kUnit = 10;  ///< Å

/// frames: [layer, frame]; points: [layer, point, 3].
Tensor fape(const Rigid& frames, const Tensor& points, const MaskedFrames& true_frames,
            const Atoms& true_points, const Tensor& clamp, Kernels kernels) {
  const ops::FrameAlignedError errors{.rotations = frames.rotation,
                                      .translations = frames.translation,
                                      .points = points,
                                      .true_rotations = true_frames.frames.rotation,
                                      .true_translations = true_frames.frames.translation,
                                      .true_points = true_points.positions,
                                      .frame_mask = true_frames.mask,
                                      .point_mask = true_points.mask,
                                      .clamp = clamp};
  const Tensor pairs = true_frames.mask.sum() * true_points.mask.sum();
  return ops::run(errors, kernels) / (kUnit * pairs.clamp_min(1));
}

}  // namespace

Tensor backbone_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& clamp,
                     Kernels kernels) {
  return fape(backbones, backbones.translation, truth, {truth.frames.translation, truth.mask},
              clamp, kernels);
}

Tensor sidechain_fape(const Fold& fold, const Labels& labels, const Tensor& types,
                      Kernels kernels) {
  const RenamedTruth truth = rename_symmetric_atoms(fold.atom14.positions, labels, types);
  const auto flat = [](const Tensor& by_residue) { return by_residue.flatten(0, 1); };
  const Tensor points = flat(fold.atom14.positions).unsqueeze(0);
  return fape(fold.groups.map(flat).unsqueeze(0), points,
              {truth.groups.map(flat), flat(labels.groups.mask)},
              {flat(truth.atom14.positions), flat(truth.atom14.mask)},
              torch::full({}, kFapeClamp, points.options()), kernels)
      .squeeze(0);
}

}  // namespace pleat::loss
