#pragma once

#include "runtime/tensor.h"

namespace pleat {

/// Those of a guanosine that keeps OP3.
inline constexpr int64_t kMostAtomsInToken = 24;

/// What a batch holds beside Residues when its "residues" are the tokens of an all-atom model
/// (Abramson et al. 2024, Supplementary Table 5). An atom is a place in the batch's AtomFeatures.
struct TokenFeatures {
  Tensor type;            ///< [token], int64, below bio::kTokenClasses
  Tensor index;           ///< [token], int64: its place before cropping
  Tensor is_nucleotide;   ///< [token]
  Tensor is_ligand;       ///< [token]
  Tensor centre;          ///< [token], int64: an atom, as in bio::ModelToken
  Tensor representative;  ///< [token], int64: likewise
  Tensor frame;           ///< [token, 3], int64: likewise, or else its centre three times
  Tensor has_frame;       ///< [token]
  Tensor bonds;           ///< [bond, 2], int64: atoms, of which one at least is a token
  Tensor slot;            ///< [atom], int64: its place within its token
};

}  // namespace pleat
