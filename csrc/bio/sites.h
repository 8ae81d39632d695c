#pragma once

#include <optional>

#include "bio/occupant.h"

/// The residues that have coordinates, and where they belong in a chain's sequence.
namespace pleat::bio {

enum class Backbone { kPeptide, kNucleic };

struct Site {
  int number;                ///< The author's
  std::string label;         ///< With the insertion code: "52A"
  std::optional<int> index;  ///< mmCIF's label_seq_id, less one
  /// The most occupied first. There are several where the crystal holds a mixture of sequences.
  std::vector<Occupant> occupants;
  Backbone backbone;

  /// The occupant that agrees with a letter of the sequence, if any. X agrees with all.
  const Occupant* occupant_for(char letter) const;
};

/// Whether the atoms show that `next` follows `previous` with no residue between them.
bool are_bonded(const Site& previous, const Site& next);

/// How many residues seem to be missing between two sites: none if they are bonded, or else what
/// the numbering says, but at least one across a visible break.
int missing_between(const Site& previous, const Site& next);

/// Each site's position in `sequence`, which has at least as many letters. The positions increase.
/// Some disagree with their letters only if that cannot be avoided. Nothing if finding them would
/// take more steps than the limit.
std::optional<std::vector<int>> place_sites(std::span<const Site> sites, std::string_view sequence);

}  // namespace pleat::bio
