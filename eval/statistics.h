#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace pleat {

struct Estimate {
  int64_t count;
  double mean;
  /// The middle 95% of the means of resamples (Efron's percentile bootstrap), which are the same on
  /// every call. One value has none.
  std::optional<std::pair<double, double>> interval;
};

/// `values` must not be empty.
Estimate estimate_mean(std::span<const double> values);

/// What a model expected of itself, and what it reached.
using Forecast = std::pair<double, double>;

/// How well forecasts came true, in their own unit.
struct Calibration {
  struct Bin {
    int64_t count = 0;
    double predicted = 0;  ///< The means of its forecasts
    double actual = 0;
  };

  int64_t count = 0;
  double bias = 0;  ///< The mean of predicted less actual: positive for an overconfident model
  double mean_absolute_error = 0;
  double calibration_error = 0;   ///< The mean over forecasts of the size of their bin's bias
  std::optional<double> pearson;  ///< Absent if either side is constant
  std::vector<Bin> bins;          ///< Of the ten even ranges of predictions, those that have any
};

/// Forecasts run from 0 to `top`. Nothing if there are none.
std::optional<Calibration> calibrate(std::span<const Forecast> forecasts, double top);

}  // namespace pleat
