#include "weights/foreign_grouping.h"

namespace pleat {
namespace {

Tensor part_of(const Tensor& parameter, const ForeignName& name) {
  if (!name.share) {
    return parameter;
  }
  const auto [coordinates, heads, first, count] = *name.share;
  const Tensor part = parameter.unflatten(0, {coordinates, heads, -1}).narrow(2, first, count);
  return part.transpose(0, 1).flatten(0, 2);
}

}  // namespace

std::vector<ForeignTensor> group_as_in(ForeignName::Place ForeignName::* program,
                                       const NamedTensors& parameters, const ForeignNames& names) {
  std::vector<ForeignTensor> tensors;
  std::map<std::pair<std::string, std::optional<int64_t>>, std::array<Tensor, 2>> fused;
  for (const auto& [our_name, parameter] : parameters) {
    for (const ForeignName& name : names.at(our_name)) {
      const ForeignName::Place& place = name.*program;
      if (!place.half) {
        tensors.push_back({name, part_of(parameter, name)});
        continue;
      }
      std::array<Tensor, 2>& halves = fused[{place.key, name.block}];
      halves.at(*place.half) = parameter;
      if (std::ranges::all_of(halves, &Tensor::defined)) {
        tensors.push_back({name, torch::cat(halves)});
      }
    }
  }
  return tensors;
}

Tensor unfuse(const Tensor& tensor, const ForeignName::Place& place) {
  const int64_t size = tensor.size(0) / 2;
  return place.half ? tensor.narrow(0, *place.half * size, size) : tensor;
}

NamedTensors join_parts(const ForeignNames& names,
                        const std::function<Tensor(const ForeignName&)>& read) {
  NamedTensors parameters;
  for (const auto& [our_name, parts] : names) {
    std::vector<Tensor> shares;
    for (const ForeignName& name : parts) {
      if (const auto& share = name.share) {
        shares.push_back(
            read(name).unflatten(0, {share->heads, share->coordinates, -1}).transpose(0, 1));
      }
    }
    parameters[our_name] = shares.empty() ? read(parts[0]) : torch::cat(shares, 2).flatten(0, 2);
  }
  return parameters;
}

}  // namespace pleat
