#include "metrics/lddt.h"

#include <numeric>
#include <stdexcept>

#include "metrics/kernels.h"
#include "metrics/neighbors.h"

namespace pleat::metrics {
namespace {

bio::Vec3 position(const bio::ResidueAtoms& atoms, int slot) {
  return atoms.present[slot] ? atoms.positions[slot] : kNowhere;
}

/// The native's atoms in tiles of near ones, so that most pairs of tiles need not be looked at.
///
/// An atom's label is its residue's index, raised by the number of residues if it has a twin. Each
/// atom is checked against lower labels: that meets each pair once, and the atoms without twins
/// are those below one bound.
class AllAtoms {
 public:
  explicit AllAtoms(std::span<const AtomPair> pairs)
      : residue_count_(pairs.empty() ? 0 : pairs.back().residue + 1) {
    atoms_.reserve(pairs.size());
    for (const AtomPair& pair : pairs) {
      atoms_.push_back({.model = pair.model,
                        .renamed = pair.twin.value_or(pair.model),
                        .native = pair.native,
                        .residue = pair.residue,
                        .label = pair.twin ? residue_count_ + pair.residue : pair.residue});
    }
    find_neighbors(fill_tiles());
  }

  void choose_names() {
    std::vector<int64_t> gain(residue_count_);
    for (const Atom& atom : atoms_) {
      if (has_twin(atom)) {
        const Partners without_twins{.below = residue_count_, .except = atom.residue};
        const std::vector<const Tile*>& tiles = neighbors_[atom.tile].tiles;
        gain[atom.residue] +=
            check_distances(atom.renamed, atom.native, without_twins, tiles).passed -
            check_distances(atom.model, atom.native, without_twins, tiles).passed;
      }
    }
    for (Atom& atom : atoms_) {
      if (gain[atom.residue] > 0) {
        atom.model = atom.renamed;
        tiles_[atom.tile].place(atom.place, atom.model, atom.native);
      }
    }
  }

  Tally check() const {
    Tally tally;
    for (const Atom& atom : atoms_) {
      const auto& [tiles, not_later] = neighbors_[atom.tile];
      tally +=
          check_distances(atom.model, atom.native, {.below = atom.label, .except = atom.residue},
                          std::span(tiles).first(has_twin(atom) ? tiles.size() : not_later));
    }
    return tally;
  }

 private:
  struct Atom {
    bio::Vec3 model;
    bio::Vec3 renamed;  ///< Where the model has its twin
    bio::Vec3 native;
    int32_t residue;
    int32_t label;
    uint32_t tile;
    uint32_t place;  ///< In the tile
  };

  struct Neighbors {
    std::vector<const Tile*> tiles;  ///< The tile itself and earlier ones, then later ones
    size_t not_later = 0;
  };

  bool has_twin(const Atom& atom) const { return atom.label >= residue_count_; }

  /// Returns the tiles' bounds in the native.
  std::vector<Sphere> fill_tiles() {
    constexpr float kWidestTile = 12;  // Å; a break in the chain starts another tile
    std::vector<Sphere> bounds;
    std::vector<bio::Vec3> members;
    for (auto atom = atoms_.begin(); atom != atoms_.end();) {
      Tile& tile = tiles_.emplace_back();
      const bio::Vec3 first = atom->native;
      for (members.clear(); atom != atoms_.end() && members.size() < kTileSize; ++atom) {
        if (bio::distance(atom->native, first) > kWidestTile) {
          break;
        }
        atom->tile = bounds.size();
        atom->place = members.size();
        tile.place(atom->place, atom->model, atom->native);
        tile.label[atom->place] = atom->label;
        members.push_back(atom->native);
      }
      bounds.push_back(bounding_sphere(members));
    }
    return bounds;
  }

  void find_neighbors(std::span<const Sphere> bounds) {
    for (const Tile& tile : tiles_) {
      neighbors_.push_back({.tiles = {&tile}});
    }
    for_each_near_pair(bounds, kLddtRadius, [&](int i, int j) {
      neighbors_[i].tiles.push_back(&tiles_[j]);
      neighbors_[j].tiles.push_back(&tiles_[i]);
    });
    for (size_t i = 0; i < tiles_.size(); ++i) {
      auto& [tiles, not_later] = neighbors_[i];
      const auto is_not_later = [&](const Tile* tile) { return tile <= &tiles_[i]; };
      not_later = tiles.size() - std::ranges::partition(tiles, is_not_later).size();
    }
  }

  int32_t residue_count_;
  std::vector<Atom> atoms_;
  std::vector<Tile> tiles_;
  std::vector<Neighbors> neighbors_;  ///< Of each tile
};

}  // namespace

int twin_slot(char letter, int slot) {
  struct Twins {
    std::string_view letters;
    int first;
    int second;
  };
  using bio::atom37_slot;
  static constexpr std::array kTwins{Twins{"D", atom37_slot("OD1"), atom37_slot("OD2")},
                                     Twins{"E", atom37_slot("OE1"), atom37_slot("OE2")},
                                     Twins{"FLY", atom37_slot("CD1"), atom37_slot("CD2")},
                                     Twins{"FY", atom37_slot("CE1"), atom37_slot("CE2")},
                                     Twins{"R", atom37_slot("NH1"), atom37_slot("NH2")},
                                     Twins{"V", atom37_slot("CG1"), atom37_slot("CG2")}};
  for (const auto& [letters, first, second] : kTwins) {
    if ((slot == first || slot == second) && letters.contains(letter)) {
      return first + second - slot;
    }
  }
  return slot;
}

std::vector<Tally> residue_lddt_ca(std::span<const ResiduePair> residues) {
  std::vector<bio::Vec3> model;
  std::vector<bio::Vec3> native;
  for (const ResiduePair& residue : residues) {
    model.push_back(position(*residue.model, bio::kCA));
    native.push_back(position(*residue.native, bio::kCA));
  }
  std::vector<Tally> tallies(residues.size());
  CellList(native, kLddtRadius).for_each_pair([&](int i, int j) {
    const float error =
        std::abs(bio::distance(model[i], model[j]) - bio::distance(native[i], native[j]));
    const Tally pair{
        std::ranges::count_if(kLddtThresholds, [&](float limit) { return error < limit; }),
        std::ssize(kLddtThresholds)};
    tallies[i] += pair;
    tallies[j] += pair;
  });
  return tallies;
}

double lddt_ca(const bio::Chain& model, const bio::Chain& native) {
  if (model.residues.size() != native.residues.size()) {
    throw std::invalid_argument("lddt_ca needs chains of one length");
  }
  std::vector<ResiduePair> residues(native.residues.size());
  for (size_t i = 0; i < residues.size(); ++i) {
    residues[i] = {&model.residues[i], &native.residues[i]};
  }
  const std::vector<Tally> tallies = residue_lddt_ca(residues);
  return std::reduce(tallies.begin(), tallies.end()).share().value_or(0);
}

Tally lddt_all_atom(std::span<const ResiduePair> residues) {
  std::vector<AtomPair> pairs;
  for (int32_t i = 0; i < std::ssize(residues); ++i) {
    const ResiduePair& residue = residues[i];
    for (const int slot : PresentSlots(*residue.native)) {
      const int twin = twin_slot(bio::kLetters[residue.native_type], slot);
      pairs.push_back(
          {position(*residue.model, slot), residue.native->positions[slot], i,
           twin == slot ? std::nullopt : std::optional(position(*residue.model, twin))});
    }
  }
  return lddt_of_atoms(pairs);
}

Tally lddt_of_atoms(std::span<const AtomPair> pairs) {
  AllAtoms atoms(pairs);
  atoms.choose_names();
  return atoms.check();
}

}  // namespace pleat::metrics
