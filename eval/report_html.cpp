#include <fmt/ranges.h>

#include "eval/report.h"
#include "report/page.h"
#include "report/plot.h"

namespace pleat {
namespace {

using report::Axis;
using report::Figure;
using report::Mark;
using report::Page;
using report::Plot;
using report::Point;
using report::Table;
using report::Tile;

constexpr size_t kMostMaps = 24;
constexpr int kHistogramBins = 20;
constexpr std::array kPlotted{"lddt_ca", "tm_score", "contact_precision", "dockq", "lddt_assembly"};

/// How a score is shown.
struct Style {
  std::string label;
  int decimals = 3;

  std::string text(double value) const { return fmt::format("{:.{}f}", value, decimals); }
  std::string change(double value) const { return fmt::format("{:+.{}f}", value, decimals); }
  Table::Cell cell(std::optional<double> value) const { return {value ? text(*value) : "", value}; }
  Axis axis() const { return {label, 0, 1}; }
};

Style style_of(const std::string& score) {
  static const std::map<std::string, Style> kStyles{{"lddt_ca", {"lDDT-Cα"}},
                                                    {"contact_precision", {"Contact precision"}},
                                                    {"plddt", {"pLDDT", 1}},
                                                    {"ptm", {"pTM"}},
                                                    {"lddt_all_atom", {"lDDT, all atoms"}},
                                                    {"tm_score", {"TM-score"}},
                                                    {"rmsd", {"RMSD, Å", 2}},
                                                    {"gdt_ts", {"GDT-TS"}},
                                                    {"gdt_ha", {"GDT-HA"}},
                                                    {"dockq", {"DockQ"}},
                                                    {"dockq_full", {"DockQ, all interfaces"}},
                                                    {"lddt_assembly", {"lDDT, all molecules"}},
                                                    {"ligand_rmsd", {"Ligand RMSD, Å", 2}},
                                                    {"ligand_coverage", {"Ligand coverage"}},
                                                    {"chirality", {"Chirality"}},
                                                    {"chi1_accuracy", {"χ1 accuracy"}},
                                                    {"chi_accuracy", {"χ accuracy"}},
                                                    {"clash_rate", {"Clash rate"}},
                                                    {"violation_rate", {"Violation rate"}},
                                                    {"coverage", {"Coverage"}}};
  const auto found = kStyles.find(score);
  return found == kStyles.end() ? Style{score} : found->second;
}

Table::Cell count_cell(int64_t count) { return {fmt::to_string(count), count}; }

std::string interval_text(const Estimate& estimate, const Style& style) {
  return estimate.interval ? fmt::format("{} to {}", style.text(estimate.interval->first),
                                         style.text(estimate.interval->second))
                           : "";
}

/// Dots on the square from 0 to `top`, with the line where both sides agree.
Plot against_diagonal(std::string x, std::string y, double top, std::vector<Point> points) {
  return {{std::move(x), 0, top},
          {std::move(y), 0, top},
          {{Mark::kGuide, {{0, 0}, {top, top}}}, {Mark::kDots, std::move(points)}}};
}

Forecast mean_forecast(std::span<const Forecast> forecasts) {
  const auto count = static_cast<double>(forecasts.size());
  Forecast mean;
  for (const auto& [predicted, actual] : forecasts) {
    mean = {mean.first + predicted / count, mean.second + actual / count};
  }
  return mean;
}

class Report {
 public:
  Report(const Results& results, const Summary& summary)
      : results_(results),
        summary_(summary),
        page_(results.title, fmt::format("Pleat evaluation: {} of {} targets scored",
                                         summary.count - summary.failed, summary.count)) {
    add_means();
    if (summary.failed > 0) {
      add_failures();
    }
    if (summary.comparison) {
      add_comparison(*summary.comparison);
    }
    if (summary.failed < summary.count) {
      add_accuracy();
      add_calibration();
      add_targets();
      add_maps();
    }
    std::string settings;
    for (const auto& [key, value] : results.provenance) {
      settings += fmt::format("{}: {}\n", key, value);
    }
    page_.listing("Settings", settings);
  }

  std::string html() const { return page_.html(); }

 private:
  bool has(std::string_view score) const { return summary_.means.contains(score); }

  /// A point for each target that has `score`. `x` is a field of the target, or a function of it.
  std::vector<Point> points(const auto& x, std::string_view score) const {
    std::vector<Point> all;
    for (const TargetResult& target : results_.targets) {
      if (const std::optional<double> value = target.score(score)) {
        all.push_back({static_cast<double>(std::invoke(x, target)), *value, target.name});
      }
    }
    return all;
  }

  void add_means() {
    std::vector<Tile> tiles;
    for (const std::string& score : score_names()) {
      if (const auto found = summary_.means.find(score); found != summary_.means.end()) {
        const Style style = style_of(score);
        const Estimate& estimate = found->second;
        const bool is_partial = estimate.count < summary_.count - summary_.failed;
        tiles.push_back({style.label + (is_partial ? fmt::format(" (of {})", estimate.count) : ""),
                         style.text(estimate.mean), interval_text(estimate, style)});
      }
    }
    if (!tiles.empty()) {
      page_.section("Means", "Over targets, with 95% bootstrap intervals.");
      page_.add(tiles);
    }
  }

  void add_failures() {
    Table table{{"Target", "Reason"}};
    for (const TargetResult& target : results_.targets) {
      if (target.failed()) {
        table.rows.push_back({{target.name}, {target.error}});
      }
    }
    page_.section(fmt::format("Failed: {}", summary_.failed), "No mean includes these targets.");
    page_.add(table);
  }

  void add_comparison(const PairedComparison& comparison) {
    Table table{
        {"Score", "Targets", "Baseline", "This", "Difference", "95% interval", "Higher", "Lower"}};
    std::vector<Figure> figures;
    for (const auto& [score, baseline_mean, difference, higher, lower] : comparison.changes) {
      const Style style = style_of(score);
      table.rows.push_back({{style.label},
                            count_cell(difference.count),
                            style.cell(baseline_mean),
                            style.cell(baseline_mean + difference.mean),
                            {style.change(difference.mean), difference.mean},
                            {interval_text(difference, style), difference.mean},
                            count_cell(higher),
                            count_cell(lower)});
      if (std::ranges::contains(kPlotted, score)) {
        std::vector<Point> dots;
        dots.reserve(comparison.pairs.size());
        for (const auto& [baseline, other] : comparison.pairs) {
          dots.push_back({baseline->score(score).value_or(NAN), other->score(score).value_or(NAN),
                          other->name});
        }
        figures.push_back({style.label, fmt::format("higher for {}, lower for {}", higher, lower),
                           against_diagonal("baseline", "this", 1, dots).svg()});
      }
    }
    page_.section("Against " + comparison.baseline_title,
                  fmt::format("Target by target: {} that both scored, leaving out {}.",
                              comparison.pairs.size(), comparison.unpaired.size()));
    page_.add(figures);
    page_.add(table);
  }

  Figure histogram(const std::string& score) const {
    std::vector<Point> bars(kHistogramBins);
    for (int bin = 0; bin < kHistogramBins; ++bin) {
      bars[bin].x = (bin + 0.5) / kHistogramBins;
    }
    for (const TargetResult& target : results_.targets) {
      if (const std::optional<double> value = target.score(score)) {
        Point& bar =
            bars[std::clamp<int>(static_cast<int>(*value * kHistogramBins), 0, kHistogramBins - 1)];
        bar.label = fmt::to_string(++bar.y);
      }
    }
    const Style style = style_of(score);
    const Plot plot{
        style.axis(), {.label = "targets", .low = 0, .whole = true}, {{Mark::kBars, bars}}};
    return {style.label, "", plot.svg()};
  }

  void add_accuracy() {
    std::vector<Figure> figures;
    for (const char* score : kPlotted) {
      if (has(score)) {
        figures.push_back(histogram(score));
      }
    }
    const auto add_trend = [&](const std::string& label, int64_t TargetResult::* size) {
      const Plot plot{{.label = label, .logarithmic = true, .whole = true},
                      style_of("lddt_ca").axis(),
                      {{Mark::kDots, points(size, "lddt_ca")}}};
      figures.push_back({"lDDT-Cα by " + label, "", plot.svg()});
    };
    if (has("lddt_ca")) {
      add_trend("length", &TargetResult::length);
    }
    if (has_alignments()) {
      add_trend("MSA rows", &TargetResult::msa_rows);
    }
    page_.section("Accuracy");
    page_.add(figures);
  }

  void add_calibration() {
    const auto errors = [](const Calibration& calibration, const Style& style) {
      return fmt::format(
          "bias {}, mean error {}{}", style.change(calibration.bias),
          style.text(calibration.mean_absolute_error),
          calibration.pearson ? fmt::format(", r = {:.2f}", *calibration.pearson) : "");
    };
    std::vector<Figure> figures;
    if (const std::optional<Calibration>& plddt = summary_.plddt) {
      std::vector<Point> bins;
      for (const auto& [count, predicted, actual] : plddt->bins) {
        bins.push_back({predicted, actual, fmt::format("{} residues", count)});
      }
      Plot plot = against_diagonal("pLDDT, in ten bins", "lDDT-Cα × 100", 100, bins);
      plot.series.push_back({Mark::kLine, bins});
      figures.push_back({"pLDDT by residue", errors(*plddt, style_of("plddt")), plot.svg()});

      std::vector<Point> targets;
      for (const TargetResult& target : results_.targets) {
        if (!target.residues.empty()) {
          const auto [predicted, actual] = mean_forecast(target.residues);
          targets.push_back({predicted, actual, target.name});
        }
      }
      figures.push_back({"pLDDT by target", "means over the residues that have both",
                         against_diagonal("pLDDT", "lDDT-Cα × 100", 100, targets).svg()});
    }
    if (summary_.ptm) {
      const auto ptm = [](const TargetResult& target) { return target.score("ptm").value_or(NAN); };
      figures.push_back({"pTM by target", errors(*summary_.ptm, style_of("ptm")),
                         against_diagonal("pTM", "TM-score", 1, points(ptm, "tm_score")).svg()});
    }
    if (!figures.empty()) {
      page_.section("Calibration", "Below the dashed line the model is too sure of itself.");
      page_.add(figures);
    }
  }

  bool has_alignments() const {
    return std::ranges::max(results_.targets, {}, &TargetResult::msa_rows).msa_rows > 0;
  }

  void add_targets() {
    Table table{{"Target", "Length"}};
    const bool shows_rows = has_alignments();
    if (shows_rows) {
      table.heads.emplace_back("MSA rows");
    }
    std::vector<std::string> scores = score_names();
    std::erase_if(scores, [&](const std::string& score) { return !has(score); });
    for (const std::string& score : scores) {
      table.heads.push_back(style_of(score).label);
    }
    for (const TargetResult& target : results_.targets) {
      if (target.failed()) {
        continue;
      }
      std::vector<Table::Cell> row{{target.name}, count_cell(target.length)};
      if (shows_rows) {
        row.push_back(count_cell(target.msa_rows));
      }
      for (const std::string& score : scores) {
        row.push_back(style_of(score).cell(target.score(score)));
      }
      table.rows.push_back(std::move(row));
    }
    page_.section("Targets", "Click a column's head to sort by it.");
    page_.add(table);
  }

  void add_maps() {
    std::vector<const TargetResult*> ranked;
    for (const TargetResult& target : results_.targets) {
      if (target.contacts.cells > 0) {
        ranked.push_back(&target);
      }
    }
    if (ranked.empty()) {
      return;
    }
    const auto lddt = [](const TargetResult* target) { return target->score("lddt_ca"); };
    std::ranges::stable_sort(ranked, std::greater(), lddt);
    const size_t count = std::min(ranked.size(), kMostMaps);
    std::vector<Figure> figures;
    for (size_t index = 0; index < count; ++index) {
      const TargetResult* target =
          ranked[index * (ranked.size() - 1) / std::max<size_t>(count - 1, 1)];
      figures.push_back({target->name,
                         fmt::format("{} residues, lDDT-Cα {}", target->length,
                                     style_of("lddt_ca").cell(lddt(target)).text),
                         target->contacts.svg()});
    }
    page_.section(
        "Contact maps",
        fmt::format("{} of {} targets, evenly from best to worst. Below the diagonal, in "
                    "grey: the native's pairs with Cβ under 8 Å. Above it: the predicted "
                    "ones, blue if right and orange if wrong. They come from the distogram where "
                    "there is one, and are fainter where it is less sure.",
                    count, ranked.size()));
    page_.add(figures);
  }

  const Results& results_;
  const Summary& summary_;
  Page page_;
};

}  // namespace

std::string report_html(const Results& results, const Summary& summary) {
  return Report(results, summary).html();
}

}  // namespace pleat
