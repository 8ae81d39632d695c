#include "metrics/violations.h"

#include "bio/stereochemistry.h"
#include "metrics/neighbors.h"

namespace pleat::metrics {
namespace {

using bio::kC;
using bio::kCA;
using bio::kN;

/// The atom14 slot of cysteine's sulfur. DeepMind's code allows for disulfides by letting any two
/// atoms in this slot overlap, whatever their residues.
constexpr int kSulfurSlot = 5;

bool strays(double value, const bio::Spread& ideal) {
  return std::abs(value - ideal.mean) > bio::kToleratedDeviations * ideal.deviation;
}

/// Of the angle at `vertex`; 0 if it has no sides.
double cosine(const bio::Vec3& first, const bio::Vec3& vertex, const bio::Vec3& last) {
  const double a = squared_distance(first, vertex);
  const double b = squared_distance(vertex, last);
  return a * b > 0 ? (a + b - squared_distance(first, last)) / (2 * std::sqrt(a * b)) : 0;
}

void check_peptide_bond(const bio::ResidueAtoms& before, const bio::ResidueAtoms& after,
                        bio::Token type_after, std::span<ResidueViolations, 2> both) {
  if (!before.present[kC] || !after.present[kN]) {
    return;
  }
  const bio::PeptideBond& ideal = bio::peptide_bond();
  const bio::Vec3& c = before.positions[kC];
  const bio::Vec3& n = after.positions[kN];
  const bool bond =
      strays(bio::distance(c, n),
             type_after == bio::kProline ? ideal.length_before_proline : ideal.length);
  const bool angle =
      (before.present[kCA] && strays(cosine(before.positions[kCA], c, n), ideal.cos_ca_c_n)) ||
      (after.present[kCA] && strays(cosine(c, n, after.positions[kCA]), ideal.cos_c_n_ca));
  for (ResidueViolations& residue : both) {
    residue.peptide_bond |= bond;
    residue.peptide_angle |= angle;
  }
}

bool is_out_of_bounds(const bio::ResidueAtoms& atoms, bio::Token type) {
  static const auto all_bounds = [] {
    std::array<bio::DistanceBounds, bio::kResidueTypes> bounds{};
    for (bio::Token i = 0; i < bio::kAminoAcids; ++i) {
      bounds[i] = bio::distance_bounds(i, bio::kToleratedOverlap, bio::kToleratedDeviations);
    }
    return bounds;
  }();
  const auto& [lower, upper] = all_bounds[type];
  const std::vector<bio::Atom>& layout = bio::residue(type).atoms;
  for (size_t i = 0; i < layout.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const int first = layout[i].atom37;
      const int second = layout[j].atom37;
      const float apart = bio::distance(atoms.positions[first], atoms.positions[second]);
      if (atoms.present[first] && atoms.present[second] &&
          !(apart >= lower[i][j] && apart <= upper[i][j])) {
        return true;
      }
    }
  }
  return false;
}

/// Gathers atoms in chain order, and then finds those that overlap.
class Clashes {
 public:
  void add(const bio::ResidueAtoms& atoms, bio::Token type, ResidueViolations* residue,
           const ResidueViolations* bonded_before) {
    const std::vector<bio::Atom>& layout = bio::residue(type).atoms;
    for (int slot = 0; slot < std::ssize(layout); ++slot) {
      if (atoms.present[layout[slot].atom37]) {
        positions_.push_back(atoms.positions[layout[slot].atom37]);
        atoms_.push_back({residue, bonded_before, slot, layout[slot].radius});
        largest_radius_ = std::max(largest_radius_, layout[slot].radius);
      }
    }
  }

  /// Marks their residues, and returns the number of pairs.
  int64_t mark() const {
    constexpr auto kOverlap = static_cast<float>(bio::kToleratedOverlap);
    int64_t count = 0;
    CellList(positions_, 2 * largest_radius_ - kOverlap).for_each_pair([&](int i, int j) {
      const Atom& first = atoms_[i];
      const Atom& second = atoms_[j];
      const bool may_be_bonded =
          first.residue == second.residue ||
          (first.slot == kC && second.slot == kN && second.bonded_before == first.residue) ||
          (first.slot == kSulfurSlot && second.slot == kSulfurSlot);
      if (!may_be_bonded &&
          bio::distance(positions_[i], positions_[j]) < first.radius + second.radius - kOverlap) {
        first.residue->clash = second.residue->clash = true;
        ++count;
      }
    });
    return count;
  }

 private:
  struct Atom {
    ResidueViolations* residue;
    const ResidueViolations* bonded_before;  ///< Null at the start of a chain and after a break
    int slot;                                ///< In atom14
    float radius;
  };

  std::vector<bio::Vec3> positions_;
  std::vector<Atom> atoms_;
  float largest_radius_ = 0;
};

int64_t count_residues(const Violations& violations, auto is_counted) {
  int64_t count = 0;
  for (const std::vector<ResidueViolations>& chain : violations.residues) {
    count += std::ranges::count_if(chain, is_counted);
  }
  return count;
}

}  // namespace

int64_t Violations::violating_residues() const {
  return count_residues(*this, &ResidueViolations::any);
}

int64_t Violations::clashing_residues() const {
  return count_residues(*this, &ResidueViolations::clash);
}

Violations find_violations(std::span<const bio::Chain> chains) {
  Violations violations;
  violations.residues.resize(chains.size());
  Clashes clashes;
  for (size_t c = 0; c < chains.size(); ++c) {
    const bio::Chain& chain = chains[c];
    const std::vector<bio::Token> types = bio::residue_types(chain.sequence);
    std::vector<ResidueViolations>& found = violations.residues[c];
    found.resize(types.size());
    for (size_t i = 0; i < types.size(); ++i) {
      const bool is_bonded = i > 0 && follows_previous(chain, i) && types[i - 1] != bio::kUnknown &&
                             types[i] != bio::kUnknown;
      if (is_bonded) {
        check_peptide_bond(chain.residues[i - 1], chain.residues[i], types[i],
                           std::span(found).subspan(i - 1).first<2>());
      }
      found[i].within_residue = is_out_of_bounds(chain.residues[i], types[i]);
      clashes.add(chain.residues[i], types[i], &found[i], is_bonded ? &found[i - 1] : nullptr);
    }
  }
  violations.clashes = clashes.mark();
  return violations;
}

}  // namespace pleat::metrics
