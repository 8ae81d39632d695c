#pragma once

#include <optional>
#include <vector>

#include "weights/safetensors.h"

/// Where a run keeps its checkpoints.
namespace pleat {

Path checkpoint_path(const Path& run, int64_t step);

/// The checkpoint with the best validation score. It is not among those that are listed.
Path best_checkpoint_path(const Path& run);

/// Oldest first.
std::vector<Path> list_checkpoints(const Path& run);

/// The newest checkpoint that is whole, whichever of its tensors are `wanted`; damaged ones that
/// are newer get a note. Nothing if the run has no checkpoint. It is an InputError if all are
/// damaged, or if a later release wrote the one whose turn it is.
std::optional<TensorFile> read_newest_checkpoint(const Path& run,
                                                 const NameFilter& wanted = nullptr);

}  // namespace pleat
