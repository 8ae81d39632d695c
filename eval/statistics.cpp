#include "eval/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"

namespace pleat {
namespace {

constexpr int kResamples = 2000;
constexpr int kResamplesInTail = kResamples / 40;
constexpr int kBins = 10;

std::optional<double> pearson(std::span<const Forecast> forecasts) {
  // Sums about the first forecast are exactly zero for a constant side.
  const auto [first_x, first_y] = forecasts.front();
  const auto count = static_cast<double>(forecasts.size());
  double x = 0;
  double y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (const auto& [predicted, actual] : forecasts) {
    x += predicted - first_x;
    y += actual - first_y;
    xx += (predicted - first_x) * (predicted - first_x);
    yy += (actual - first_y) * (actual - first_y);
    xy += (predicted - first_x) * (actual - first_y);
  }
  const double spread = (count * xx - x * x) * (count * yy - y * y);
  return spread > 0 ? std::optional((count * xy - x * y) / std::sqrt(spread)) : std::nullopt;
}

}  // namespace

Estimate estimate_mean(std::span<const double> values) {
  const int64_t count = std::ssize(values);
  Estimate estimate{
      count, std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count)};
  if (count > 1) {
    Random random{Seed()};
    std::vector<double> means(kResamples);
    for (double& mean : means) {
      for (int64_t draw = 0; draw < count; ++draw) {
        mean += values[random.below(count)];
      }
      mean /= static_cast<double>(count);
    }
    std::ranges::sort(means);
    estimate.interval = {means[kResamplesInTail], means[kResamples - 1 - kResamplesInTail]};
  }
  return estimate;
}

std::optional<Calibration> calibrate(std::span<const Forecast> forecasts, double top) {
  if (forecasts.empty()) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(forecasts.size());
  Calibration calibration{.count = std::ssize(forecasts), .pearson = pearson(forecasts)};
  std::array<Calibration::Bin, kBins> sums{};
  for (const auto& [predicted, actual] : forecasts) {
    Calibration::Bin& bin =
        sums[std::clamp(static_cast<int>(predicted * kBins / top), 0, kBins - 1)];
    bin = {bin.count + 1, bin.predicted + predicted, bin.actual + actual};
    calibration.mean_absolute_error += std::abs(predicted - actual) / count;
  }
  for (const auto& [members, predicted, actual] : sums) {
    if (members > 0) {
      const auto size = static_cast<double>(members);
      calibration.bins.push_back({members, predicted / size, actual / size});
      calibration.bias += (predicted - actual) / count;
      calibration.calibration_error += std::abs(predicted - actual) / count;
    }
  }
  return calibration;
}

}  // namespace pleat
