#pragma once

#include <optional>

#include "bio/assembly.h"
#include "metrics/residue_match.h"
#include "metrics/tally.h"

/// Scores over molecules of every kind. They need no dictionary, and may run on many threads. Where
/// they need polymers to correspond, it is an InputError if both sides have some and none do.
namespace pleat::metrics {

/// How well a model places one of the native's ligands.
struct LigandScore {
  std::string native;       ///< Its id in the assembly
  std::string components;   ///< "NAG-NAG"
  std::string residue;      ///< The author's chain and number of its first residue: "A 301"
  bool is_ion = false;      ///< Whether it is one atom
  bool is_bound = false;    ///< Whether it has three backbone atoms near it, as an RMSD needs
  bool has_pocket = false;  ///< Whether the model has three of those
  std::optional<std::string> model;  ///< The id of the model's ligand that stands for it
  std::optional<double> rmsd;        ///< Å; absent if `model` is
};

/// The pocket-aligned RMSD of each of the native's ligands (Abramson et al. 2024, Methods), at its
/// least over the copies of the pocket's chain and the ligand's symmetries. Each of the model's
/// ligands stands for at most one of the native's; the nearest are paired first.
std::vector<LigandScore> score_ligands(const bio::Assembly& model, const bio::Assembly& native,
                                       Match match = Match::kSequence);

/// Over the native's bound ligands. Ions count only where it has nothing else.
struct LigandSummary {
  std::optional<double> rmsd;      ///< Å: the mean over those that have one
  std::optional<double> coverage;  ///< Their share, since leaving a hard one out lowers that mean
};

LigandSummary summarize_ligands(std::span<const LigandScore> ligands);

/// lDDT over every heavy atom of the native, under one assignment of chains. Each atom of a ligand
/// counts as a residue, so the distances within a ligand are checked too.
Tally lddt_all_atom(const bio::Assembly& model, const bio::Assembly& native,
                    Match match = Match::kSequence);

}  // namespace pleat::metrics
