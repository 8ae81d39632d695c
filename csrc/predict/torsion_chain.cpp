#include "predict/torsion_chain.h"

#include "geometry/backbone.h"

namespace pleat {
namespace {

using bio::Point;

constexpr int64_t kLongestBridge = 30;

/// A well of the Ramachandran plot, in degrees. The figures are round ones, and not fitted.
struct Basin {
  double phi;
  double psi;
  double weight;
};

constexpr double kBasinWidth = 0.35;  ///< Radians

std::span<const Basin> basins(bio::Token type) {
  // Right-handed helix, polyproline II, strand and left-handed helix; glycine has mirror images.
  static constexpr std::array<Basin, 4> kMost{
      {{-65, -40, 0.5}, {-70, 145, 0.22}, {-120, 135, 0.25}, {60, 40, 0.03}}};
  static constexpr std::array<Basin, 2> kProline{{{-60, -30, 0.4}, {-65, 145, 0.6}}};
  static constexpr std::array<Basin, 5> kGlycine{
      {{-65, -35, 0.25}, {-80, 170, 0.15}, {180, 180, 0.1}, {80, -170, 0.15}, {80, 10, 0.35}}};
  if (type == bio::kGlycine) {
    return kGlycine;
  }
  return type == bio::kProline ? std::span<const Basin>(kProline) : kMost;
}

/// From the frame at one backbone atom to that at the next. Each has its x axis along the bond that
/// leaves it and the atom before in its upper xy plane, as a residue's frame has at CA.
gemmi::Transform follow(const BackboneBond& bond, double torsion) {
  const double c = std::cos(torsion);
  const double s = std::sin(torsion);
  const double ahead = std::cos(bond.bend);
  const double aside = std::sin(bond.bend);
  return {{ahead, -aside, 0, aside * c, ahead * c, -s, aside * s, ahead * s, c},
          {bond.length, 0, 0}};
}

Point local_beta_carbon(bio::Token type) {
  const bio::Residue& residue = bio::residue(type < bio::kAminoAcids ? type : 0);  // Or alanine
  return type == bio::kGlycine ? Point()
                               : bio::to_point(residue.atoms[residue.atom14_slot("CB")].position);
}

}  // namespace

TorsionChain::TorsionChain(std::span<const int64_t> types, std::span<const int64_t> indices) {
  for (size_t i = 0; i < types.size(); ++i) {
    const int64_t missing = i == 0 ? 0 : std::abs(indices[i] - indices[i - 1] - 1);
    types_.insert(types_.end(), std::min(missing, kLongestBridge), bio::kGlycine);
    links_.push_back(types_.size());
    types_.push_back(static_cast<bio::Token>(types[i]));
  }
  frames_.resize(types_.size());
}

BackboneTorsions TorsionChain::draw(Random& random) const {
  BackboneTorsions torsions(2 * types_.size());
  for (size_t link = 0; link < types_.size(); ++link) {
    double share = random.uniform();
    for (const auto [phi, psi, weight] : basins(types_[link])) {
      if (share >= 0) {
        torsions[2 * link] = gemmi::rad(phi);
        torsions[2 * link + 1] = gemmi::rad(psi);
      }
      share -= weight;
    }
  }
  return torsions;
}

double TorsionChain::prior_energy(const BackboneTorsions& torsions,
                                  BackboneTorsions& gradient) const {
  constexpr double kConcentration = 1 / (kBasinWidth * kBasinWidth);  // Of von Mises' density
  double energy = 0;
  for (size_t link = 0; link < types_.size(); ++link) {
    double density = 0;
    double by_phi = 0;
    double by_psi = 0;
    for (const Basin& basin : basins(types_[link])) {
      const double phi = torsions[2 * link] - gemmi::rad(basin.phi);
      const double psi = torsions[2 * link + 1] - gemmi::rad(basin.psi);
      const double part = basin.weight * std::exp(kConcentration * (std::cos(phi) + std::cos(psi)));
      density += part;
      by_phi += part * std::sin(phi);
      by_psi += part * std::sin(psi);
    }
    energy -= std::log(density);
    gradient[2 * link] += kConcentration * by_phi / density;
    gradient[2 * link + 1] += kConcentration * by_psi / density;
  }
  return energy;
}

void TorsionChain::set(const BackboneTorsions& torsions) {
  const auto& [to_carbon, to_nitrogen, to_alpha_carbon] = backbone_bonds();
  const gemmi::Transform peptide = follow(to_nitrogen, bio::kTrans);
  for (size_t link = 1; link < frames_.size(); ++link) {
    frames_[link] = frames_[link - 1]
                        .combine(follow(to_carbon, torsions[2 * link - 1]))
                        .combine(peptide)
                        .combine(follow(to_alpha_carbon, torsions[2 * link]));
  }
}

std::vector<Point> TorsionChain::beta_carbons() const {
  std::vector<Point> points;
  points.reserve(links_.size());
  for (const size_t link : links_) {
    points.push_back(frames_[link].apply(local_beta_carbon(types_[link])));
  }
  return points;
}

BackboneTorsions TorsionChain::pull_back(std::span<const Point> by_beta_carbons) const {
  // A torsion turns all that follows it about a bond through CA, so its gradient is the torque of
  // those atoms' gradients about that bond. Phi turns its own beta carbon too.
  const double bend = backbone_bonds()[2].bend;
  const Point from_nitrogen{std::cos(bend), -std::sin(bend), 0};
  const std::vector<Point> points = beta_carbons();
  BackboneTorsions gradient(2 * types_.size());
  Point force;
  Point torque;
  for (size_t link = types_.size(), residue = links_.size(); link-- > 1;) {
    const auto about = [&](size_t at, const Point& axis) {
      return frames_[at].mat.multiply(axis).dot(torque - frames_[at].vec.cross(force));
    };
    if (links_[residue - 1] == link) {
      --residue;
      force += by_beta_carbons[residue];
      torque += points[residue].cross(by_beta_carbons[residue]);
    }
    gradient[2 * link] = about(link, from_nitrogen);
    gradient[2 * link - 1] = about(link - 1, {1, 0, 0});
  }
  return gradient;
}

}  // namespace pleat
