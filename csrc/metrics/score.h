#pragma once

#include <optional>

#include "metrics/assembly_score.h"
#include "metrics/dockq.h"
#include "metrics/violations.h"

/// Every score of a model against its native. These functions may run on many threads at once.
namespace pleat::metrics {

/// All but `rmsd` run from 0 to 1. A score is absent where it has no meaning, as DockQ for a chain.
struct Scores {
  std::optional<double> lddt_ca;
  std::optional<double> lddt_all_atom;
  std::optional<double> tm_score;
  std::optional<double> rmsd;  ///< Å, over the alpha carbons that both have
  std::optional<double> gdt_ts;
  std::optional<double> gdt_ha;
  std::optional<double> dockq;       ///< The mean over the interfaces that Omissions leaves
  std::optional<double> dockq_full;  ///< Over all the native's, with 0 for those the model lacks
  std::optional<double> chi1_accuracy;
  std::optional<double> chi_accuracy;
  std::optional<double> clash_rate;      ///< The share of the model's residues that clash
  std::optional<double> violation_rate;  ///< The share with a violation of any kind
  std::optional<double> coverage;  ///< The share of the native's alpha carbons that the model has

  static constexpr std::array kColumns{std::pair{"lddt_ca", &Scores::lddt_ca},
                                       std::pair{"lddt_all_atom", &Scores::lddt_all_atom},
                                       std::pair{"tm_score", &Scores::tm_score},
                                       std::pair{"rmsd", &Scores::rmsd},
                                       std::pair{"gdt_ts", &Scores::gdt_ts},
                                       std::pair{"gdt_ha", &Scores::gdt_ha},
                                       std::pair{"dockq", &Scores::dockq},
                                       std::pair{"dockq_full", &Scores::dockq_full},
                                       std::pair{"chi1_accuracy", &Scores::chi1_accuracy},
                                       std::pair{"chi_accuracy", &Scores::chi_accuracy},
                                       std::pair{"clash_rate", &Scores::clash_rate},
                                       std::pair{"violation_rate", &Scores::violation_rate},
                                       std::pair{"coverage", &Scores::coverage}};
};

struct Comparison {
  struct MatchedChain {
    std::string native;                ///< Its id
    std::optional<std::string> model;  ///< Absent if the model has no chain for it
  };
  struct ScoredInterface {
    std::string receptor;  ///< The ids of native chains
    std::string ligand;
    DockQ dockq;
  };

  Scores scores;
  bool is_complex = false;  ///< Whether all of the native was scored, and not its best chain alone
  std::vector<MatchedChain> chains;         ///< One for each of the native's
  std::vector<ScoredInterface> interfaces;  ///< The native's, between chains that the model has
  Violations violations;                    ///< The model's
  /// [the model's chain][residue]. Absent where the native has no alpha carbon to compare with.
  std::vector<std::vector<std::optional<double>>> residue_lddt_ca;

  /// Only score_files sees molecules other than proteins.
  std::vector<LigandScore> ligands;     ///< The native's
  std::optional<double> lddt_assembly;  ///< Over all molecules, if both have such others
};

/// What comes of a native chain that the model has no copy of.
enum class Omissions {
  kForgiven,   ///< Its interfaces are left out, as in the DockQ program
  kPenalized,  ///< They score 0, and even a model of one chain is scored as a complex
};

/// A complex is scored against the whole native, and a model of one chain against the native's
/// chain that it fits best. Structures with nothing in common are an InputError.
Comparison score(const bio::Structure& model, const bio::Structure& native,
                 Match match = Match::kSequence, Omissions omissions = Omissions::kForgiven);

/// Whether it has a nucleic acid or a ligand.
bool has_other_molecules(const bio::Entry& entry);

/// score() for two files, which an error then names. If both have other molecules, the native
/// needs no protein, and `scores` is then empty.
Comparison score_files(const Path& model, const Path& native, Match match = Match::kSequence);

}  // namespace pleat::metrics
