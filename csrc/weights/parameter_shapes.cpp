#include "weights/parameter_shapes.h"

#include <ATen/EmptyTensor.h>
#include <torch/library.h>

#include "base/error.h"
#include "base/text.h"
#include "weights/weights.h"

namespace pleat {
namespace {

// The C++ front end has no `with torch.device("meta")`. This stands in for it: on a thread that
// includes the dispatch key DeferredInit, which PyTorch reserves for the purpose, the operator that
// all factories allocate with makes meta tensors.
Tensor empty_without_data(c10::SymIntArrayRef shape, std::optional<torch::Dtype> dtype,
                          std::optional<torch::Layout>, std::optional<torch::Device>,
                          std::optional<bool>, std::optional<torch::MemoryFormat>) {
  return at::detail::empty_meta(C10_AS_INTARRAYREF_SLOW(shape), dtype.value_or(torch::kFloat32));
}

TORCH_LIBRARY_IMPL(aten, DeferredInit, library) {
  library.impl("empty.memory_format", empty_without_data);
}

TORCH_LIBRARY_IMPL(_, DeferredInit, library) {
  library.fallback(torch::CppFunction::makeFallthrough());
}

}  // namespace

void require_within_limits(ModelConfig config, const Path& origin) {
  constexpr int64_t kWidest = 65'536;
  constexpr int64_t kDeepest = 512;
  for (const auto& [key, text] : Settings(config).values()) {
    const int64_t limit = key.ends_with("blocks") || key.ends_with("layers") ? kDeepest : kWidest;
    if (parse_number<int64_t>(text) > limit) {
      fail("{}: model.{} is {}, more than the limit of {}", origin, key, text, limit);
    }
  }
}

NamedTensors parameter_shapes(const ModelConfig& config, const Path& origin) {
  require_within_limits(config, origin);
  const c10::impl::IncludeDispatchKeyGuard without_data(c10::DispatchKey::DeferredInit);
  return parameters_of(*AlphaFold(config));
}

void require_shapes(const TensorFile& file, const NamedTensors& expected) {
  for (const auto& [name, tensor] : expected) {
    if (!file.at(name, tensor.sizes()).is_floating_point()) {
      fail("{}: the tensor {} does not hold floating-point numbers", file.path, name);
    }
  }
  for (const auto& [name, tensor] : file.tensors) {
    if (!expected.contains(name)) {
      fail("{}: the tensor {} has no place in this model", file.path, name);
    }
  }
}

}  // namespace pleat
