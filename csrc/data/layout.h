#pragma once

#include "data/chain_files.h"
#include "data/groups.h"
#include "data/id_list.h"

namespace pleat {

/// What one example of a data folder is.
enum class Unit {
  kChain,
  kEntry,     ///< All the protein chains of a structure file, as a complex
  kAssembly,  ///< Those, if it has any, and its nucleic acids and ligands
};

inline Unit unit_for(bool multimer, bool all_atom) {
  if (all_atom) {
    return Unit::kAssembly;
  }
  return multimer ? Unit::kEntry : Unit::kChain;
}

/// For messages.
inline std::string_view plural(Unit unit) { return unit == Unit::kChain ? "chains" : "entries"; }

/// Where the files of a data folder are: in Pleat's layout, or one of OpenProteinSet's. It reads no
/// structure and no alignment.
class Layout {
 public:
  explicit Layout(const Path& root, Unit unit = Unit::kChain, const TemplateRules& rules = {});

  const Path& root() const { return root_; }
  Unit unit() const { return unit_; }
  const FolderIndex& structures() const { return structures_; }

  IdList all() const;
  /// `list` is looked for in the data folder first.
  IdList listed(const Path& list) const;
  bool has(const Path& list) const { return std::filesystem::exists(root_ / list); }

  struct Place {
    size_t structure;   ///< A number in structures()
    std::string chain;  ///< As written; empty if the id names the whole file
  };
  /// What an id of a list names. It is an error if there is no such file.
  Place locate(const IdList& list, size_t index) const;

  std::vector<Path> alignments_of(std::string_view id) const;
  /// For an entry, `chain` is the ids of its chains with kChainSeparator between.
  ChainFiles files_of(std::string id, size_t structure, std::string chain) const;

 private:
  void read_duplicates(const Path& file);
  ChainFiles files_of_chain(std::string id, size_t structure, std::string chain) const;
  /// One of the `chains` of an entry, with the files that are named `id`.
  ChainFiles files_of_member(std::string id, size_t structure, std::string_view chain,
                             std::span<const std::string_view> chains) const;
  /// The number in `alignments_` of a chain's own alignments, or of those that it shares.
  std::optional<size_t> alignment_number(std::string_view id) const;
  std::optional<Path> pairing_of(std::string_view id) const;

  Path root_;
  Unit unit_;
  FolderIndex structures_;
  FolderIndex alignments_;
  TemplateLayout templates_;
  Groups duplicates_;  ///< Chains of one sequence, which share an alignment
  /// At each leader's place in `duplicates_`, the number of that alignment, or -1.
  std::vector<int32_t> shared_alignment_;
};

}  // namespace pleat
