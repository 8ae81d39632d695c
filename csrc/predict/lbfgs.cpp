#include "predict/lbfgs.h"

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <utility>

namespace pleat {
namespace {

using Vector = std::valarray<double>;

constexpr size_t kMemory = 12;
constexpr double kSufficientDecrease = 1e-4;
constexpr double kShortestStep = 1e-8;

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(std::begin(a), std::end(a), std::begin(b), 0.);
}

struct Step {
  Vector move;
  Vector gradient_change;
  double curvature;  ///< Their product
};

/// The gradient, times the inverse of the Hessian that the last steps suggest.
Vector newton_step(Vector gradient, const std::deque<Step>& steps) {
  if (steps.empty()) {
    return gradient;
  }
  std::array<double, kMemory> shares{};
  for (size_t i = steps.size(); i-- > 0;) {
    shares[i] = dot(steps[i].move, gradient) / steps[i].curvature;
    gradient -= shares[i] * steps[i].gradient_change;
  }
  const Step& last = steps.back();
  gradient *= last.curvature / dot(last.gradient_change, last.gradient_change);
  for (size_t i = 0; i < steps.size(); ++i) {
    const double share = dot(steps[i].gradient_change, gradient) / steps[i].curvature;
    gradient += (shares[i] - share) * steps[i].move;
  }
  return gradient;
}

}  // namespace

Minimum minimize(const Objective& objective, Vector start, int iterations, double tolerance) {
  Vector gradient(start.size());
  Vector next_gradient(start.size());
  const double first_value = objective(start, gradient);
  Minimum best{std::move(start), first_value};
  std::deque<Step> steps;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Vector move = -newton_step(gradient, steps);
    move /= std::max(1., std::abs(move).max());
    double value = objective(best.point + move, next_gradient);
    while (!(value < best.value + kSufficientDecrease * dot(gradient, move))) {
      move /= 3;
      if (!(std::abs(move).max() > kShortestStep)) {
        return best;
      }
      value = objective(best.point + move, next_gradient);
    }
    best.point += move;
    if (std::exchange(best.value, value) - value < tolerance) {
      break;
    }
    const Vector change = next_gradient - gradient;
    std::swap(gradient, next_gradient);
    if (const double curvature = dot(move, change); curvature > 0) {
      if (steps.size() == kMemory) {
        steps.pop_front();
      }
      steps.push_back({move, change, curvature});
    }
  }
  return best;
}

}  // namespace pleat
