#pragma once

#include <optional>
#include <string>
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
  bool whole = false;  ///< Whether ticks stand only at whole numbers
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series;
  bool accent = false;  ///< In the page's second colour

  /// For a Page, whose style sheet it needs. Points that the axes cannot show, such as NaN, are
  /// left out.
  std::string svg() const;
};

}  // namespace pleat::report
