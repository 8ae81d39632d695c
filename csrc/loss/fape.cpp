#include "loss/fape.h"

#include "loss/renaming.h"
#include "ops/frame_aligned_error.h"

namespace pleat::loss {
namespace {

constexpr double kUnit = 10;            ///< Å
constexpr double kInterfaceUnit = 20;   ///< Å
constexpr double kInterfaceClamp = 30;  ///< Å

/// Errors in Å, and how many pairs of a frame and a point they are of.
struct ErrorSum {
  Tensor total;  ///< [layer]
  Tensor pairs;

  Tensor mean(double unit) const { return total / (unit * pairs.clamp_min(1)); }
};

/// frames: [layer, frame]; points: [layer, point, 3].
ErrorSum sum_errors(const Rigid& frames, const Tensor& points, const MaskedFrames& true_frames,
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
  return {ops::run(errors, kernels), true_frames.mask.sum() * true_points.mask.sum()};
}

enum class Points { kOfOwnChain, kOfOtherChains };

/// The operation masks frames and points, not pairs, so it takes one chain's frames at a time.
ErrorSum sum_by_chain(const Rigid& backbones, const MaskedFrames& truth, const Tensor& chain,
                      Points points, const Tensor& clamp, Kernels kernels) {
  const auto [numbers, unused, lengths] =
      torch::unique_consecutive(chain.cpu(), /*return_inverse=*/false, /*return_counts=*/true);
  ErrorSum sum{torch::zeros_like(clamp), torch::zeros_like(clamp)};
  for (int64_t start = 0, run = 0; run < numbers.size(0); ++run) {
    const auto length = lengths[run].item<int64_t>();
    const auto own = [&](const Tensor& part) { return part.narrow(0, start, length); };
    const auto own_by_layer = [&](const Tensor& part) { return part.narrow(1, start, length); };
    const Tensor is_own = chain == numbers[run].item<int64_t>();
    const ErrorSum part = sum_errors(
        backbones.map(own_by_layer), backbones.translation,
        {truth.frames.map(own), own(truth.mask)},
        {truth.frames.translation, truth.mask * (points == Points::kOfOwnChain ? is_own : ~is_own)},
        clamp, kernels);
    sum = {sum.total + part.total, sum.pairs + part.pairs};
    start += length;
  }
  return sum;
}

}  // namespace

Tensor backbone_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& clamp,
                     Kernels kernels) {
  return sum_errors(backbones, backbones.translation, truth, {truth.frames.translation, truth.mask},
                    clamp, kernels)
      .mean(kUnit);
}

Tensor intra_chain_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& chain,
                        const Tensor& clamp, Kernels kernels) {
  return sum_by_chain(backbones, truth, chain, Points::kOfOwnChain, clamp, kernels).mean(kUnit);
}

Tensor interface_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& chain,
                      const Tensor& clamp, Kernels kernels) {
  const Tensor wider = clamp * (kInterfaceClamp / kFapeClamp);
  return sum_by_chain(backbones, truth, chain, Points::kOfOtherChains, wider, kernels)
      .mean(kInterfaceUnit);
}

Tensor sidechain_fape(const Fold& fold, const Labels& labels, const Tensor& types,
                      Kernels kernels) {
  const RenamedTruth truth = rename_symmetric_atoms(fold.atom14.positions, labels, types);
  const auto flat = [](const Tensor& by_residue) { return by_residue.flatten(0, 1); };
  const Tensor points = flat(fold.atom14.positions).unsqueeze(0);
  return sum_errors(fold.groups.map(flat).unsqueeze(0), points,
                    {truth.groups.map(flat), flat(labels.groups.mask)},
                    {flat(truth.atom14.positions), flat(truth.atom14.mask)},
                    torch::full({}, kFapeClamp, points.options()), kernels)
      .mean(kUnit)
      .squeeze(0);
}

}  // namespace pleat::loss
