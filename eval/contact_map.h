#pragma once

#include "metrics/chain_pair.h"

namespace pleat {

/// A picture of a target's contacts: the native's below the diagonal, and the prediction's above.
struct ContactMap {
  static constexpr int kShades = 4;
  /// A long target has several residues to a cell, which shows the strongest of their pairs.
  static constexpr int kMostCells = 160;

  // Cells, as strokes of SVG paths. The prediction has a path for each step of its confidence.
  int cells = 0;  ///< Along a side
  std::string native;
  std::array<std::string, kShades> right;
  std::array<std::string, kShades> wrong;

  /// From `probabilities` ([residue, residue]) if there are any, and else from the model's atoms.
  /// Residues that the native leaves unresolved stay blank.
  static ContactMap of(std::span<const metrics::ResiduePair> residues,
                       std::span<const float> probabilities);

  /// For a report::Page.
  std::string svg() const;
};

}  // namespace pleat
