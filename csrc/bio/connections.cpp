#include "bio/connections.h"

#include <map>
#include <set>

#include "bio/atom_graph.h"
#include "bio/occupant.h"
#include "bio/placement.h"

namespace pleat::bio {
namespace {

struct BondingAtom {
  const gemmi::Atom* source;
  size_t residue;
  int element;
  Vec3 position;
};

/// The heavy atoms that are not metals.
std::vector<BondingAtom> bonding_atoms(const gemmi::Model& model) {
  std::vector<BondingAtom> atoms;
  for (size_t index = 0; const gemmi::Chain& part : model.chains) {
    for (const gemmi::Residue& residue : part.residues) {
      for (const gemmi::Atom& atom : residue.atoms) {
        const int element = element_of(atom, residue);
        if (element > 1 && !gemmi::Element(element).is_metal()) {
          atoms.push_back({&atom, index, element, to_floats(atom.pos)});
        }
      }
      ++index;
    }
  }
  return atoms;
}

/// Lists an atom in each of the eight cells that a link from it can reach.
class Grid {
 public:
  void add(const BondingAtom& atom) {
    const auto [x, y, z] = atom.position;
    for (const float dx : {-kLongestLink, kLongestLink}) {
      for (const float dy : {-kLongestLink, kLongestLink}) {
        for (const float dz : {-kLongestLink, kLongestLink}) {
          cells_[cell_of({x + dx, y + dy, z + dz})].push_back(&atom);
        }
      }
    }
  }

  std::span<const BondingAtom* const> near(const Vec3& position) const {
    constexpr size_t kMostAtoms = 500;  // More are a heap of atoms that were never placed.
    const auto cell = cells_.find(cell_of(position));
    if (cell == cells_.end() || cell->second.size() > kMostAtoms) {
      return {};
    }
    return cell->second;
  }

 private:
  static Vec3 cell_of(Vec3 position) {
    for (float& coordinate : position) {
      coordinate = std::floor(coordinate / (2 * kLongestLink));
    }
    return position;
  }

  std::map<Vec3, std::vector<const BondingAtom*>> cells_;
};

}  // namespace

std::vector<Connection> declared_connections(const gemmi::Structure& structure) {
  const auto key = [](const std::string& chain, const gemmi::ResidueId& residue) {
    return std::tuple(chain, residue.seqid, residue.name);
  };
  std::map<std::tuple<std::string, gemmi::SeqId, std::string>, size_t> by_name;
  for (size_t index = 0; const gemmi::Chain& part : structure.models[0].chains) {
    for (const gemmi::Residue& residue : part.residues) {
      by_name.emplace(key(part.name, residue), index++);
    }
  }
  std::vector<Connection> found;
  for (const gemmi::Connection& each : structure.connections) {
    const auto first = by_name.find(key(each.partner1.chain_name, each.partner1.res_id));
    const auto second = by_name.find(key(each.partner2.chain_name, each.partner2.res_id));
    if ((each.type == gemmi::Connection::Covale || each.type == gemmi::Connection::Disulf) &&
        each.asu != gemmi::Asu::Different && first != by_name.end() && second != by_name.end() &&
        first != second) {
      found.push_back(
          {{first->second, second->second}, {each.partner1.atom_name, each.partner2.atom_name}});
    }
  }
  return found;
}

std::vector<Connection> apparent_connections(const gemmi::Model& model,
                                             const std::vector<bool>& may_link) {
  if (!std::ranges::contains(may_link, true)) {
    return {};
  }
  const std::vector<BondingAtom> atoms = bonding_atoms(model);
  Grid grid;
  for (const BondingAtom& atom : atoms) {
    if (may_link[atom.residue]) {
      grid.add(atom);
    }
  }
  std::map<std::array<size_t, 2>, std::set<std::array<std::string, 2>>> contacts;
  for (const BondingAtom& atom : atoms) {
    for (const BondingAtom* other : grid.near(atom.position)) {
      if (other->residue != atom.residue && other->source->same_conformer(*atom.source) &&
          is_bond_length(atom.element, other->element, distance(atom.position, other->position))) {
        const auto [first, second] = std::minmax({&atom, other});
        contacts[{first->residue, second->residue}].insert(
            {first->source->name, second->source->name});
      }
    }
  }
  std::vector<Connection> found;
  for (const auto& [residues, names] : contacts) {
    if (names.size() == 1) {
      found.push_back({residues, *names.begin()});
    }
  }
  return found;
}

}  // namespace pleat::bio
