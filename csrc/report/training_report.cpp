#include "report/training_report.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "report/metrics_row.h"
#include "report/page.h"
#include "report/plot.h"

namespace pleat::report {
namespace {

constexpr size_t kMostRows = 50'000;
constexpr size_t kMostPoints = 300;
constexpr size_t kMostDots = 60;
constexpr size_t kWindowsInRun = 50;

constexpr std::string_view kValidation = "valid_";
constexpr std::string_view kGradientNorm = "gradient_norm";
constexpr std::string_view kLearningRate = "learning_rate";
constexpr std::string_view kStepTime = "seconds_per_step";

/// A number's finite values.
struct Curve {
  std::string name;
  std::vector<double> steps;
  std::vector<double> values;

  bool is_validation() const { return name.starts_with(kValidation); }
  /// Whether it varies with the samples of a step.
  bool is_noisy() const { return !is_validation() && name != kLearningRate; }

  /// The values round an index, in order of size. The window opens gradually, or it would flatten
  /// the steep fall at the start.
  std::vector<double> window(size_t index) const {
    const size_t reach = is_noisy() ? std::min(index, values.size() / (2 * kWindowsInRun)) : 0;
    std::vector<double> near(&values[index - reach],
                             values.data() + std::min(index + reach + 1, values.size()));
    std::ranges::sort(near);
    return near;
  }
};

struct History {
  std::vector<Curve> curves;  ///< In order of appearance
  int64_t steps = 0;
  double seconds = 0;

  void add(MetricsRow row) {
    if (row.seconds > seconds && row.step > steps) {
      row.values.emplace_back(kStepTime,
                              (row.seconds - seconds) / static_cast<double>(row.step - steps));
    }
    steps = row.step;
    seconds = row.seconds;
    for (const auto& [name, value] : row.values) {
      if (!std::isfinite(value)) {
        continue;
      }
      const auto known = std::ranges::find(curves, name, &Curve::name);
      Curve& curve = known == curves.end() ? curves.emplace_back(Curve{name}) : *known;
      curve.steps.push_back(static_cast<double>(row.step));
      curve.values.push_back(value);
    }
  }
};

History read_history(std::string_view metrics_jsonl) {
  const std::vector<std::string_view> rows = split(trim(metrics_jsonl), '\n');
  const size_t stride = rows.size() / kMostRows + 1;
  History history;
  for (size_t index = 0; index < rows.size(); ++index) {
    const bool ends_run = index + 2 >= rows.size();  // The very last row may be torn.
    if (index % stride == 0 || ends_run || rows[index].contains(kValidation)) {
      if (std::optional<MetricsRow> row = MetricsRow::parse(rows[index])) {
        history.add(std::move(*row));
      }
    }
  }
  return history;
}

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

std::string latest(const Curve& curve) {
  return fmt::format("{:.4g}", mean(curve.window(curve.values.size() - 1)));
}

Figure draw(const Curve& curve, int64_t steps) {
  const size_t count = std::min(curve.values.size(), kMostPoints);
  std::vector<Point> line;
  std::vector<Point> band(2 * count);
  for (size_t point = 0; point < count; ++point) {
    const size_t index = point * (curve.values.size() - 1) / std::max<size_t>(count - 1, 1);
    const double step = curve.steps[index];
    const std::vector<double> near = curve.window(index);
    const size_t tenth = near.size() / 10;
    line.push_back({step, mean(near), fmt::format("step {:.0f}: {:.4g}", step, mean(near))});
    band[point] = {step, near[tenth]};
    band[2 * count - 1 - point] = {step, near[near.size() - 1 - tenth]};
  }
  Plot plot{.x = {.label = "step", .low = 0, .high = std::max<int64_t>(steps, 1), .whole = true},
            .y = {.logarithmic = curve.name == kGradientNorm},
            .series = {{Mark::kLine, line}},
            .accent = curve.is_validation()};
  if (curve.name == kLearningRate || curve.name == kStepTime) {
    plot.y.low = 0;
  }
  if (count <= kMostDots) {
    plot.series.push_back({Mark::kDots, line});
  } else if (curve.is_noisy()) {
    plot.series.push_back({Mark::kBand, band});
  }
  return {curve.name, "latest " + latest(curve), plot.svg()};
}

std::vector<Tile> headlines(const History& history) {
  const bool is_long = history.seconds >= 7200;
  std::vector<Tile> tiles{
      {"steps", fmt::to_string(history.steps)},
      {"training time",
       fmt::format("{:.1f} {}", history.seconds / (is_long ? 3600 : 60), is_long ? "h" : "min")}};
  for (const Curve& curve : history.curves) {
    if (curve.name == "loss") {
      tiles.push_back({curve.name, latest(curve), "mean of the last steps"});
    } else if (curve.is_validation()) {
      const bool is_error = curve.name.ends_with("rmsd");
      const auto best = is_error ? std::ranges::min_element(curve.values)
                                 : std::ranges::max_element(curve.values);
      tiles.push_back({curve.name, latest(curve),
                       fmt::format("{} {:.4g}, step {:.0f}", is_error ? "lowest" : "highest", *best,
                                   curve.steps[best - curve.values.begin()])});
    }
  }
  return tiles;
}

}  // namespace

std::string training_report(std::string_view title, std::string_view metrics_jsonl,
                            std::string_view config_yaml) {
  const History history = read_history(metrics_jsonl);
  std::vector<Figure> validation;
  std::vector<Figure> losses;
  std::vector<Figure> optimisation;
  for (const Curve& curve : history.curves) {
    const bool is_loss =
        curve.name != kGradientNorm && curve.name != kLearningRate && curve.name != kStepTime;
    (curve.is_validation() ? validation : (is_loss ? losses : optimisation))
        .push_back(draw(curve, history.steps));
  }

  Page page(title, "Pleat training run");
  page.add(headlines(history));
  const auto add = [&](const char* heading, const char* note, const std::vector<Figure>& figures) {
    if (!figures.empty()) {
      page.section(heading, note);
      page.add(figures);
    }
  };
  add("Validation", "The averaged weights on the whole chains of the validation list.", validation);
  add("Losses",
      "A line is the mean over 2% of the run, and its band holds the middle 80% of those steps.",
      losses);
  add("Optimisation", "", optimisation);
  page.listing("Configuration", config_yaml);
  return page.html();
}

}  // namespace pleat::report
