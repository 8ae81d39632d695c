#pragma once

#include <functional>

#include "data/layout.h"

namespace pleat {

/// What the index knows of a chain, all from its structure file.
struct ChainSummary {
  std::string chain;  ///< The author's id
  std::string entity;
  uint64_t sequence = 0;  ///< A hash
  int32_t length = 0;
  int32_t resolved = 0;   ///< Residues with an alpha carbon
  int32_t commonest = 0;  ///< Residues of the commonest type
  float highest_b_factor = 0;
  float resolution = 0;
  std::string release_date;
  std::vector<std::string> components;  ///< Those that are not standard amino acids
};

/// A chain of a data folder or, with a fault in `files`, a chain or an id that cannot be read.
struct Finding {
  ChainFiles files;
  std::optional<size_t> structure;  ///< Its number in the layout, if there is such a file
  ChainSummary summary;
  std::string_view objection;  ///< Why it is not wanted, if it is not
};

struct SurveyOptions {
  /// Why a chain is not wanted, if it is not. Its alignments and templates are then left unread.
  std::function<std::string_view(const Finding&)> objection;
  /// Whether to read unchanged files again if they failed before, as they may on a faulty disk.
  bool retry_faults = false;
};

/// Visits the chains that `list` names, in its order and once each. Files that are new or changed
/// are parsed on all threads, into the cache and the folder's index. Others are not opened.
///
/// The name of a whole entry stands for each chain that has an alignment, and for the first chain
/// of each sequence that has none.
void survey(const Layout& layout, const IdList& list, const SurveyOptions& options,
            const std::function<void(const Finding&)>& visit);

}  // namespace pleat
