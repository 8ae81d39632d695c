#pragma once

#include "geometry/atoms.h"

namespace pleat {

/// Pre-omega, phi, psi and chi 1 to 4.
struct Torsions {
  Tensor angles;     ///< [..., residue, 7, 2]: sine and cosine
  Tensor alternate;  ///< The same, with symmetric side chains turned by half a circle
  Tensor mask;       ///< [..., residue, 7]
};

inline constexpr int64_t kPsi = 2;
inline constexpr int64_t kFirstChi = 3;

/// types: [..., residue].
Torsions measure_torsions(const Tensor& types, const Atoms& atom37);

}  // namespace pleat
