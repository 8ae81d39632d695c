#pragma once

#include "rna/problem.h"

namespace pleat::rna {

/// A term weight · f(θ)², or weight · max(0, f(θ))² if it is one-sided.
struct Penalty {
  Affine function;
  double weight;
  bool one_sided;

  double residual(const Vector& theta) const {
    return one_sided ? std::max(0.0, function(theta)) : function(theta);
  }
};

/// The sum of the penalties and ridge · ‖θ - centre‖², for θ from `lowest` to `highest`.
struct QuadraticProgram {
  std::vector<Penalty> penalties;
  double ridge = 0;
  Vector centre;
  Vector lowest;
  Vector highest;

  double value(const Vector& theta) const;
  /// Minimises it with OSQP (Stellato et al. 2020), starting from `theta`.
  Vector solve(Vector theta) const;
};

}  // namespace pleat::rna
