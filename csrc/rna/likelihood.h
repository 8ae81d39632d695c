#pragma once

#include "rna/problem.h"

namespace pleat::rna {

struct Objective {
  double value = 0;
  Vector gradient;
};

/// A batch's estimate of the negative log-likelihood, plus τ times the squared error on the
/// measurements and a Gaussian prior, all divided by the number of training sequences.
Objective likelihood_objective(const Problem& problem, const Vector& theta,
                               std::span<const size_t> batch);

/// Adam's moments (Kingma and Ba 2015).
struct Adam {
  int64_t steps = 0;
  Vector mean;
  Vector square;

  void step(Vector& theta, const Vector& gradient, double rate);
};

/// One pass over the training sequences, in an order that depends only on the seed and `epoch`.
/// Returns the mean objective.
double likelihood_epoch(const Problem& problem, int64_t epoch, Vector& theta, Adam& adam);

}  // namespace pleat::rna
