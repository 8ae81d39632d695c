#include "metrics/chi_angles.h"

#include <gemmi/calculate.hpp>

namespace pleat::metrics {
namespace {

/// In degrees.
std::optional<double> torsion(const bio::ResidueAtoms& atoms, const std::array<int, 4>& slots) {
  if (!std::ranges::all_of(slots, [&](int slot) { return atoms.present[slot]; })) {
    return std::nullopt;
  }
  const auto at = [&](size_t i) {
    const auto [x, y, z] = atoms.positions[slots[i]];
    return gemmi::Position(x, y, z);
  };
  return gemmi::deg(gemmi::calculate_dihedral(at(0), at(1), at(2), at(3)));
}

/// The turn, in degrees, after which the group at the end of a torsion looks the same.
double period(const bio::Residue& residue, const std::array<int, 4>& slots) {
  const auto last = std::ranges::find(residue.atoms, slots[3], &bio::Atom::atom37);
  return last->equivalent == last - residue.atoms.begin() ? 360 : 180;
}

}  // namespace

ChiAccuracy chi_accuracy(std::span<const ResiduePair> residues) {
  ChiAccuracy accuracy;
  for (const ResiduePair& pair : residues) {
    if (pair.model_type != pair.native_type) {
      continue;
    }
    const bio::Residue& residue = bio::residue(pair.native_type);
    for (size_t chi = 0; chi < residue.chi_atoms.size(); ++chi) {
      const std::array<int, 4>& slots = residue.chi_atoms[chi];
      const std::optional<double> model = torsion(*pair.model, slots);
      const std::optional<double> native = torsion(*pair.native, slots);
      if (model && native) {
        const double error = std::abs(std::remainder(*model - *native, period(residue, slots)));
        const Tally angle{error <= kChiTolerance ? 1 : 0, 1};
        accuracy.all += angle;
        if (chi == 0) {
          accuracy.chi1 += angle;
        }
      }
    }
  }
  return accuracy;
}

}  // namespace pleat::metrics
