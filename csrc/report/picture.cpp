#include "report/picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "report/plot.h"
#include "report/raster.h"

namespace pleat::report {
namespace {

constexpr std::string_view kStyle =
#include "tables/picture.css.inc"
    ;

// In pixels
constexpr Frame kWide{.left = 60, .top = 48, .right = 660, .bottom = 328, .tick = 4};
constexpr Frame kSquare{.left = 60, .top = 48, .right = 460, .bottom = 448, .tick = 4};
constexpr double kLegendWidth = 90;
constexpr double kLetterWidth = 8;

constexpr int kShades = 16;

/// Red, green and blue, from 0 to 255.
using Color = std::array<double, 3>;

/// Colours for the values from 0 to `high`.
struct Ramp {
  std::string label;
  double high;
  double tick_step;
  std::array<Color, 3> stops;  ///< At 0, half way and at `high`

  int shade_of(double value) const {
    return static_cast<int>(std::clamp(value / high * kShades, 0., kShades - 1.));
  }

  std::string color(int shade) const {
    const double place = 2. * shade / (kShades - 1);
    const int stop = place < 1 ? 0 : 1;
    std::string hex = "#";
    for (size_t channel = 0; channel < Color().size(); ++channel) {
      const double level = std::lerp(stops[stop][channel], stops[stop + 1][channel], place - stop);
      hex += fmt::format("{:02x}", std::lround(level));
    }
    return hex;
  }
};

std::string rectangle(const Frame& frame, std::string_view attribute) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)",
                     frame.left, frame.top, frame.width(), frame.height(), attribute);
}

std::string draw_cells(const Heatmap& map, const Ramp& ramp, const Frame& frame) {
  std::array<std::string, kShades> paths;
  Grid grid;
  for (const float value : map.values) {
    grid.push_back(std::isnan(value) ? nullptr : &paths[ramp.shade_of(value)]);
  }
  trace(grid, map.columns);
  const auto columns = static_cast<double>(map.columns);
  const double rows = static_cast<double>(grid.size()) / columns;
  std::string cells = fmt::format(
      R"svg(<g class="cells" transform="translate({} {}) scale({:g} {:g}) translate(0 .5)">)svg",
      frame.left, frame.top, frame.width() / columns, frame.height() / rows);
  for (int shade = 0; shade < kShades; ++shade) {
    if (!paths[shade].empty()) {
      cells += fmt::format("\n<path stroke=\"{}\" d=\"{}\"/>", ramp.color(shade), paths[shade]);
    }
  }
  return cells + "</g>\n";
}

/// The ramp as a bar to the right of `frame`.
std::string draw_legend(const Ramp& ramp, const Frame& frame) {
  const Frame bar{frame.right + 26, frame.top, frame.right + 38, frame.bottom};
  Heatmap shades{.columns = 1};
  for (int shade = kShades - 1; shade >= 0; --shade) {
    shades.values.push_back(static_cast<float>((shade + 0.5) / kShades * ramp.high));
  }
  std::string legend = draw_cells(shades, ramp, bar) + rectangle(bar, R"(class="frame")");
  for (int count = 0; count * ramp.tick_step <= ramp.high; ++count) {
    const double tick = count * ramp.tick_step;
    legend += svg_text(bar.right + 4, bar.bottom - tick / ramp.high * bar.height() + 4, "start",
                       fmt::format("{:g}", tick));
  }
  return legend + upright_text(bar.right + 42, bar.top + bar.height() / 2, ramp.label);
}

/// The AlphaFold database's four classes of pLDDT, in its colours.
std::string draw_confidence_bands(const Frame& frame) {
  struct Band {
    double low;
    double high;
    std::string_view color;
    std::string_view label;
  };
  constexpr std::array<Band, 4> kBands{{{90, 100, "#0053d6", "very high"},
                                        {70, 90, "#65cbf3", "high"},
                                        {50, 70, "#ffdb13", "low"},
                                        {0, 50, "#ff7d45", "very low"}}};
  const auto y = [&](double plddt) { return frame.bottom - plddt / 100 * frame.height(); };
  std::string bands;
  for (const auto& [low, high, color, label] : kBands) {
    bands += rectangle({frame.left, y(high), frame.right, y(low)},
                       fmt::format(R"(fill="{}" opacity=".35")", color));
    bands += svg_text(frame.right + 8, y((low + high) / 2) + 4, "start", label);
  }
  return bands;
}

double length_of(const Subject& subject) {
  return static_cast<double>(total_length(subject.chains));
}

Axis residue_axis(const Subject& subject, const std::string& role = "") {
  return {
      .label = role + subject.unit, .low = 0.5, .high = length_of(subject) + 0.5, .whole = true};
}

/// A line for each chain.
std::vector<Series> along_chains(const Subject& subject, std::span<const float> values) {
  std::vector<Series> lines;
  for (size_t place = 0; const ChainLength& chain : subject.chains) {
    lines.push_back({chain.length > 1 ? Mark::kLine : Mark::kDots});
    for (const float value : values.subspan(place, chain.length)) {
      lines.back().points.push_back({static_cast<double>(++place), value});
    }
  }
  return lines;
}

/// The boundaries between chains, and the id of each chain that has room for it.
std::string draw_chains(const Subject& subject, const Frame& frame, bool on_both_axes) {
  const double length = length_of(subject);
  std::string boundaries;
  std::string ids;
  for (double start = 0; const auto& [id, residues] : subject.chains) {
    const double share = static_cast<double>(residues) / length;
    const auto x = [&](double part) { return frame.left + (start + part * share) * frame.width(); };
    const auto y = [&](double part) { return frame.top + (start + part * share) * frame.height(); };
    if (start > 0) {
      boundaries += fmt::format("M{:.1f} {}V{}", x(0), frame.top - frame.tick, frame.bottom);
      if (on_both_axes) {
        boundaries += fmt::format("M{} {:.1f}H{}", frame.left, y(0), frame.right + frame.tick);
      }
    }
    if (share * frame.width() >= kLetterWidth * static_cast<double>(id.size())) {
      ids += svg_text(x(0.5), frame.top - 5, "middle", id);
      ids += on_both_axes ? svg_text(frame.right + 5, y(0.5) + 4, "start", id) : "";
    }
    start += share;
  }
  return fmt::format(R"(<path class="boundary" d="{}"/>{})", boundaries, ids);
}

std::string draw_title(std::string title, const Frame& frame) {
  // Names need not be valid UTF-8, without which no viewer shows the file.
  std::ranges::replace_if(title, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  const auto room = static_cast<size_t>((frame.width() + kLegendWidth) / kLetterWidth);
  if (title.size() > room) {
    title.replace(room / 2 - 1, title.size() - room + 1, "…");
  }
  return fmt::format(R"(<g class="title">{}</g>)", svg_text(frame.left, 22, "start", title));
}

std::string picture(const Subject& subject, const Plot& plot, const Frame& frame,
                    const std::string& backdrop) {
  const Frame whole{0, 0, frame.right + kLegendWidth, frame.bottom + 44};
  const std::string_view white = R"(fill="#fff")";
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<style>
{2}</style>
{3}{4}
{5}
{6}{7}
</svg>
)",
      whole.right, whole.bottom, kStyle, rectangle(whole, white), draw_title(subject.title, frame),
      plot.draw(frame, rectangle(frame, white) + backdrop),  // Of the grid, only the ticks show.
      rectangle(frame, R"(class="frame")"),
      subject.chains.size() > 1 ? draw_chains(subject, frame, plot.y.reversed) : "");
}

}  // namespace

int64_t total_length(std::span<const ChainLength> chains) {
  int64_t length = 0;
  for (const ChainLength& chain : chains) {
    length += chain.length;
  }
  return length;
}

std::string plddt_picture(const Subject& subject, std::span<const float> plddt) {
  const Plot plot{.x = residue_axis(subject),
                  .y = {.label = "pLDDT", .low = 0, .high = 100},
                  .series = along_chains(subject, plddt)};
  return picture(subject, plot, kWide, draw_confidence_bands(kWide));
}

std::string pae_picture(const Subject& subject, const Heatmap& pae, double largest) {
  const Ramp greens{
      "expected position error (Å)", largest, 5, {{{0, 68, 27}, {116, 196, 118}, {247, 252, 245}}}};
  Plot plot{.x = residue_axis(subject, "scored "), .y = residue_axis(subject, "aligned ")};
  plot.y.reversed = true;
  return picture(subject, plot, kSquare,
                 draw_cells(pae, greens, kSquare) + draw_legend(greens, kSquare));
}

std::string coverage_picture(const Subject& subject, const Heatmap& identity, int64_t sequences,
                             std::span<const float> depth) {
  const Ramp ramp{
      "identity to the query", 1, 0.25, {{{250, 190, 90}, {90, 190, 180}, {60, 90, 210}}}};
  const Plot plot{
      .x = residue_axis(subject),
      .y = {.label = "sequences", .low = 0, .high = static_cast<double>(sequences), .whole = true},
      .series = along_chains(subject, depth)};
  return picture(subject, plot, kWide,
                 draw_cells(identity, ramp, kWide) + draw_legend(ramp, kWide));
}

}  // namespace pleat::report
