#pragma once

#include <variant>

#include "data/batch.h"
#include "data/example.h"
#include "weights/named_tensors.h"

namespace pleat {

/// The batch in a file of AlphaFold's processed features. The monomer's arrays have a leading axis
/// with a slice for each pass, and give labels if there is `all_atom_positions`. The multimer's
/// have none, but for `sampled/*`, the recorded draws from the MSA, which the file must have.
Batch from_alphafold_features(const TensorFile& file);

/// The same, or the example that a multimer's file describes if it has no recorded draws.
std::variant<Example, Batch> input_from_alphafold_features(const TensorFile& file);

/// The chains of the residues that are no padding, with the ids A, B and so on.
std::vector<ChainSpan> chains_of(const Residues& residues);

}  // namespace pleat
