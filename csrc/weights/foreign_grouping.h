#pragma once

#include <functional>

#include "weights/foreign_names.h"
#include "weights/named_tensors.h"

/// Another program may hold one of Pleat's parameters as several tensors, or two as one. Every
/// tensor here has its outputs first, as in Pleat.
namespace pleat {

struct ForeignTensor {
  ForeignName name;  ///< If it is fused, that of either half
  Tensor tensor;
};

/// `parameters`, cut up and fused as `program` has them.
std::vector<ForeignTensor> group_as_in(ForeignName::Place ForeignName::* program,
                                       const NamedTensors& parameters, const ForeignNames& names);

/// What belongs to `place` of the tensor that it names: all of it, or a half.
Tensor unfuse(const Tensor& tensor, const ForeignName::Place& place);

/// Pleat's parameters, from the unfused parts that `read` gives.
NamedTensors join_parts(const ForeignNames& names,
                        const std::function<Tensor(const ForeignName&)>& read);

}  // namespace pleat
