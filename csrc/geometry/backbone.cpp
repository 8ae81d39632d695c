#include "geometry/backbone.h"

#include <complex>

#include "bio/stereochemistry.h"

namespace pleat {

const std::array<BackboneBond, 3>& backbone_bonds() {
  static const std::array bonds = [] {
    // CA is the origin of alanine's frame, and C is on the x axis.
    const std::vector<bio::Atom>& alanine = bio::residue(0).atoms;
    const bio::Vec3& nitrogen = alanine[bio::kN].position;
    const bio::PeptideBond& peptide = bio::peptide_bond();
    return std::array{
        BackboneBond{alanine[bio::kC].position[0], std::acos(-peptide.cos_ca_c_n.mean)},
        BackboneBond{peptide.length.mean, std::acos(-peptide.cos_c_n_ca.mean)},
        BackboneBond{bio::distance(nitrogen, {}), std::atan2(nitrogen[1], -nitrogen[0])}};
  }();
  return bonds;
}

Rigid extended_chain(const Tensor& mask) {
  // The chain is a zigzag in the xy plane, and each residue is the one before it after a step along
  // the x axis and half a turn about it. `tilt` is the first CA-C bond's angle to that axis.
  const auto [first, second, third] = backbone_bonds();
  const double tilt = (first.bend - second.bend + third.bend) / 2;
  const std::complex step = std::polar(first.length, tilt) +
                            std::polar(second.length, tilt - first.bend) +
                            std::polar(third.length, tilt - first.bend + second.bend);

  const Tensor place = torch::arange(mask.size(0), mask.options());
  const Tensor side = 1 - 2 * place.remainder(2);
  const Tensor one = torch::ones_like(place);
  const Tensor zero = torch::zeros_like(place);
  const double cos = std::cos(tilt);
  const double sin = std::sin(tilt);
  const Tensor rotation = torch::stack(
      {cos * one, -sin * one, zero, sin * side, cos * side, zero, zero, zero, side}, -1);
  const Tensor along = step.real() * (place - masked_mean(place, mask));
  return {rotation.unflatten(-1, {3, 3}), torch::stack({along, -step.imag() / 2 * side, zero}, -1)};
}

}  // namespace pleat
