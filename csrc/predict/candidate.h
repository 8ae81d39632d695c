#pragma once

#include "bio/assembly.h"
#include "predict/predictor.h"
#include "report/picture.h"

namespace pleat {

/// A structure's confidence in a few numbers.
struct Scores {
  double mean_plddt;
  std::optional<double> ptm;
  std::optional<double> iptm;
  std::optional<double> chirality;  ///< Of a sample: the share of its stereocentres that are right
  double ranking_confidence;
  int64_t recycles;  ///< That were made
};

/// One of the structures that a job ranks, whatever made it. A token is a residue, or whatever else
/// the model's pairs are of.
struct Candidate {
  bio::Assembly assembly;                   ///< With pLDDT as each atom's B-factor
  std::vector<report::ChainLength> chains;  ///< In tokens
  Tensor plddt;                             ///< [token]
  Tensor pae;                               ///< [aligned token, scored token], Å; may be undefined
  double largest_pae = 0;                   ///< That the model can give
  Scores scores;
  std::vector<int32_t> residue_numbers;  ///< As in SampledMolecules; empty if tokens are residues

  const char* unit() const { return residue_numbers.empty() ? "residue" : "token"; }
};

Candidate to_candidate(const Prediction& prediction);

/// Writes the structure to `model_file`, as .cif or .pdb, and the kConfidenceFiles that the
/// candidate has figures for beside it.
void write_candidate(const Candidate& candidate, const std::string& name, const Path& model_file);

inline constexpr std::array kConfidenceFiles{"confidence.json", "plddt.svg", "pae.json", "pae.svg"};

}  // namespace pleat
