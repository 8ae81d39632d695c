#pragma once

#include "bio/assembly.h"
#include "metrics/ligand_score.h"
#include "metrics/residue_match.h"
#include "metrics/tally.h"

/// Scores over molecules of every kind. They need no dictionary, and may run on many threads. Where
/// they need polymers to correspond, it is an InputError if both sides have some and none do.
namespace pleat::metrics {

/// The pocket-aligned RMSD of each of the native's ligands (Abramson et al. 2024, Methods), at its
/// least over the copies of the pocket's chain and the ligand's symmetries. Each of the model's
/// ligands stands for at most one of the native's; the nearest are paired first.
std::vector<LigandScore> score_ligands(const bio::Assembly& model, const bio::Assembly& native,
                                       Match match = Match::kSequence);

/// lDDT over every heavy atom of the native, under one assignment of chains. Each atom of a ligand
/// counts as a residue, so the distances within a ligand are checked too.
Tally lddt_all_atom(const bio::Assembly& model, const bio::Assembly& native,
                    Match match = Match::kSequence);

}  // namespace pleat::metrics
