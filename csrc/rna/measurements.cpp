#include "rna/measurements.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace pleat::rna {
namespace {

using Fields = std::vector<std::string>;

/// R and spreadsheets may put each field in quotes, and R writes NA for an empty one.
Fields split_fields(std::string_view line) {
  Fields fields;
  for (std::string_view field : split(line, '\t')) {
    field = trim(field);
    const bool is_quoted = field.size() > 1 && field.starts_with('"') && field.ends_with('"');
    fields.emplace_back(is_quoted ? field.substr(1, field.size() - 2) : field == "NA" ? "" : field);
  }
  return fields;
}

struct Line {
  std::string place;
  std::string_view text;  ///< Not trimmed: a tab at either end marks an empty field.
};

/// Without blank lines and comments.
std::vector<Line> table_lines(const Path& path, std::string_view text) {
  std::vector<Line> found;
  const char line_end = text.contains('\n') ? '\n' : '\r';
  for (int64_t number = 0; const std::string_view line : split(text, line_end)) {
    ++number;
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      found.push_back({fmt::format("{}:{}", path.string(), number), line});
    }
  }
  return found;
}

/// R starts each row with its name, for which the header has no field. Rows that merely end in a
/// tab are as wide.
bool has_row_names(size_t columns, std::span<const Line> rows) {
  const auto is_wider = [&](const Line& row) {
    return split(row.text, '\t').size() == columns + 1;
  };
  const auto is_full = [](const Line& row) { return !trim(split(row.text, '\t').back()).empty(); };
  return std::ranges::all_of(rows, is_wider) && std::ranges::any_of(rows, is_full);
}

Fields parse_header(const Line& line, std::span<const Line> rows) {
  Fields header = split_fields(lower_case(line.text));
  for (const std::string_view name : {"id", "sequence", "structure", "dg37"}) {
    if (std::ranges::count(header, name) != 1) {
      fail("{}: expected a tab-separated header with one column '{}'", line.place, name);
    }
  }
  if (has_row_names(header.size(), rows)) {
    header.insert(header.begin(), "");
  }
  return header;
}

Measurement parse_row(const Fields& header, const Fields& row, const std::string& line) {
  // Empty fields at the end of a row may be left off.
  const auto field = [&](std::string_view name) {
    const size_t column = std::ranges::find(header, name) - header.begin();
    return column < std::min(header.size(), row.size()) ? row[column] : std::string();
  };
  const std::string place = fmt::format("{}: record '{}'", line, field("id"));
  const auto parse_record = [&](std::string_view letters, std::string_view symbols) {
    Record record{field("id"), place, parse_sequence(letters, place)};
    record.structure = parse_structure(symbols, record.sequence, place);
    if (without_pseudoknots(record.structure) != record.structure) {
      fail("{}: the model has no energy for a pseudoknot", place);
    }
    return record;
  };
  Measurement measurement{parse_record(field("sequence"), field("structure"))};
  if (field("sequence0").empty() != field("structure0").empty()) {
    fail("{}: a reference needs both sequence0 and structure0", place);
  }
  if (!field("sequence0").empty()) {
    measurement.reference = parse_record(field("sequence0"), field("structure0"));
  }
  measurement.energy = parse_number<double>(field("dg37")).value_or(NAN);
  if (!std::isfinite(measurement.energy)) {
    fail("{}: dg37 must be a number, not '{}'", place, field("dg37"));
  }
  return measurement;
}

}  // namespace

Terms Measurement::features(const Model& model) const {
  Terms terms = count_features(record.sequence, record.structure, model);
  if (reference) {
    for (const Term& term : count_features(reference->sequence, reference->structure, model)) {
      terms.push_back({term.index, -term.count});
    }
  }
  return terms;
}

double Measurement::predict(const Model& model) const {
  const double total =
      free_energy(record.sequence, record.structure, model) -
      (reference ? free_energy(reference->sequence, reference->structure, model) : 0);
  if (!std::isfinite(total)) {
    fail("{}: the structure has a loop that cannot form", record.place);
  }
  return std::round(total * kPerKcal) / kPerKcal;
}

std::vector<Measurement> read_measurements(const Path& path) {
  const std::string text = read_text(path);
  const std::vector<Line> all = table_lines(path, text);
  if (all.empty()) {
    fail("{}: there is no table", path.string());
  }
  const std::span rows = std::span(all).subspan(1);
  const Fields header = parse_header(all.front(), rows);
  std::vector<Measurement> measurements;
  for (const Line& row : rows) {
    measurements.push_back(parse_row(header, split_fields(row.text), row.place));
  }
  const size_t left_out = std::erase_if(measurements, [](const Measurement& measurement) {
    return measurement.record.sequence.unknown_letters() > 0 ||
           (measurement.reference && measurement.reference->sequence.unknown_letters() > 0);
  });
  if (measurements.empty()) {
    fail("{}: there are no rows with only A, C, G and U", path.string());
  }
  if (left_out > 0) {
    note("{}: leaving out {} rows with letters other than A, C, G and U", path.string(), left_out);
  }
  return measurements;
}

double root_mean_square_error(std::span<const Measurement> measurements, const Model& model) {
  double total = 0;
  for (const Measurement& measurement : measurements) {
    total += std::pow(measurement.predict(model) - measurement.energy, 2);
  }
  return std::sqrt(total / static_cast<double>(measurements.size()));
}

}  // namespace pleat::rna
