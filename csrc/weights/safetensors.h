#pragma once

#include <functional>

#include "weights/named_tensors.h"

namespace pleat {

/// Reads the tensors whose names are `wanted`, or all.
TensorFile read_safetensors(const Path& path,
                            const std::function<bool(std::string_view)>& wanted = nullptr);

void write_safetensors(const TensorFile& file);

}  // namespace pleat
