#pragma once

#include "weights/named_tensors.h"

/// NumPy's archives of arrays.
namespace pleat {

/// Arrays of text or of Python objects are left out.
TensorFile read_npz(const Path& path);

void write_npz(const TensorFile& file);

}  // namespace pleat
