#include "report/page.h"

#include <algorithm>

#include <fmt/format.h>

namespace pleat::report {
namespace {

constexpr std::string_view kStyle =
#include "tables/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "tables/sort.js.inc"
    ;

/// Nothing if there is no text.
std::string element(std::string_view tag, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", tag, escape(text));
}

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (!std::string_view("<>&\"'").contains(c)) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{:d};", c);
    }
  }
  return escaped;
}

Page::Page(std::string_view title, std::string_view subtitle)
    : title_(element("title", title)),
      body_("<header>" + element("h1", title) + element("p", subtitle) + "</header>\n") {}

void Page::section(std::string_view heading, std::string_view note) {
  body_ += element("h2", heading) + element("p", note) + "\n";
}

void Page::add(const std::vector<Tile>& tiles) {
  body_ += "<div class=tiles>\n";
  for (const auto& [label, value, note] : tiles) {
    body_ += "<div>" + element("span", label) + element("b", value) + element("small", note);
    body_ += "</div>\n";
  }
  body_ += "</div>\n";
}

void Page::add(const std::vector<Figure>& figures) {
  body_ += "<div class=figures>\n";
  for (const auto& [title, note, svg] : figures) {
    body_ += fmt::format("<figure><figcaption>{}{}</figcaption>\n{}</figure>\n",
                         element("b", title), element("small", note), svg);
  }
  body_ += "</div>\n";
}

void Page::add(const Table& table) {
  body_ += "<div class=table><table>\n<thead><tr>";
  for (size_t column = 0; column < table.heads.size(); ++column) {
    const auto has_number = [&](const auto& row) { return row.at(column).number.has_value(); };
    body_ += std::ranges::any_of(table.rows, has_number) ? "<th class=number>" : "<th>";
    body_ += element("button", table.heads[column]);
  }
  body_ += "\n<tbody>";
  for (const std::vector<Table::Cell>& row : table.rows) {
    body_ += "\n<tr>";
    for (const auto& [text, number] : row) {
      body_ += number ? fmt::format("<td data-n={:.7g}>", *number) : "<td>";
      body_ += escape(text);
    }
  }
  body_ += "</table></div>\n";
}

void Page::listing(std::string_view summary, std::string_view text) {
  body_ += "<details>" + element("summary", summary) + element("pre", text) + "</details>\n";
}

std::string Page::html() const {
  return fmt::format(R"(<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
{}
<style>
{}</style>
<main>
{}</main>
<script>
{}</script>
</html>
)",
                     title_, kStyle, body_, kScript);
}

}  // namespace pleat::report
