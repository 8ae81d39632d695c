#include "bio/stereochemistry.h"

#include <numbers>

#include "bio/table.h"

namespace pleat::bio {
namespace {

constexpr std::string_view kBondTable =
#include "tables/bonds.txt.inc"
    ;

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr float kUnbounded = 1e10;

/// Between atom14 slots. The mean is zero for atoms more than two bonds apart.
using IdealDistances = std::array<std::array<Spread, kAtom14>, kAtom14>;

/// The distance across an angle (radians) between two bonds, by the law of cosines. The three
/// errors are taken to be small and independent.
Spread across_angle(Spread first, Spread second, Spread angle) {
  const double a = first.mean;
  const double b = second.mean;
  const double cosine = std::cos(angle.mean);
  const double length = std::sqrt(a * a + b * b - 2 * a * b * cosine);
  const double error =
      std::hypot((a - b * cosine) * first.deviation, (b - a * cosine) * second.deviation,
                 a * b * std::sin(angle.mean) * angle.deviation);
  return {length, error / length};
}

std::vector<IdealDistances> read_ideal_distances() {
  std::vector<IdealDistances> all(kResidueTypes);
  for (const table::Row& row : table::rows(kBondTable)) {
    const std::vector<std::string_view> atoms = split(row[0], '-');
    const Spread value{table::number(row[1]), table::number(row[2])};
    for (const Token type : residue_types(row[3])) {
      IdealDistances& ideal = all[type];
      const int first = residue(type).atom14_slot(atoms.front());
      const int last = residue(type).atom14_slot(atoms.back());
      Spread apart = value;
      if (atoms.size() == 3) {  // The table lists every length before the angles.
        const int vertex = residue(type).atom14_slot(atoms[1]);
        apart = across_angle(ideal[first][vertex], ideal[vertex][last],
                             {value.mean * kRadiansPerDegree, value.deviation * kRadiansPerDegree});
      }
      ideal[first][last] = ideal[last][first] = apart;
    }
  }
  return all;
}

}  // namespace

const PeptideBond& peptide_bond() {
  // The figures of AlphaFold's residue_constants.py.
  static constexpr PeptideBond kBond{.length = {1.329, 0.014},
                                     .length_before_proline = {1.341, 0.016},
                                     .cos_ca_c_n = {-0.4473, 0.0311},
                                     .cos_c_n_ca = {-0.5203, 0.0353}};
  return kBond;
}

DistanceBounds distance_bounds(Token type, double overlap, double deviations) {
  static const std::vector<IdealDistances> ideal = read_ideal_distances();
  const std::vector<Atom>& atoms = residue(type).atoms;
  DistanceBounds bounds{};
  for (size_t i = 0; i < atoms.size(); ++i) {
    for (size_t j = 0; j < atoms.size(); ++j) {
      if (const auto [mean, deviation] = ideal[type][i][j]; mean > 0) {
        bounds.lower[i][j] = static_cast<float>(mean - deviations * deviation);
        bounds.upper[i][j] = static_cast<float>(mean + deviations * deviation);
      } else if (i != j) {
        bounds.lower[i][j] = static_cast<float>(atoms[i].radius + atoms[j].radius - overlap);
        bounds.upper[i][j] = kUnbounded;
      }
    }
  }
  return bounds;
}

}  // namespace pleat::bio
