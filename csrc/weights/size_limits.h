#pragma once

#include <cstdint>

#include "base/files.h"

/// What a file of tensors may ask of its reader. A training checkpoint of the full model is 1.5 GB,
/// and its index of tensors 3 MiB.
namespace pleat {

/// The size of a file of tensors. It is an InputError if it is missing, empty or too large.
uint64_t tensor_file_size(const Path& path);

/// It is an InputError if `size` bytes are too many for a safetensors header or a pickle.
void require_small_index(const Path& path, uint64_t size);

/// The most that the members of an archive of `size` bytes may hold in all.
uint64_t largest_inflated_size(uint64_t size);

}  // namespace pleat
