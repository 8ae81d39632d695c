#pragma once

#include <map>

#include "bio/assembly.h"
#include "eval/contact_map.h"
#include "eval/statistics.h"

namespace pleat {

/// The names of all scores, in the order of the reports' columns.
const std::vector<std::string>& score_names();

/// All that the reports need of one target.
struct TargetResult {
  std::string name;
  std::string error;           ///< Why it was not scored. If there is one, the rest is empty.
  uint64_t input_digest = 0;   ///< Of all that it was computed from, but for the job's settings
  uint64_t native_digest = 0;  ///< Of the true positions
  int64_t length = 0;          ///< The native's, unresolved residues included
  int64_t msa_rows = 0;        ///< 0 if unknown
  /// A score that has no meaning for the target is left out.
  std::map<std::string, double, std::less<>> scores;
  /// For each residue that has both, its pLDDT and its lDDT-Cα, from 0 to 100.
  std::vector<Forecast> residues;
  ContactMap contacts;

  bool failed() const { return !error.empty(); }
  std::optional<double> score(std::string_view score_name) const;
};

/// A prediction from any source.
struct Submission {
  bio::Structure structure;  ///< With pLDDT as its B-factors, or none
  std::optional<double> ptm;
  /// [residue, residue], or empty. Only for one chain that has the native's sequence.
  std::span<const float> contact_probabilities;
  bio::Assembly assembly;           ///< Empty unless it is to be scored atom by atom
  std::optional<double> chirality;  ///< The share of its stereocentres that are right
};

/// Leaves the name, the input's digest and the alignment's depth to the caller.
TargetResult assess(const Submission& submission, const bio::Structure& native,
                    metrics::Match match);

/// The same, and the scores of all molecules if both sides have an assembly. They then need no
/// protein.
TargetResult assess_entry(const Submission& submission, const bio::Entry& native,
                          metrics::Match match);

}  // namespace pleat
