#include "model/atom_windows.h"

#include "ops/window_attention.h"

namespace pleat {

AtomWindows::AtomWindows(const AtomWindowConfig& config, const Tensor& mask)
    : atoms_(mask.size(0)), queries_(config.queries) {
  const auto integers = mask.options().dtype(torch::kInt64);
  Tensor first_key = torch::arange(0, atoms_, queries_, integers) - (config.keys - queries_) / 2;
  if (config.ends == "shifted") {
    const Tensor end = (torch::arange(1, atoms_ + 1, integers) * (mask != 0)).amax();
    first_key = first_key.minimum(end - config.keys).clamp_min(0);
  }
  const Tensor places = first_key.unsqueeze(1) + torch::arange(config.keys, integers);
  key_atoms_ = places.clamp(0, atoms_ - 1);
  key_mask_ = keys(mask) * (places == key_atoms_);
}

Tensor AtomWindows::queries(const Tensor& values) const {
  const int64_t windows = key_atoms_.size(0);
  std::vector<int64_t> padding = values.sizes().vec();
  padding[0] = windows * queries_ - atoms_;
  const Tensor padded = padding[0] == 0 ? values : torch::cat({values, values.new_zeros(padding)});
  return padded.unflatten(0, {windows, queries_});
}

Tensor AtomWindows::keys(const Tensor& values) const {
  return values.index_select(0, key_atoms_.flatten()).unflatten(0, key_atoms_.sizes());
}

Tensor AtomWindows::attend(const Tensor& query, const Tensor& key, const Tensor& value,
                           const Tensor& bias, const Context& context) const {
  return ops::run(ops::WindowAttention{query, key, value, bias, key_atoms_, key_mask_},
                  context.kernels);
}

}  // namespace pleat
