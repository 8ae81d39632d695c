#pragma once

#include <gemmi/model.hpp>

/// The covalent bonds between the residues of a coordinate file's first model.
namespace pleat::bio {

/// Å. AlphaFold 3 drops longer ones too; they join other conformers or copies in the crystal.
inline constexpr float kLongestLink = 2.4F;

struct Connection {
  std::array<size_t, 2> residues;  ///< Counted through all the chains
  std::array<std::string, 2> atoms;
};

/// Those of _struct_conn or LINK records, less metal coordination and bonds to symmetry mates.
std::vector<Connection> declared_connections(const gemmi::Structure& structure);

/// Those that distances show, from the residues that `may_link` marks. Metals have none. Nor have
/// two residues that touch in several places, as they overlap.
std::vector<Connection> apparent_connections(const gemmi::Model& model,
                                             const std::vector<bool>& may_link);

}  // namespace pleat::bio
