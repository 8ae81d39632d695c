#pragma once

#include "bio/residues.h"

/// Ideal bond lengths and angles, and how far real ones stray.
namespace pleat::bio {

/// What AlphaFold allows before it counts a violation.
inline constexpr double kToleratedDeviations = 12;
inline constexpr double kToleratedOverlap = 1.5;  ///< Å

struct Spread {
  double mean;
  double deviation;
};

struct PeptideBond {
  Spread length;  ///< C-N, Å
  Spread length_before_proline;
  Spread cos_ca_c_n;
  Spread cos_c_n_ca;
};

const PeptideBond& peptide_bond();

/// The distances allowed between the atom14 slots of one residue, in Å.
struct DistanceBounds {
  std::array<std::array<float, kAtom14>, kAtom14> lower;
  std::array<std::array<float, kAtom14>, kAtom14> upper;
};

/// Atoms one or two bonds apart may stray `deviations` standard deviations from their ideal
/// distance. Others may overlap by `overlap` Å. Absent slots and the diagonal have bounds of zero.
DistanceBounds distance_bounds(Token type, double overlap, double deviations);

}  // namespace pleat::bio
