#pragma once

#include "weights/named_tensors.h"

/// The files of PyTorch's torch.save: an archive with a pickle, and a member for each storage.
namespace pleat {

/// The tensors in the file's nested dictionaries and objects, named by the keys that lead to them:
/// "ema/params/weight". Numbers there become metadata in the same way. Lists are passed over, and
/// with them an optimiser's state. Tensors may share memory, and need not be contiguous. Those
/// that are not dense, or are of a rare type, come back empty.
TensorFile read_torch_file(const Path& path);

/// A state dict, which torch.load accepts with weights_only=True.
void write_torch_file(const TensorFile& file);

}  // namespace pleat
