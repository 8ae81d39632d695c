#include "model/atom_windows.h"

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

Tensor AtomWindows::queries(const Tensor& values, int64_t dim) const {
  const int64_t windows = key_atoms_.size(0);
  std::vector<int64_t> padding = values.sizes().vec();
  int64_t& missing = padding[c10::maybe_wrap_dim(dim, values.dim())];
  missing = windows * queries_ - atoms_;
  const Tensor padded =
      missing == 0 ? values : torch::cat({values, values.new_zeros(padding)}, dim);
  return padded.unflatten(dim, {windows, queries_});
}

Tensor AtomWindows::keys(const Tensor& values, int64_t dim) const {
  return values.index_select(dim, key_atoms_.flatten()).unflatten(dim, key_atoms_.sizes());
}

Tensor AtomWindows::atoms(const Tensor& values, int64_t dim) const {
  const Tensor padded = dim < 0 ? values.flatten(dim - 1, dim) : values.flatten(dim, dim + 1);
  return padded.size(dim) == atoms_ ? padded : padded.narrow(dim, 0, atoms_);
}

}  // namespace pleat
