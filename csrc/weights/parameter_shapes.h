#pragma once

#include "model/alphafold.h"
#include "weights/named_tensors.h"

/// A config that comes from a file may ask for any amount of memory, so the file's tensors are
/// compared with these shapes before the model is made.
namespace pleat {

/// It is an InputError, which starts with `origin`, if a width or a depth is beyond the limits.
void require_within_limits(ModelConfig config, const Path& origin);

/// The model's parameters on the meta device, where they have a shape and no data.
NamedTensors parameter_shapes(const ModelConfig& config, const Path& origin);

/// The file must hold floating-point tensors of just these names and shapes. An InputError names
/// the first that is missing, misshapen or surplus.
void require_shapes(const TensorFile& file, const NamedTensors& expected);

}  // namespace pleat
