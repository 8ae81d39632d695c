#pragma once

#include <functional>
#include <valarray>

namespace pleat {

/// Returns a function's value at a point, and writes its gradient there.
using Objective =
    std::function<double(const std::valarray<double>& point, std::valarray<double>& gradient)>;

struct Minimum {
  std::valarray<double> point;
  double value;
};

/// Descends from `start` by L-BFGS (Nocedal and Wright 2006, Algorithm 7.5), until a step gains
/// less than `tolerance` or `iterations` are spent. No step changes a coordinate by more than 1.
Minimum minimize(const Objective& objective, std::valarray<double> start, int iterations,
                 double tolerance);

}  // namespace pleat
