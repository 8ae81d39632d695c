#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pleat::report {

/// `text` as the content of an HTML or SVG element, or of a quoted attribute.
std::string escape(std::string_view text);

/// A headline figure.
struct Tile {
  std::string label;
  std::string value;
  std::string note;
};

struct Figure {
  std::string title;
  std::string note;
  std::string svg;
};

/// A click on a column's head sorts the rows by it.
struct Table {
  struct Cell {
    std::string text;
    std::optional<double> number;  ///< What it is sorted by, if not by its text
  };
  std::vector<std::string> heads;
  std::vector<std::vector<Cell>> rows;
};

/// An HTML page that needs no other file. But for a figure's SVG, all that it is given is plain
/// text, and is shown as such.
class Page {
 public:
  Page(std::string_view title, std::string_view subtitle);

  void section(std::string_view heading, std::string_view note = {});
  void add(const std::vector<Tile>& tiles);
  void add(const std::vector<Figure>& figures);
  void add(const Table& table);
  /// Text in a fixed width, folded away under `summary`.
  void listing(std::string_view summary, std::string_view text);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace pleat::report
