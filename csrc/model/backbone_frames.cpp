#include "model/backbone_frames.h"

#include "geometry/backbone.h"

namespace pleat {
namespace {

/// [residue], int64, from 0. Counting starts again with each chain, after a break, and where
/// padding begins.
Tensor places_in_groups(const Residues& residues, int64_t group_size) {
  const Tensor position = torch::arange(residues.count(), residues.index.options());
  const Tensor follows_break = (residues.index != residues.index.roll(1) + 1) |
                               (residues.chain != residues.chain.roll(1)) |
                               (residues.mask != residues.mask.roll(1));
  const Tensor segment_start = std::get<0>((position * follows_break).cummax(0));
  return (position - segment_start).remainder(group_size);
}

}  // namespace

Rigid starting_frames(const FramesConfig& config, const Residues& residues) {
  return config.start == "extended" ? extended_chain(residues.mask)
                                    : Rigid::identity(residues.count(), residues.mask.options());
}

BackboneFrames::BackboneFrames(FramesConfig config, const Residues& residues, const Rigid& start,
                               const Tensor& offsets)
    : config_(std::move(config)), groups_(start) {
  if (config_.group_size == 1) {
    return;
  }
  const Tensor place = places_in_groups(residues, config_.group_size);
  const Tensor first = torch::arange(residues.count(), place.options()) - place;
  groups_ = start.map([&](const Tensor& part) { return part.index_select(0, first); });

  const Tensor own_place = one_hot(place, config_.group_size, offsets.scalar_type());
  within_group_ = groups_.inverse() * start * to_rigid((offsets * own_place.unsqueeze(-1)).sum(1));

  const Tensor together = (first.unsqueeze(1) == first).to(offsets.scalar_type());
  group_mean_ = together / together.sum(1, true);
}

void BackboneFrames::update(const Tensor& updates) {
  const Rigid step = to_rigid(within_group_ ? group_mean_.matmul(updates) : updates);
  groups_ = config_.increments == "global" ? Rigid{step.rotation.matmul(groups_.rotation),
                                                   groups_.translation + step.translation}
                                           : groups_ * step;
}

Rigid BackboneFrames::to_rigid(const Tensor& motions) const {
  const std::vector<Tensor> parts = motions.split(3, -1);
  const auto rotate =
      config_.rotation == "exponential" ? exponential_rotation : quaternion_rotation;
  return {rotate(parts[0]), parts[1]};
}

}  // namespace pleat
