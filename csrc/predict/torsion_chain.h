#pragma once

#include <span>
#include <valarray>

#include "base/random.h"
#include "bio/placement.h"

namespace pleat {

/// Phi and then psi of each residue, in radians.
using BackboneTorsions = std::valarray<double>;

/// A chain with ideal bonds and trans peptides, whose shape is set by phi and psi.
class TorsionChain {
 public:
  /// `indices` are the residues' places in the chain. Where they jump, glycines that nothing else
  /// sees bridge the break, so a chain can have more torsions than two for each residue.
  TorsionChain(std::span<const int64_t> types, std::span<const int64_t> indices);

  /// Drawn from the Ramachandran prior.
  BackboneTorsions draw(Random& random) const;
  /// Minus the logarithm of that prior. Its gradient is added to `gradient`.
  double prior_energy(const BackboneTorsions& torsions, BackboneTorsions& gradient) const;

  /// Builds the chain, for the functions below.
  void set(const BackboneTorsions& torsions);

  const gemmi::Transform& frame(size_t residue) const { return frames_[links_[residue]]; }
  double psi(const BackboneTorsions& torsions, size_t residue) const {
    return torsions[2 * links_[residue] + 1];
  }
  /// Alpha carbons for glycine.
  std::vector<bio::Point> beta_carbons() const;
  /// The gradient by the torsions, of a function with `by_beta_carbons` as its gradient.
  BackboneTorsions pull_back(std::span<const bio::Point> by_beta_carbons) const;

 private:
  std::vector<bio::Token> types_;  ///< Of the links: residues and bridges
  std::vector<size_t> links_;      ///< Each residue's link
  std::vector<gemmi::Transform> frames_;
};

}  // namespace pleat
