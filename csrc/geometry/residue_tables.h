#pragma once

#include "geometry/rigid.h"

namespace pleat {

/// The chemistry of bio/residues.h as tensors. Each starts with a residue-type dimension, which the
/// shapes below leave out, and holds zeros for what a type lacks.
struct ResidueTables {
  Tensor atom14_mask;        ///< [14]
  Tensor atom14_to_atom37;   ///< [14], int64
  Tensor atom14_group;       ///< [14], int64
  Tensor atom14_position;    ///< [14, 3], Å, in the atom's rigid group
  Tensor atom14_radius;      ///< [14], Å
  Tensor atom14_equivalent;  ///< [14], int64: the slot that may swap names with this one, or itself
  Tensor atom14_lower_bound;  ///< [14, 14], Å: the distances that are no violation
  Tensor atom14_upper_bound;
  Tensor atom37_mask;       ///< [37]
  Tensor atom37_to_atom14;  ///< [37], int64
  Tensor chi_atoms;         ///< [4, 4], int64 atom37 slots
  Tensor chi_mask;          ///< [4]
  Tensor torsion_symmetry;  ///< [7]: -1 where a half turn gives the same structure, else 1
  Tensor group_atoms;       ///< [8, 3], int64: the atom37 slots that fix a group's frame
  Tensor group_mask;        ///< [8]: the groups that hold atoms
  Rigid default_frames;     ///< [8]
};

const ResidueTables& residue_tables(torch::Device device);

/// The rows of a table for residue types of any shape. Gaps count as unknown residues.
Tensor for_types(const Tensor& table, const Tensor& types);

}  // namespace pleat
