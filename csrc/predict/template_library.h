#pragma once

#include "data/example.h"
#include "data/template_index.h"

namespace pleat {

struct TemplateSources {
  /// A folder of <name>.json, .hhr or .sto and their structures, or one such file beside them.
  Path hits;
  bio::TemplateFilter filter;           ///< For those. Its count is the most that a model reads.
  std::vector<std::string> structures;  ///< The user's own: FILE or FILE:CHAIN

  bool empty() const { return hits.empty() && structures.empty(); }
};

/// Finds the templates of targets' chains.
class TemplateLibrary {
 public:
  /// What the files of one chain may be named after.
  struct ChainNames {
    std::vector<std::string> names;
    std::vector<Path> alignments;  ///< Which lend their names, and are no hits
  };

  explicit TemplateLibrary(TemplateSources sources);

  const TemplateSources& sources() const { return sources_; }

  /// Gives each chain the user's structures that are like it, and then its hits. A later copy of a
  /// chain with no hits of its own gets those of the first. Returns lines for the log.
  std::vector<std::string> add_to(Example& example, std::span<const ChainNames> chains);

  /// It is an InputError if one of the user's structures has been like no chain so far.
  void require_all_used() const;

 private:
  struct OwnStructure {
    Path file;
    std::string chain;
    bio::Structure structure;
    bool is_used = false;
    std::string objection;  ///< The last
  };

  /// From the chain's own file, or else from its target's. Nothing if there is neither.
  std::optional<bio::TemplateSet> read_hits(const Example& example, const std::string& id,
                                            const std::string& sequence,
                                            const ChainNames& chain) const;
  void prepend_own(bio::TemplateSet& set, const std::string& label, const std::string& sequence);

  TemplateSources sources_;
  Path folder_;  ///< Of the hits and their structures
  TemplateIndex index_;
  std::optional<Path> only_file_;
  std::vector<OwnStructure> own_;
};

}  // namespace pleat
