#pragma once

#include "data/chain_templates.h"

namespace pleat {

inline constexpr char kChainSeparator = '\t';
/// In place of the chains of an entry that has none. A chain's id may be empty, but is never this.
inline constexpr std::string_view kNoProtein = "\n";

/// The files that one chain, or one whole entry, is read from.
struct ChainFiles {
  std::string id;
  Path structure;
  std::string chain;             ///< The author's id in `structure`
  std::vector<Path> alignments;  ///< Merged in this order
  std::optional<TemplateSource> templates;
  std::string fault;            ///< Why the chain cannot be read, if that is known already
  std::optional<Path> pairing;  ///< An alignment whose rows are paired in place of the chain's own
  /// Whether an alignment's query may be a stretch of the sequence, such as one without its tag.
  bool allows_shorter_query = false;
  /// The chains of a whole entry. Its own `chain` then has their ids with kChainSeparator between,
  /// and its `alignments` are all of theirs.
  std::vector<ChainFiles> members;
  bool has_assembly = false;  ///< Whether an entry is loaded with all its molecules

  /// The members or, if there are none, this.
  std::span<const ChainFiles> chains() const {
    return members.empty() ? std::span(this, 1) : std::span(members);
  }
  /// Whether it has protein, and no alignment for any of it.
  bool is_unaligned() const { return alignments.empty() && chain != kNoProtein; }
  /// All alignments, its members' too.
  std::vector<Path> sources() const;
  /// Takes from `other` the alignments, the pairing and the templates, each if it has none.
  void complete_with(const ChainFiles& other);

  /// The chain, from the cache unless its files have changed. Chains of one sequence share the
  /// cached copy of an alignment.
  Example load() const;
};

/// Parses a file and caches all its protein chains. It has at least one.
bio::Structure parse_structure(const Path& file);
/// The same with its assembly, which has at least one molecule, be it protein or not.
bio::Entry parse_entry(const Path& file);

/// Each of these is from the cache if it is there. The chain has no alignment.
Example load_chain(const Path& file, const std::string& chain);
bio::Structure load_structure(const Path& file);
bio::Assembly load_assembly(const Path& file);

}  // namespace pleat
