#pragma once

#include <vector>

#include "rna/fold.h"
#include "rna/measurements.h"
#include "rna/train_config.h"
#include "rna/tying.h"

namespace pleat::rna {

/// An energy, or a difference of energies, as a function of θ in kcal/mol.
struct Affine {
  Terms slope;
  double offset;

  double operator()(const Vector& theta) const { return offset + dot(slope, theta); }
};

/// What stays the same throughout training.
struct Problem {
  struct Split {
    std::vector<Record> training;  ///< With only the foldable part of each structure
    std::vector<Record> validation;
  };

  /// Reads the data.
  explicit Problem(const TrainConfig& train_config);

  Model model(Parameters parameters) const;
  Affine affine(const Terms& counts) const;
  Terms features(size_t example, const Structure& structure) const;

  Margin margin(size_t example, const LossConfig& loss) const;
  /// Of each training sequence; their mean is 1.
  Vector sequence_weights(const LossConfig& loss) const;
  /// Brings each free parameter within its limits.
  void clamp(Vector& theta) const;

  TrainConfig config;
  Split records;
  Tying tying;
  Model start;  ///< At θ = 0
  std::vector<Measurement> measurements;
  std::vector<Affine> errors;  ///< ξ: each measurement's predicted minus its measured energy
  std::vector<Terms> known;    ///< The feature counts of each training structure
};

}  // namespace pleat::rna
