#include "relax/molecule.h"

#include <set>

#include "relax/gaps.h"
#include "relax/hydrogens.h"

namespace pleat::relax {
namespace {

/// These three are the limits in OpenMM's Topology and Modeller, on which AlphaFold relies.
constexpr double kLongestDisulfide = 3;       ///< Å
constexpr double kLongestHydrogenBond = 3.5;  ///< Å, from donor to acceptor
constexpr double kMostHydrogenBondBend = 50;  ///< Degrees, at the hydrogen

class MoleculeBuilder {
 public:
  explicit MoleculeBuilder(const bio::Structure& structure) : chains_(structure.chains) {
    for (size_t chain = 0; chain < chains_.size(); ++chain) {
      for (size_t residue = 0; residue < chains_[chain].residues.size(); ++residue) {
        if (chains_[chain].residues[residue].present.any()) {
          sites_.push_back({chain, residue});
        }
      }
    }
    find_disulfides();
  }

  Molecule build() && {
    for (size_t i = 0; i < sites_.size(); ++i) {
      // Amber has no residue with two charged ends, so a lone one gets the carboxylate only.
      const bool is_first = i == 0 || sites_[i - 1].chain != sites_[i].chain;
      const bool is_last = i + 1 == sites_.size() || sites_[i + 1].chain != sites_[i].chain;
      const std::string end = is_last ? "C" : is_first ? "N" : "";
      add_residue(sites_[i], amber99sb().residues.at(end + variant(sites_[i])));
    }
    for (const Site site : sites_) {
      if (is_bonded_to_next(chains_[site.chain], site.residue)) {
        add_bond({site, "C"}, {{site.chain, site.residue + 1}, "N"});
      }
    }
    for (const auto& [site, partner] : disulfides_) {
      if (site < partner) {
        add_bond({site, "SG"}, {partner, "SG"});
      }
    }
    for (Atom& atom : molecule_) {
      std::ranges::sort(atom.bonded);
    }
    return std::move(molecule_);
  }

 private:
  using Label = std::pair<Site, std::string>;

  const bio::ResidueAtoms& atoms(Site site) const {
    return chains_[site.chain].residues[site.residue];
  }
  const bio::Residue& type(Site site) const {
    return bio::residue(bio::aligned_token(chains_[site.chain].sequence[site.residue]));
  }
  Point position(Site site, std::string_view name) const {
    return bio::to_point(atoms(site).positions.at(bio::atom37_slot(name)));
  }

  /// The closest pairs go first, and a sulfur has one partner at most.
  void find_disulfides() {
    std::vector<Site> cysteines;
    std::ranges::copy_if(sites_, std::back_inserter(cysteines),
                         [&](Site site) { return type(site).name == "CYS"; });
    std::set<std::tuple<double, Site, Site>> pairs;
    for (const Site first : cysteines) {
      for (const Site second : cysteines) {
        const double length = position(first, "SG").dist(position(second, "SG"));
        if (first < second && length < kLongestDisulfide) {
          pairs.emplace(length, first, second);
        }
      }
    }
    for (const auto& [length, first, second] : pairs) {
      if (!disulfides_.contains(first) && !disulfides_.contains(second)) {
        disulfides_[first] = second;
        disulfides_[second] = first;
      }
    }
  }

  /// Whether a hydrogen on a histidine's `nitrogen`, between CE1 and `carbon`, would find an
  /// acceptor in another residue.
  bool would_donate(Site site, std::string_view nitrogen, std::string_view carbon) const {
    const Point donor = position(site, nitrogen);
    const Point bond = (2 * donor - position(site, "CE1") - position(site, carbon)).normalized();
    return std::ranges::any_of(sites_, [&](Site other) {
      return other != site && std::ranges::any_of(type(other).atoms, [&](const bio::Atom& atom) {
               const Point to_atom = bio::to_point(atoms(other).positions[atom.atom37]) - donor;
               return (atom.name[0] == 'N' || atom.name[0] == 'O') &&
                      to_atom.length() < kLongestHydrogenBond &&
                      gemmi::deg(bond.angle(to_atom - bond)) < kMostHydrogenBondBend;
             });
    });
  }

  std::string variant(Site site) const {
    if (type(site).name == "HIS") {
      return would_donate(site, "NE2", "CD2") && !would_donate(site, "ND1", "CG") ? "HIE" : "HID";
    }
    return disulfides_.contains(site) ? "CYX" : type(site).name;
  }

  void add_residue(Site site, const ResidueTemplate& pattern) {
    // OXT and hydrogens have no atom14 slot, and atom14 has O before CB.
    auto ordered = pattern.atoms;
    std::ranges::stable_sort(ordered, {}, [&](const auto& atom) {
      return std::pair(atom.second->element == 'H', type(site).atom14_slot(atom.first));
    });
    for (const auto& [name, atom_type] : ordered) {
      indices_[{site, name}] = static_cast<int>(molecule_.size());
      Atom& atom = molecule_.emplace_back(Atom{name, atom_type, site});
      if (!atom.is_hydrogen()) {
        atom.position = position(site, name);
      }
    }
    for (const auto& [first, second] : pattern.bonds) {
      add_bond({site, first}, {site, second});
    }
  }

  void add_bond(const Label& first, const Label& second) {
    molecule_[indices_.at(first)].bonded.push_back(indices_.at(second));
    molecule_[indices_.at(second)].bonded.push_back(indices_.at(first));
  }

  const std::vector<bio::Chain>& chains_;
  std::vector<Site> sites_;          ///< The residues that have atoms
  std::map<Site, Site> disulfides_;  ///< In both directions
  std::map<Label, int> indices_;
  Molecule molecule_;
};

}  // namespace

Molecule build_molecule(const bio::Structure& structure) {
  Molecule molecule = MoleculeBuilder(structure).build();
  place_hydrogens(molecule);
  return molecule;
}

}  // namespace pleat::relax
