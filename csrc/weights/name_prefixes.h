#pragma once

#include "weights/named_tensors.h"

namespace pleat {

/// Whether the name of any tensor starts with `prefix`.
inline bool has_prefix(const TensorFile& file, std::string_view prefix) {
  const auto next = file.tensors.lower_bound(prefix);
  return next != file.tensors.end() && next->first.starts_with(prefix);
}

/// The file with just the tensors whose names start with `prefix`, which they lose.
inline TensorFile under_prefix(const TensorFile& file, std::string_view prefix) {
  TensorFile part{.path = file.path, .metadata = file.metadata};
  for (const auto& [name, tensor] : file.tensors) {
    if (name.starts_with(prefix)) {
      part.tensors[name.substr(prefix.size())] = tensor;
    }
  }
  return part;
}

}  // namespace pleat
