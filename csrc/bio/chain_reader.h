#pragma once

#include <set>

#include "bio/coordinate_file.h"
#include "bio/sites.h"

/// Finding the chains of a coordinate file, and laying their residues on their sequences.
namespace pleat::bio {

struct FileChain {
  Chain chain;  ///< That of a nucleic acid has no atoms, as atom37 has no slots for them
  std::vector<const gemmi::Residue*> sources;  ///< For each letter; null where it is unresolved
  std::string author_id;
};

/// The chains of one backbone under the author's ids, which may be blank or repeat.
std::vector<FileChain> read_chains(const CoordinateFile& file, const Path& path, Backbone backbone);

Structure make_structure(const CoordinateFile& file, std::vector<FileChain> proteins);

/// Gives a chain whose id is blank or taken the first that is free: A to Z, then numbers.
template <typename Named>
void name_apart(std::vector<Named>& chains) {
  std::set<std::string> taken{""};
  std::vector<Named*> unnamed;
  for (Named& chain : chains) {
    if (!taken.insert(chain.id).second) {
      unnamed.push_back(&chain);
    }
  }
  for (int next = 0; Named* chain : unnamed) {
    for (; taken.contains(chain->id); ++next) {
      chain->id = next < 26 ? std::string(1, static_cast<char>('A' + next)) : std::to_string(next);
    }
  }
}

}  // namespace pleat::bio
