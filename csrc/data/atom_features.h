#pragma once

#include <optional>
#include <span>

#include "base/random.h"
#include "bio/tokens.h"
#include "runtime/tensor.h"

namespace pleat {

inline constexpr int64_t kElements = 128;
inline constexpr int64_t kAtomNameLength = 4;
inline constexpr int64_t kAtomNameCharacters = 64;

/// The reference conformers of a chain's tokens (Abramson et al. 2024, Supplementary Table 5).
/// Atoms are in the order of their tokens. Padding follows them.
struct AtomFeatures {
  Tensor position;  ///< [atom, 3], Å
  Tensor element;   ///< [atom], int64: the atomic number
  Tensor charge;    ///< [atom]
  Tensor name;      ///< [atom, 4], int64: ASCII codes less 32, padded with spaces
  Tensor mask;      ///< [atom]: 0 for padding
  Tensor space;     ///< [atom], int64: positions compare only between atoms of one reference space
  Tensor token;     ///< [atom], int64

  int64_t count() const { return mask.size(0); }
};

/// The atoms of each reference space are consecutive. Conformers are centred. With a `seed`, each
/// is then turned and moved at random (Algorithm 19). Padding fills up to `padded_count` atoms.
AtomFeatures make_atom_features(std::span<const bio::ModelAtom> atoms,
                                std::optional<Seed> seed = {}, int64_t padded_count = 0);

/// With a token and a reference space for each of `residues`, which are component codes, and
/// without their leaving atoms.
AtomFeatures make_atom_features(std::span<const std::string> residues,
                                const bio::Components& components, std::optional<Seed> seed = {},
                                int64_t padded_count = 0);

}  // namespace pleat
