#pragma once

#include "data/batch.h"
#include "weights/named_tensors.h"

namespace pleat {

/// The batch in a file of AlphaFold's processed features, whose arrays have a leading axis with a
/// slice for each pass. It has labels if the file has `all_atom_positions`.
Batch from_alphafold_features(const TensorFile& file);

}  // namespace pleat
