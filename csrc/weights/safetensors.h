#pragma once

#include <functional>

#include "weights/named_tensors.h"

/// Safetensors files. Pleat's have checksums of their header and of each tensor, as two entries of
/// the metadata that only these functions see.
namespace pleat {

using NameFilter = std::function<bool(std::string_view)>;

/// Keeps the tensors whose names are `wanted`, or all. The whole file is checked either way.
TensorFile read_safetensors(const Path& path, const NameFilter& wanted = nullptr);

void write_safetensors(const TensorFile& file);

}  // namespace pleat
