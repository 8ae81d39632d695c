#pragma once

#include "weights/foreign_names.h"
#include "weights/weights.h"

/// OpenFold's state dicts, whose tensors are Pleat's under other names. Those of its first version,
/// in which the public weights were released, are read too.
namespace pleat {

/// The model's state dict in a file of torch.save, without the prefix that wrappers give its names.
/// Only a training checkpoint has the raw one.
std::optional<TensorFile> openfold_state_dict(const TensorFile& saved, WeightsSet set);

Projections openfold_projections(const TensorFile& file);

/// `parameters` are named as in a model made from `config`.
NamedTensors to_openfold(const NamedTensors& parameters, const ModelConfig& config);

/// The reverse. A missing, surplus or misshapen tensor is an InputError that names it.
NamedTensors from_openfold(const TensorFile& file, const ModelConfig& config);

/// The architecture that the shapes reveal. The rest is as in the config that a training checkpoint
/// holds, or else as in the official models.
ModelConfig infer_openfold_config(const TensorFile& file);

}  // namespace pleat
