#include "eval/statistics.h"

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(Bootstrap, GivesTheBinomialIntervalOfAShare) {
  std::vector<double> values(400);
  std::fill_n(values.begin(), 100, 1);
  const Estimate estimate = estimate_mean(values);
  EXPECT_EQ(estimate.mean, 0.25);
  // The 2.5% and 97.5% points of Binomial(400, 0.25) are 83 and 117. Those of 90% are 86 and 114.
  EXPECT_NEAR(400 * estimate.interval.value().first, 83, 1.5);
  EXPECT_NEAR(400 * estimate.interval.value().second, 117, 1.5);
}

TEST(Bootstrap, OneValueHasNoInterval) { EXPECT_FALSE(estimate_mean(std::array{0.5}).interval); }

TEST(Calibration, ErrorsCancelWithinABinButNotBetweenBins) {
  const std::vector<Forecast> forecasts{{92, 80}, {100, 100}, {96, 99}, {30, 45}};
  const Calibration calibration = calibrate(forecasts, 100).value();
  EXPECT_DOUBLE_EQ(calibration.bias, (12 - 3 - 15) / 4.0);
  EXPECT_DOUBLE_EQ(calibration.mean_absolute_error, (12 + 3 + 15) / 4.0);
  EXPECT_DOUBLE_EQ(calibration.calibration_error, (9 + 15) / 4.0);
  EXPECT_NEAR(calibration.pearson.value(), 0.9604735, 1e-6);  // numpy.corrcoef
  ASSERT_EQ(calibration.bins.size(), 2);
  EXPECT_EQ(calibration.bins[1].count, 3);
  EXPECT_EQ(calibration.bins[1].predicted, 96);
  EXPECT_EQ(calibration.bins[1].actual, 93);
}

TEST(Calibration, AConstantForecastHasNoCorrelation) {
  const std::vector<Forecast> forecasts{{0.1, 0.2}, {0.1, 0.3}, {0.1, 0.7}};
  EXPECT_FALSE(calibrate(forecasts, 1).value().pearson);
  EXPECT_FALSE(calibrate({}, 1));
}

}  // namespace
}  // namespace pleat::testing
