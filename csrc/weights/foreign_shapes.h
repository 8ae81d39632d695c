#pragma once

#include <functional>

#include "weights/foreign_names.h"
#include "weights/named_tensors.h"

namespace pleat {

/// A parameter as another program's file has it.
struct ForeignParameter {
  std::string name;              ///< In the file
  Tensor tensor;                 ///< In Pleat's layout
  std::optional<int64_t> heads;  ///< If the file's layout shows them
};

/// Finds a parameter, which has that many dimensions in Pleat, or throws an InputError.
using FindParameter = std::function<ForeignParameter(const ForeignName&, int64_t dimensions)>;

/// AlphaFold's model_1_multimer_v3 or model_1_ptm, which gives what shapes cannot reveal.
ModelConfig official_model(bool multimer);

/// `outline`, which has the file's optional parts and its numbers of blocks, with the widths that
/// the file's shapes reveal.
ModelConfig infer_widths(const TensorFile& file, const FindParameter& find, ModelConfig outline,
                         Projections projections);

}  // namespace pleat
