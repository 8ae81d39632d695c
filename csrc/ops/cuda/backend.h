#pragma once

#include "ops/operations.h"

namespace pleat::ops::cuda {

inline constexpr bool kBuilt = false;
void run();
void supports();

}  // namespace pleat::ops::cuda
