#include "metrics/assembly_score.h"

#include <queue>
#include <utility>

#include "metrics/chain_assignment.h"
#include "metrics/kernels.h"
#include "metrics/lddt.h"
#include "metrics/ligand_shape.h"

namespace pleat::metrics {
namespace {

constexpr float kPocketRadius = 10;  ///< Å
constexpr int kFewestPocketAtoms = 3;

/// A nucleic acid in a protein's guise, so that chains of both kinds are matched and assigned
/// together. Its bases are four rare amino acids, which relates it to no real protein.
bio::Molecule as_protein(bio::Molecule polymer) {
  constexpr std::string_view kBases = "ACGTU";
  constexpr std::string_view kStandIns = "HCMWWX";
  constexpr std::array<std::array<const char*, 2>, 7> kAtoms{{{"P", "N"},
                                                              {"C1'", "CA"},
                                                              {"C3'", "C"},
                                                              {"OP1", "O"},
                                                              {"C2", "CB"},
                                                              {"C5", "CG"},
                                                              {"OP2", "OG"}}};
  if (std::exchange(polymer.kind, bio::MoleculeKind::kProtein) == bio::MoleculeKind::kProtein) {
    return polymer;
  }
  for (bio::Monomer& residue : polymer.residues) {
    residue.letter = kStandIns[std::min(kBases.find(residue.letter), kBases.size())];
    std::vector<bio::NamedAtom> atoms;
    for (const auto& [name, stand_in] : kAtoms) {
      if (const bio::NamedAtom* atom = residue.find(name)) {
        atoms.push_back({stand_in, atom->position});
      }
    }
    residue.atoms = std::move(atoms);
  }
  return polymer;
}

/// The model or the native.
struct Side {
  explicit Side(const bio::Assembly& assembly) {
    bio::Assembly disguised;
    for (const bio::Molecule& molecule : assembly.molecules) {
      if (molecule.is_polymer()) {
        polymers.push_back(&molecule);
        disguised.molecules.push_back(as_protein(molecule));
      } else {
        ligands.push_back(&molecule);
        shapes.emplace_back(molecule);
      }
    }
    structure = bio::to_structure(disguised);
  }

  const bio::Molecule& polymer(const bio::Chain* chain) const {
    return *polymers[chain - structure.chains.data()];
  }

  bio::Structure structure;  ///< A chain for each polymer
  std::vector<const bio::Molecule*> polymers;
  std::vector<const bio::Molecule*> ligands;
  std::vector<LigandShape> shapes;  ///< One for each ligand
};

/// The backbone atoms near a ligand, of the chain that has the most atoms near it.
struct Pocket {
  size_t chain = 0;
  int64_t contacts = 0;
  std::vector<std::pair<size_t, const bio::NamedAtom*>> backbone;  ///< With their residues
};

/// A nucleic acid's atoms all count as its backbone.
Pocket find_pocket(const Side& native, const LigandShape& ligand) {
  const auto is_near = [&](const bio::Vec3& at) {
    return bio::distance(at, ligand.bounds.centre) < ligand.bounds.radius + kPocketRadius &&
           std::ranges::any_of(
               ligand.atoms,
               [&](const bio::NamedAtom& atom) {
                 return bio::distance(at, atom.position) < kPocketRadius;
               });
  };
  Pocket primary;
  for (size_t chain = 0; chain < native.polymers.size(); ++chain) {
    const bio::Molecule& polymer = *native.polymers[chain];
    Pocket pocket{chain};
    for (size_t i = 0; i < polymer.residues.size(); ++i) {
      for (const bio::NamedAtom& atom : polymer.residues[i].atoms) {
        if (!is_near(atom.position)) {
          continue;
        }
        ++pocket.contacts;
        if (polymer.kind != bio::MoleculeKind::kProtein || bio::atom37_slot(atom.name) <= bio::kC) {
          pocket.backbone.emplace_back(i, &atom);
        }
      }
    }
    if (pocket.contacts > primary.contacts) {
      primary = std::move(pocket);
    }
  }
  return primary;
}

/// The name that an atom of a polymer could as well have, or else its own.
std::string_view twin_name(const bio::Molecule& polymer, const bio::Monomer& residue,
                           std::string_view name) {
  if (polymer.kind != bio::MoleculeKind::kProtein) {
    return name == "OP1" ? "OP2" : name == "OP2" ? "OP1" : name;
  }
  const int slot = bio::atom37_slot(name);
  return slot < bio::kAtom37 ? bio::kAtomNames[twin_slot(residue.letter, slot)] : name;
}

/// No RMSD of the two is less: that of any atoms is at least the distance between their centres.
double least_rmsd(const LigandShape& model, const LigandShape& native, const Motion& motion) {
  return bio::distance(motion(model.bounds.centre), native.bounds.centre) - model.bounds.radius;
}

/// The best match of two ligands under any of the `motions`.
AtomMatches::Best best_match(const LigandShape& model, const LigandShape& native,
                             std::span<const Motion> motions) {
  const AtomMatches matches(model, native);
  AtomMatches::Best best;
  for (const Motion& motion : motions) {
    if (!matches.empty() && least_rmsd(model, native, motion) < best.rmsd) {
      best = std::ranges::min(best, matches.best(motion), {}, &AtomMatches::Best::rmsd);
    }
  }
  return best;
}

struct LigandPair {
  bool is_bound = false;
  bool has_pocket = false;
  std::optional<size_t> model;
  AtomMatches::Best match;
};

class AssemblyPair {
 public:
  AssemblyPair(const bio::Assembly& model, const bio::Assembly& native, Match match)
      : model_(model),
        native_(native),
        candidates_(model_.polymers.empty() || native_.polymers.empty()
                        ? Candidates(native_.polymers.size())
                        : candidate_pairs(model_.structure, native_.structure, match)) {}

  std::vector<LigandScore> ligand_scores() const {
    std::vector<LigandScore> scores;
    for (size_t i = 0; const LigandPair& pair : pair_ligands(candidates_, /*needs_pocket=*/true)) {
      const bio::Molecule& ligand = *native_.ligands[i];
      scores.push_back({.native = ligand.id,
                        .components = ligand.components(),
                        .residue = ligand.author_id + " " + ligand.residues[0].number,
                        .is_ion = native_.shapes[i++].atoms.size() == 1,
                        .is_bound = pair.is_bound,
                        .has_pocket = pair.has_pocket});
      if (pair.model) {
        scores.back().model = model_.ligands[*pair.model]->id;
        scores.back().rmsd = pair.match.rmsd;
      }
    }
    return scores;
  }

  Tally lddt() const {
    std::vector<AtomPair> atoms;
    int32_t residue = 0;
    Candidates assigned;
    for (const ChainPair& pair : assign()) {
      assigned.push_back({pair});
      const bio::Molecule& polymer = native_.polymer(pair.native);
      for (size_t i = 0; i < polymer.residues.size(); ++i, ++residue) {
        for (const bio::NamedAtom& atom : polymer.residues[i].atoms) {
          const std::string_view twin = twin_name(polymer, polymer.residues[i], atom.name);
          atoms.push_back(
              {in_model(pair, i, atom.name).value_or(kNowhere), atom.position, residue});
          if (twin != atom.name) {
            atoms.back().twin = in_model(pair, i, twin).value_or(kNowhere);
          }
        }
      }
    }
    for (size_t i = 0; const LigandPair& pair : pair_ligands(assigned, /*needs_pocket=*/false)) {
      for (size_t k = 0; const bio::NamedAtom& atom : native_.shapes[i++].atoms) {
        atoms.push_back(
            {pair.model ? model_.shapes[pair.model.value()].atoms[pair.match.atoms[k++]].position
                        : kNowhere,
             atom.position, residue++});
      }
    }
    return lddt_of_atoms(atoms);
  }

 private:
  std::vector<ChainPair> assign() const {
    if (!model_.polymers.empty() && !native_.polymers.empty()) {
      return assign_chains(model_.structure, native_.structure, candidates_,
                           find_interfaces(native_.structure.chains));
    }
    std::vector<ChainPair> unmatched;
    unmatched.reserve(native_.polymers.size());
    for (const bio::Chain& chain : native_.structure.chains) {
      unmatched.push_back({nullptr, &chain});
    }
    return unmatched;
  }

  /// Where the model has an atom of the native's residue `i`.
  std::optional<bio::Vec3> in_model(const ChainPair& pair, size_t i, std::string_view name) const {
    const int place = pair.place_in_model(i);
    const bio::NamedAtom* atom =
        place == kUnmatched ? nullptr : model_.polymer(pair.model).residues[place].find(name);
    return atom != nullptr ? std::optional(atom->position) : std::nullopt;
  }

  /// One for each of the model's chains that `chains` offer for the pocket.
  std::vector<Motion> superpositions(const Pocket& pocket, const Candidates& chains) const {
    std::vector<Motion> motions;
    if (pocket.backbone.empty()) {
      return motions;
    }
    for (const ChainPair& pair : chains[pocket.chain]) {
      Moments moments;
      for (const auto& [residue, atom] : pocket.backbone) {
        if (const std::optional<bio::Vec3> position = in_model(pair, residue, atom->name)) {
          moments.add(*position, atom->position);
        }
      }
      if (moments.count() >= kFewestPocketAtoms) {
        motions.push_back(moments.superposition());
      }
    }
    return motions;
  }

  /// One for each of the native's ligands. Unless it `needs_pocket`, one that has none is compared
  /// where it lies.
  std::vector<LigandPair> pair_ligands(const Candidates& chains, bool needs_pocket) const {
    constexpr Motion kStill{{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}};
    // Atoms are matched only once an offer's bound is the lowest, which spares most pairs.
    struct Offer {
      double rmsd;
      bool is_exact;  ///< Or else a lower bound
      size_t native;
      size_t model;

      auto operator<=>(const Offer&) const = default;
    };
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    std::vector<LigandPair> pairs(native_.shapes.size());
    std::vector<std::vector<Motion>> motions;
    for (size_t n = 0; n < pairs.size(); ++n) {
      const Pocket pocket = find_pocket(native_, native_.shapes[n]);
      motions.push_back(superpositions(pocket, chains));
      pairs[n].is_bound = std::ssize(pocket.backbone) >= kFewestPocketAtoms;
      pairs[n].has_pocket = !motions[n].empty();
      if (motions[n].empty() && !needs_pocket) {
        motions[n].push_back(kStill);
      }
      for (size_t m = 0; m < model_.shapes.size() && !motions[n].empty(); ++m) {
        double bound = INFINITY;
        for (const Motion& motion : motions[n]) {
          bound = std::min(bound, least_rmsd(model_.shapes[m], native_.shapes[n], motion));
        }
        offers.push({bound, false, n, m});
      }
    }
    std::vector<bool> is_taken(model_.shapes.size());
    while (!offers.empty()) {
      const auto [rmsd, is_exact, n, m] = offers.top();
      offers.pop();
      if (pairs[n].model || is_taken[m]) {
        continue;
      }
      AtomMatches::Best match = best_match(model_.shapes[m], native_.shapes[n], motions[n]);
      if (is_exact) {
        is_taken[m] = true;
        pairs[n].model = m;
        pairs[n].match = std::move(match);
      } else if (std::isfinite(match.rmsd)) {
        offers.push({match.rmsd, true, n, m});
      }
    }
    return pairs;
  }

  Side model_;
  Side native_;
  Candidates candidates_;
};

}  // namespace

std::vector<LigandScore> score_ligands(const bio::Assembly& model, const bio::Assembly& native,
                                       Match match) {
  if (std::ranges::all_of(native.molecules, &bio::Molecule::is_polymer)) {
    return {};
  }
  return AssemblyPair(model, native, match).ligand_scores();
}

LigandSummary summarize_ligands(std::span<const LigandScore> ligands) {
  const bool are_ions = std::ranges::all_of(ligands, &LigandScore::is_ion);
  double sum = 0;
  Tally placed;
  for (const LigandScore& ligand : ligands) {
    if (ligand.is_bound && ligand.is_ion == are_ions) {
      sum += ligand.rmsd.value_or(0);
      placed += {ligand.rmsd ? 1 : 0, 1};
    }
  }
  const auto count = static_cast<double>(placed.passed);
  return {.rmsd = count > 0 ? std::optional(sum / count) : std::nullopt,
          .coverage = placed.share()};
}

Tally lddt_all_atom(const bio::Assembly& model, const bio::Assembly& native, Match match) {
  return AssemblyPair(model, native, match).lddt();
}

}  // namespace pleat::metrics
