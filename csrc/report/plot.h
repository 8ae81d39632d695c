#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pleat::report {

struct Point {
  double x;
  double y;
  std::string label;  ///< Shown while the pointer is over a dot or a bar
};

enum class Mark {
  kLine,
  kDots,
  kBand,   ///< The area that the points enclose
  kBars,   ///< From zero, centred on evenly spaced points
  kGuide,  ///< A dashed line
};

struct Series {
  Mark mark;
  std::vector<Point> points;
};

struct Axis {
  std::string label;
  /// An end that is not given fits the points.
  std::optional<double> low;
  std::optional<double> high;
  bool logarithmic = false;
  bool whole = false;     ///< Whether ticks stand only at whole numbers
  bool reversed = false;  ///< Whether it runs leftwards or downwards
};

/// The area between a plot's axes, in pixels from the top left.
struct Frame {
  double left;
  double top;
  double right;
  double bottom;
  double tick = 0;  ///< How far grid lines reach out of it

  double width() const { return right - left; }
  double height() const { return bottom - top; }
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series;
  bool accent = false;  ///< In the page's second colour

  /// For a Page, whose style sheet it needs. Points that the axes cannot show, such as NaN, are
  /// left out.
  std::string svg() const;
  /// The elements of that drawing in any frame, with `backdrop` between the grid and the series.
  std::string draw(const Frame& frame, std::string_view backdrop = {}) const;
};

/// `anchor` is "start", "middle" or "end".
std::string svg_text(double x, double y, std::string_view anchor, std::string_view content);
/// Text that reads upwards, centred on `y`.
std::string upright_text(double x, double y, std::string_view content);

}  // namespace pleat::report
