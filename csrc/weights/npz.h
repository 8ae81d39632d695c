#pragma once

#include "weights/named_tensors.h"

/// NumPy's archives of arrays. Metadata lives in the archive's comment, which NumPy ignores.
namespace pleat {

/// Arrays of text or of Python objects are left out, unread.
TensorFile read_npz(const Path& path);

void write_npz(const TensorFile& file);

}  // namespace pleat
