#pragma once

#include <torch/types.h>

namespace pleat {

using torch::Tensor;

}  // namespace pleat
