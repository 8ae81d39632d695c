#include "metrics/dockq.h"

#include <map>

#include "metrics/neighbors.h"

namespace pleat::metrics {
namespace {

constexpr float kContactCutoff = 5;  ///< Å, as are the three below
constexpr float kNeighborCutoff = 10;
constexpr double kInterfaceScale = 1.5;
constexpr double kLigandScale = 8.5;

double scaled(double rmsd, double scale) { return 1 / (1 + (rmsd / scale) * (rmsd / scale)); }

bool are_within(float cutoff, const bio::ResidueAtoms& first, const bio::ResidueAtoms& second) {
  for (const int i : PresentSlots(first)) {
    for (const int j : PresentSlots(second)) {
      if (squared_distance(first.positions[i], second.positions[j]) < cutoff * cutoff) {
        return true;
      }
    }
  }
  return false;
}

void add_backbone(Moments& moments, const ChainPair& pair, size_t residue) {
  const bio::ResidueAtoms& model = pair.counterpart(residue);
  const bio::ResidueAtoms& native = pair.native->residues[residue];
  for (const bio::BackboneAtom atom : {bio::kN, bio::kCA, bio::kC, bio::kO}) {
    if (model.present[atom] && native.present[atom]) {
      moments.add(model.positions[atom], native.positions[atom]);
    }
  }
}

/// Over the neighbouring residues of which the model has both.
double interface_rmsd(const Interface& interface, const ChainPair& receptor,
                      const ChainPair& ligand) {
  Moments moments;
  const auto add_once = [&](const ChainPair& pair, std::vector<bool>& is_added, int residue) {
    if (!is_added[residue]) {
      is_added[residue] = true;
      add_backbone(moments, pair, residue);
    }
  };
  std::vector<bool> of_receptor(receptor.native->residues.size());
  std::vector<bool> of_ligand(ligand.native->residues.size());
  for (const auto& [i, j] : interface.neighbors) {
    if (receptor.counterpart(i).present.any() && ligand.counterpart(j).present.any()) {
      add_once(receptor, of_receptor, i);
      add_once(ligand, of_ligand, j);
    }
  }
  return moments.least_rmsd();
}

/// The residues that have atoms, in chain order.
struct ResolvedResidues {
  struct Place {
    int chain;
    int residue;
  };
  std::vector<Place> places;
  std::vector<Sphere> bounds;
  std::vector<int> per_chain;

  explicit ResolvedResidues(std::span<const bio::Chain> chains) : per_chain(chains.size()) {
    std::vector<bio::Vec3> points;
    for (int c = 0; c < std::ssize(chains); ++c) {
      for (int i = 0; i < std::ssize(chains[c].residues); ++i, points.clear()) {
        for (const int slot : PresentSlots(chains[c].residues[i])) {
          points.push_back(chains[c].residues[i].positions[slot]);
        }
        if (!points.empty()) {
          places.push_back({c, i});
          bounds.push_back(bounding_sphere(points));
          ++per_chain[c];
        }
      }
    }
  }
};

}  // namespace

std::vector<Interface> find_interfaces(std::span<const bio::Chain> native) {
  const ResolvedResidues resolved(native);
  std::map<std::pair<int, int>, Interface> by_chains;
  for_each_near_pair(resolved.bounds, kNeighborCutoff, [&](int earlier, int later) {
    auto ligand = resolved.places[earlier];
    auto receptor = resolved.places[later];
    const std::pair chains{ligand.chain, receptor.chain};
    if (resolved.per_chain[ligand.chain] > resolved.per_chain[receptor.chain]) {
      std::swap(receptor, ligand);
    }
    const bio::ResidueAtoms& first = native[receptor.chain].residues[receptor.residue];
    const bio::ResidueAtoms& second = native[ligand.chain].residues[ligand.residue];
    if (receptor.chain != ligand.chain && are_within(kNeighborCutoff, first, second)) {
      Interface& interface =
          by_chains.try_emplace(chains, Interface{receptor.chain, ligand.chain}).first->second;
      interface.neighbors.emplace_back(receptor.residue, ligand.residue);
      if (are_within(kContactCutoff, first, second)) {
        interface.contacts.emplace_back(receptor.residue, ligand.residue);
      }
    }
  });
  std::vector<Interface> interfaces;
  for (auto& [chains, interface] : by_chains) {
    if (!interface.contacts.empty()) {
      interfaces.push_back(std::move(interface));
    }
  }
  return interfaces;
}

Subunit::Subunit(ChainPair chains) : pair(std::move(chains)) {
  for (size_t i = 0; i < pair.native->residues.size(); ++i) {
    add_backbone(backbone, pair, i);
  }
}

double scaled_chain_rmsd(double rmsd) { return scaled(rmsd, kLigandScale); }

double DockQ::score() const {
  return (fnat + scaled(interface_rmsd, kInterfaceScale) + scaled_chain_rmsd(ligand_rmsd)) / 3;
}

DockQ dockq(const Interface& interface, const Subunit& receptor, const Subunit& ligand) {
  const auto kept = std::ranges::count_if(interface.contacts, [&](const auto& contact) {
    return are_within(kContactCutoff, receptor.pair.counterpart(contact.first),
                      ligand.pair.counterpart(contact.second));
  });
  return {.fnat = static_cast<double>(kept) / static_cast<double>(interface.contacts.size()),
          .interface_rmsd = interface_rmsd(interface, receptor.pair, ligand.pair),
          .ligand_rmsd = ligand.backbone.rmsd(receptor.backbone.superposition())};
}

}  // namespace pleat::metrics
