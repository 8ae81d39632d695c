#pragma once

#include <functional>
#include <vector>

#include "runtime/context.h"

namespace pleat {

using Tensors = std::vector<Tensor>;
using Block = std::function<Tensors(const Tensors&)>;

/// Runs `block`. Once the context's activation budget is spent only `inputs` are kept, and the
/// backward pass runs the block again. So it must capture by value, and every tensor that needs a
/// gradient must be among its inputs or be a parameter.
Tensors recomputable(const Context& context, const Tensors& inputs, const Block& block);

}  // namespace pleat
