#pragma once

#include "weights/foreign_names.h"
#include "weights/named_tensors.h"

/// DeepMind's layout of the parameters: keys are `scope//name`, linear weights are [in, out] with
/// the heads as a dimension, and the blocks of a stack share one array.
namespace pleat {

Projections alphafold_projections(const TensorFile& file);

/// `parameters` are named as in a model made from `config`.
NamedTensors to_alphafold(const NamedTensors& parameters, const ModelConfig& config);

/// The reverse. A missing, surplus or misshapen array is an InputError that names it.
NamedTensors from_alphafold(const TensorFile& file, const ModelConfig& config);

/// The architecture that the arrays' shapes reveal; the rest is as in the official models.
ModelConfig infer_alphafold_config(const TensorFile& file);

}  // namespace pleat
