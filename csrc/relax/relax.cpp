#include "relax/relax.h"

#include <set>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"
#include "metrics/violations.h"
#include "relax/gaps.h"
#include "relax/heavy_atoms.h"
#include "relax/minimizer.h"

namespace pleat::relax {
namespace {

constexpr int64_t kMostRounds = 3;  ///< AlphaFold's

/// The first few of `labels`, and how many others there are.
std::string some_of(std::span<const std::string> labels) {
  constexpr size_t kShown = 5;
  const std::span shown = labels.first(std::min(labels.size(), kShown));
  return fmt::format(
      "{}{}", fmt::join(shown, ", "),
      labels.size() > kShown ? fmt::format(" and {} more", labels.size() - kShown) : "");
}

/// Without the stray atoms of residues that have no CA, which crystals often show next to a gap.
bio::Structure checked(bio::Structure structure, const Path& origin) {
  if (structure.chains.empty()) {
    fail("{}: no protein chain to relax", origin);
  }
  std::vector<std::string> unknown;
  std::vector<std::string> without_backbone;
  std::vector<std::string> stray;
  std::vector<std::string> modified;
  for (bio::Chain& chain : structure.chains) {
    const std::vector<bio::Token> types = bio::residue_types(chain.sequence);
    for (size_t i = 0; i < types.size(); ++i) {
      auto& present = chain.residues[i].present;
      if (present.none()) {
        continue;
      }
      const std::string label =
          fmt::format("{}/{} {}", chain.id, chain.components[i], chain.numbers[i]);
      if (!present[bio::kCA] && chain.resolved_residues() > 0) {
        stray.push_back(label);
        present.reset();
      } else if (types[i] == bio::kUnknown) {
        unknown.push_back(label);
      } else if (!present[bio::kN] || !present[bio::kCA] || !present[bio::kC]) {
        without_backbone.push_back(label);
      } else if (const std::string& parent = bio::residue(types[i]).name;
                 parent != chain.components[i]) {
        modified.push_back(fmt::format("{} as {}", label, parent));
      }
    }
  }
  if (!unknown.empty()) {
    fail("{}: Amber ff99SB has no parameters for {}; rename or remove such residues", origin,
         some_of(unknown));
  }
  if (!without_backbone.empty()) {
    fail("{}: N, CA or C is missing from {}; complete or remove such residues", origin,
         some_of(without_backbone));
  }
  if (!stray.empty()) {
    note("{}: leaving out {}, for want of a CA", origin, some_of(stray));
  }
  if (!modified.empty()) {
    note("{}: treating {}", origin, some_of(modified));
  }
  return structure;
}

std::set<Site> violating_residues(const bio::Structure& structure) {
  const metrics::Violations violations = metrics::find_violations(structure.chains);
  std::set<Site> sites;
  for (size_t chain = 0; chain < violations.residues.size(); ++chain) {
    for (size_t residue = 0; residue < violations.residues[chain].size(); ++residue) {
      if (violations.residues[chain][residue].any()) {
        sites.insert({chain, residue});
      }
    }
  }
  return sites;
}

/// The position that `structure` gives a heavy atom, if any.
std::optional<Point> find(const bio::Structure& structure, const Atom& atom) {
  const bio::ResidueAtoms& atoms = structure.chains[atom.site.chain].residues[atom.site.residue];
  return !atom.is_hydrogen() && atoms.present[atom.atom37()]
             ? std::optional(bio::to_point(atoms.positions[atom.atom37()]))
             : std::nullopt;
}

/// To the three decimals of a file, so that the figures are those of what is written.
void round_positions(Molecule& molecule) {
  for (Atom& atom : molecule) {
    for (int axis = 0; axis < 3; ++axis) {
      atom.position.at(axis) = std::round(1000 * atom.position.at(axis)) / 1000;
    }
  }
}

/// Replaces the atoms of the result by the molecule's.
void store_atoms(const Molecule& molecule, Relaxation& result) {
  result.atoms.clear();
  for (bio::Chain& chain : result.structure.chains) {
    std::ranges::fill(chain.residues, bio::ResidueAtoms());
    result.atoms.emplace_back(chain.residues.size());
  }
  for (const Atom& atom : molecule) {
    const auto [chain, residue] = atom.site;
    result.atoms[chain][residue].push_back({atom.name, bio::to_floats(atom.position)});
    if (!atom.is_hydrogen()) {
      bio::ResidueAtoms& atoms = result.structure.chains[chain].residues[residue];
      atoms.positions[atom.atom37()] = bio::to_floats(atom.position);
      atoms.present.set(atom.atom37());
    }
  }
}

double rmsd_from(const bio::Structure& given, const Molecule& molecule) {
  double squares = 0;
  double count = 0;
  for (const Atom& atom : molecule) {
    if (const std::optional<Point> start = find(given, atom)) {
      squares += start->dist_sq(atom.position);
      ++count;
    }
  }
  return std::sqrt(squares / count);
}

Relaxation minimize_in_rounds(const bio::Structure& given) {
  Relaxation result{.structure = given, .violations_before = std::ssize(violating_residues(given))};
  complete_heavy_atoms(result.structure);
  Molecule molecule = build_molecule(result.structure);
  Minimizer minimizer(molecule);
  result.platform = minimizer.platform();
  result.energy_before = minimizer.energy(molecule);

  std::set<Site> freed;
  do {
    std::vector<bool> restrained;  // Added atoms are guesses, so nothing holds them.
    for (const Atom& atom : molecule) {
      restrained.push_back(find(given, atom) && !freed.contains(atom.site));
    }
    minimizer.minimize(molecule, restrained);
    round_positions(molecule);
    result.energy_after = minimizer.energy(molecule);
    store_atoms(molecule, result);
    std::set<Site> violating = violating_residues(result.structure);
    result.violations_after = std::ssize(violating);
    freed.merge(violating);
  } while (++result.rounds < kMostRounds && result.violations_after > 0);
  result.rmsd = rmsd_from(given, molecule);
  return result;
}

}  // namespace

Relaxation relax(const bio::Structure& structure, const Path& origin) {
  bio::Structure given = checked(structure, origin);
  for (bio::Chain& chain : given.chains) {
    settle_gaps(chain, origin);
  }
  try {
    return minimize_in_rounds(given);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{}: relaxation failed: {}", origin, error.what()));
  }
}

}  // namespace pleat::relax
