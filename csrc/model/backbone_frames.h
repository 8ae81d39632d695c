#pragma once

#include "base/config.h"
#include "data/batch.h"

namespace pleat {

/// How the structure module's frames start and move. The defaults are AlphaFold's.
struct FramesConfig {
  std::string rotation = "quaternion";  ///< What an update's first three numbers are
  std::string increments = "local";     ///< The axes that an update is given in
  std::string start = "origin";
  int64_t group_size = 1;  ///< So many consecutive residues move as one body

  void describe(Settings& settings) {
    settings.add("rotation", rotation, {"quaternion", "exponential"});
    settings.add("increments", increments, {"local", "global"});
    settings.add("start", start, {"origin", "extended"});
    settings.add("group_size", group_size, {1, 1024});
  }
};

/// The frames [residue] before the first layer, in Å.
Rigid starting_frames(const FramesConfig& config, const Residues& residues);

/// The residues' frames on their way through the structure module's layers. A motion is six
/// numbers: a rotation, as the config reads it, and a translation.
class BackboneFrames {
 public:
  /// `offsets` [residue, group_size, 6] has each residue's motion from its start for every place
  /// that it could have in its group. Groups of one need none.
  BackboneFrames(FramesConfig config, const Residues& residues, const Rigid& start,
                 const Tensor& offsets);

  /// [residue]
  Rigid current() const { return within_group_ ? groups_ * *within_group_ : groups_; }

  /// Moves each group by the mean of its residues' `updates` [residue, 6]. With the default config
  /// this is Algorithm 23 of Jumper et al. 2021.
  void update(const Tensor& updates);

  /// Keeps the gradients of later layers from compounding through the rotations so far.
  void detach_rotations() { groups_.rotation = groups_.rotation.detach(); }

 private:
  Rigid to_rigid(const Tensor& motions) const;

  FramesConfig config_;
  Rigid groups_;                       ///< [residue]: the frame of each one's group
  std::optional<Rigid> within_group_;  ///< [residue]
  Tensor group_mean_;                  ///< [residue, residue]: averages over each one's group
};

}  // namespace pleat
