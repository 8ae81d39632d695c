#include "report/plot.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/page.h"

namespace pleat::report {
namespace {

// Of a plot in a page, in pixels
constexpr double kWidth = 360;
constexpr double kHeight = 230;
constexpr Frame kInPage{.left = 48, .top = 8, .right = kWidth - 8, .bottom = kHeight - 36};

/// Values beyond this and its inverse are infinite and zero to a plot, so that spans stay finite.
constexpr double kLargest = 1e100;

/// The least of 1, 2 and 5 times a power of ten that cuts `span` into at most about five parts.
double round_step(double span) {
  const double least = span / 5.5;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) {
      return factor * power;
    }
  }
  return 10 * power;
}

std::string tick_text(double value) {
  const double size = std::abs(value);
  if (size >= 1e4 && size < 1e9) {
    return size < 1e6 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}M", value / 1e6);
  }
  return fmt::format("{:g}", value + 0.0);  // The sum turns -0 into 0.
}

bool can_show(const Axis& axis, double value) {
  return value < kLargest && value > (axis.logarithmic ? 1 / kLargest : -kLargest);
}

/// Maps an axis's values to pixels.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<Series>& all, double Point::* coordinate,
        double first_pixel, double last_pixel)
      : axis_(axis), first_pixel_(first_pixel), last_pixel_(last_pixel) {
    if (axis.reversed) {
      std::swap(first_pixel_, last_pixel_);
    }
    for (const Series& series : all) {
      for (const Point& point : series.points) {
        low_ = std::min(low_, warp(point.*coordinate));
        high_ = std::max(high_, warp(point.*coordinate));
      }
    }
    if (low_ > high_) {
      low_ = high_ = 0;
    }
    // A constant, even one with rounding noise, lies in the middle.
    const bool is_flat = high_ - low_ <= 1e-4 * std::abs(high_) + 1 / kLargest;
    const double margin = !is_flat ? 0.03 * (high_ - low_)
                          : std::abs(high_) < 1 / kLargest || axis.logarithmic
                              ? 1
                              : 0.5 * std::abs(high_);
    low_ = axis.low ? warp(*axis.low) : low_ - margin;
    high_ = axis.high ? warp(*axis.high) : high_ + margin;
  }

  double operator()(double value) const {
    return std::lerp(first_pixel_, last_pixel_, (warp(value) - low_) / (high_ - low_));
  }

  std::vector<double> ticks() const {
    if (!axis_.logarithmic) {
      return multiples(low_, high_, axis_.whole);
    }
    if (high_ - low_ < 1) {
      return multiples(std::pow(10, low_), std::pow(10, high_), axis_.whole);
    }
    std::vector<double> values;
    for (const double exponent : multiples(std::floor(low_), high_, /*whole=*/true)) {
      for (const double factor : {1, 3}) {
        const double value = factor * std::pow(10, exponent);
        if (warp(value) >= low_ && warp(value) <= high_ && (factor == 1 || high_ - low_ < 3)) {
          values.push_back(value);
        }
      }
    }
    return values;
  }

 private:
  double warp(double value) const { return axis_.logarithmic ? std::log10(value) : value; }

  /// The multiples of a round step from `low` to `high`.
  static std::vector<double> multiples(double low, double high, bool whole) {
    constexpr double kRounding = 1e-9;
    const double step = std::max(round_step(high - low), whole ? 1.0 : 0.0);
    std::vector<double> values;
    for (auto count = std::llround(std::ceil(low / step - kRounding));
         static_cast<double>(count) <= high / step + kRounding; ++count) {
      values.push_back(static_cast<double>(count) * step);
    }
    return values;
  }

  const Axis& axis_;
  double first_pixel_;
  double last_pixel_;
  double low_ = kLargest;
  double high_ = -kLargest;
};

std::string draw_axes(const Plot& plot, const Frame& frame, const Scale& x, const Scale& y) {
  std::string grid;
  std::string labels;
  for (const double tick : x.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", x(tick), frame.top, frame.bottom + frame.tick);
    labels += svg_text(x(tick), frame.bottom + 15, "middle", tick_text(tick));
  }
  for (const double tick : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", frame.left - frame.tick, y(tick), frame.right);
    labels += svg_text(frame.left - 6, y(tick) + 4, "end", tick_text(tick));
  }
  labels += svg_text(frame.left + frame.width() / 2, frame.bottom + 33, "middle", plot.x.label);
  labels += upright_text(frame.left - 40, frame.top + frame.height() / 2, plot.y.label);
  return fmt::format(R"(<path class="grid" d="{}"/>{})", grid, labels);
}

std::string tooltip(const Point& point) {
  return point.label.empty() ? "" : "<title>" + escape(point.label) + "</title>";
}

std::string draw_path(std::string_view style, const std::vector<Point>& points, const Scale& x,
                      const Scale& y) {
  std::string path;
  for (const Point& point : points) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(point.x), y(point.y));
  }
  return fmt::format(R"(<path class="{}" d="{}"/>)", style, path);
}

std::string draw_dots(const std::vector<Point>& points, const Scale& x, const Scale& y) {
  const double radius = points.size() > 200 ? 1.8 : 3;
  std::string dots = R"(<g class="dots">)";
  for (const Point& point : points) {
    dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}">{}</circle>)", x(point.x),
                        y(point.y), radius, tooltip(point));
  }
  return dots + "</g>";
}

std::string draw_bars(const std::vector<Point>& points, const Scale& x, const Scale& y) {
  const double width = 0.9 * (points.size() > 1 ? x(points[1].x) - x(points[0].x) : 20);
  std::string bars = R"(<g class="bars">)";
  for (const Point& point : points) {
    bars +=
        fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">{}</rect>)",
                    x(point.x) - width / 2, y(point.y), width, y(0) - y(point.y), tooltip(point));
  }
  return bars + "</g>";
}

std::string draw_series(const Series& series, const Scale& x, const Scale& y) {
  switch (series.mark) {
    case Mark::kDots:
      return draw_dots(series.points, x, y);
    case Mark::kBars:
      return draw_bars(series.points, x, y);
    case Mark::kBand:
      return draw_path("band", series.points, x, y);
    case Mark::kGuide:
      return draw_path("guide", series.points, x, y);
    case Mark::kLine:
      break;
  }
  return draw_path("line", series.points, x, y);
}

}  // namespace

std::string svg_text(double x, double y, std::string_view anchor, std::string_view content) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escape(content));
}

std::string upright_text(double x, double y, std::string_view content) {
  return fmt::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                     svg_text(-y, x, "middle", content));
}

std::string Plot::draw(const Frame& frame, std::string_view backdrop) const {
  std::vector<Series> shown = series;
  for (Series& each : shown) {
    std::erase_if(each.points, [&](const Point& point) {
      return !can_show(x, point.x) || !can_show(y, point.y);
    });
  }
  const Scale across(x, shown, &Point::x, frame.left, frame.right);
  const Scale up(y, shown, &Point::y, frame.bottom, frame.top);
  std::string content = draw_axes(*this, frame, across, up).append(backdrop);
  for (const Series& each : shown) {
    content += "\n" + draw_series(each, across, up);
  }
  return content;
}

std::string Plot::svg() const {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img"{}>{}</svg>)", kWidth, kHeight,
                     accent ? R"( class="accent")" : "", draw(kInPage));
}

}  // namespace pleat::report
