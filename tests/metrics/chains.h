#pragma once

#include <numbers>

#include "base/random.h"
#include "bio/structure.h"
#include "metrics/atoms.h"
#include "tests/support/support.h"

/// Real chains, and ways to spoil them.
namespace pleat::testing {

inline bio::Chain demo_chain(std::string_view name) {
  const Path folder = source_file("examples/demo/data/structures");
  return bio::read_structure(folder / fmt::format("{}.pdb.gz", name)).chains.at(0);
}

/// 76 residues, all resolved: MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHL
/// VLRLRGG.
inline bio::Chain ubiquitin() { return demo_chain("1ubi_A"); }

/// With `move` applied to the position of each atom from residue `first` on.
inline bio::Chain moved(bio::Chain chain, auto move, size_t first = 0) {
  for (bio::ResidueAtoms& atoms : std::span(chain.residues).subspan(first)) {
    for (const int slot : metrics::PresentSlots(atoms)) {
      atoms.positions[slot] = move(atoms.positions[slot]);
    }
  }
  return chain;
}

inline auto shift(bio::Vec3 by) {
  return [=](bio::Vec3 p) { return bio::Vec3{p[0] + by[0], p[1] + by[1], p[2] + by[2]}; };
}

/// About the line along z through `pivot`.
inline auto turn(double degrees, bio::Vec3 pivot = {}) {
  const auto cos = static_cast<float>(std::cos(degrees * std::numbers::pi / 180));
  const auto sin = static_cast<float>(std::sin(degrees * std::numbers::pi / 180));
  return [=](bio::Vec3 p) {
    const float x = p[0] - pivot[0];
    const float y = p[1] - pivot[1];
    return bio::Vec3{pivot[0] + cos * x - sin * y, pivot[1] + sin * x + cos * y, p[2]};
  };
}

inline auto noise(double deviation, Random& random) {
  return [deviation, &random](bio::Vec3 p) {
    for (float& coordinate : p) {
      coordinate += static_cast<float>(deviation * random.normal());
    }
    return p;
  };
}

/// As a file that declares no sequence has it when residues [first, end) are missing.
inline bio::Chain without(bio::Chain chain, int first, int end) {
  const auto erase = [&](auto& items) { items.erase(items.begin() + first, items.begin() + end); };
  erase(chain.sequence);
  erase(chain.residues);
  erase(chain.components);
  erase(chain.numbers);
  erase(chain.residue_index);
  return chain;
}

inline bio::Chain named(bio::Chain chain, std::string id) {
  chain.id = std::move(id);
  return chain;
}

inline std::vector<bio::Vec3> alpha_carbons(const bio::Chain& chain) {
  std::vector<bio::Vec3> trace(chain.residues.size());
  std::ranges::transform(chain.residues, trace.begin(),
                         [](const bio::ResidueAtoms& atoms) { return atoms.positions[bio::kCA]; });
  return trace;
}

}  // namespace pleat::testing
