#include "weights/named_tensors.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace pleat {

const Tensor& TensorFile::at(std::string_view name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) {
    fail("{}: the tensor {} is missing", path, name);
  }
  return found->second;
}

const Tensor& TensorFile::at(std::string_view name, torch::IntArrayRef shape) const {
  const Tensor& tensor = at(name);
  const auto fits = [](int64_t size, int64_t wanted) { return size == wanted || wanted == -1; };
  if (!std::ranges::equal(tensor.sizes(), shape, fits)) {
    std::vector<std::string> wanted;
    for (const int64_t size : shape) {
      wanted.push_back(size == -1 ? "any" : std::to_string(size));
    }
    fail("{}: the tensor {} has shape [{}], not [{}]", path, name, fmt::join(tensor.sizes(), ", "),
         fmt::join(wanted, ", "));
  }
  return tensor;
}

std::optional<int64_t> count_bytes(torch::IntArrayRef shape, torch::Dtype dtype) {
  constexpr size_t kMostDimensions = 32;
  if (shape.size() > kMostDimensions) {
    return std::nullopt;
  }
  auto bytes = static_cast<int64_t>(torch::elementSize(dtype));
  for (const int64_t size : shape) {  // Even an empty tensor has strides, which must not overflow.
    if (size < 0 || __builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes)) {
      return std::nullopt;
    }
  }
  return std::ranges::contains(shape, 0) ? 0 : bytes;
}

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes()};
}

}  // namespace pleat
