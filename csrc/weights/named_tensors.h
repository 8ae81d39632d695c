#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/files.h"
#include "runtime/tensor.h"

namespace pleat {

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

/// The tensors of a file, and the text that Pleat stores beside them.
struct TensorFile {
  Path path;
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;

  /// It is an InputError if the file lacks the tensor.
  const Tensor& at(std::string_view name) const;
  /// The same, and if the tensor has another shape. A size of -1 stands for any.
  const Tensor& at(std::string_view name, torch::IntArrayRef shape) const;
};

/// The size of a contiguous tensor, or nothing if a size is negative or the product overflows.
std::optional<int64_t> count_bytes(torch::IntArrayRef shape, torch::Dtype dtype);

/// The bytes of a contiguous tensor on the CPU.
std::string_view bytes_of(const Tensor& tensor);

}  // namespace pleat
