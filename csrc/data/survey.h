#pragma once

#include <functional>

#include "data/chain_summary.h"
#include "data/layout.h"

namespace pleat {

/// A chain or an entry of a data folder or, with a fault in `files`, one that cannot be read.
struct Finding {
  ChainFiles files;
  std::optional<size_t> structure;    ///< Its number in the layout, if there is such a file
  ChainSummary summary;               ///< An entry's counts are the sums over its chains
  std::string_view objection;         ///< Why it is not wanted, if it is not
  std::vector<ChainSummary> members;  ///< The polymers of an entry, proteins first
  TemplateTally templates;

  std::span<const ChainSummary> chains() const {
    return members.empty() ? std::span(&summary, 1) : std::span(members);
  }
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
/// Where the layout's unit is the chain, the name of a whole entry stands for each chain that has
/// an alignment, and for the first chain of each sequence that has none. Otherwise it stands for
/// the complex of all chains that have a resolved residue, or for the whole assembly.
void survey(const Layout& layout, const IdList& list, const SurveyOptions& options,
            const std::function<void(const Finding&)>& visit);

}  // namespace pleat
