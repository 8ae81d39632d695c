#include "bio/template_hits.h"

#include <cctype>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "bio/pairwise.h"
#include "bio/records.h"

namespace pleat::bio {
namespace {

bool is_letter(char character) { return std::isalpha(static_cast<unsigned char>(character)) != 0; }
bool is_lower(char character) { return std::islower(static_cast<unsigned char>(character)) != 0; }

void check_row(const Path& file, const Line& row) {
  for (const char character : row.text) {
    if (!is_letter(character) && character != '-' && character != '.') {
      fail("{}:{}: {} is neither a residue nor a gap", file, row.number,
           describe_character(character));
    }
  }
}

std::string letters_of(std::string_view row) {
  std::string letters;
  for (const char character : row) {
    if (is_letter(character)) {
      letters += static_cast<char>(std::toupper(character));
    }
  }
  return letters;
}

/// `has_query` marks the columns of `row` that have a residue of the query, from `start` on.
TemplateHit make_hit(std::string_view name, std::string_view row,
                     const std::vector<bool>& has_query, size_t start, size_t query_length) {
  TemplateHit hit{std::string(name), letters_of(row), Positions(query_length, kUnaligned)};
  int32_t position = 0;
  for (size_t column = 0; column < row.size(); ++column) {
    if (has_query[column] && is_letter(row[column])) {
      hit.positions[start] = position;
    }
    start += has_query[column] ? 1 : 0;
    position += is_letter(row[column]) ? 1 : 0;
  }
  return hit;
}

/// One of HHsearch's alignments: a '>' line, a line of scores, and blocks of Q and T lines.
class HhrAlignment {
 public:
  HhrAlignment(Path file, const Record& record) : file_(std::move(file)), record_(&record) {
    for (const Line& line : record.body) {
      const std::vector<std::string_view> fields = words(line.text);
      if (fields[0] == "Q" || fields[0] == "T") {
        add(line.number, fields, fields[0] == "Q" ? query_ : hit_);
      } else if (fields[0] == "Match_columns") {
        fail("{}:{}: the results of a second search start here; keep only one", file_, line.number);
      }
    }
    const std::optional<double> columns = score("Aligned_cols=");
    if (!columns || static_cast<double>(hit_.row.size()) < *columns ||
        hit_.row.size() != query_.row.size()) {
      fail("{}:{}: the alignment of hit {} is incomplete; is the file truncated?", file_,
           record.line, record.name);
    }
  }

  /// Versions before HH-suite 2 do not state it.
  double sum_of_probabilities() const { return score("Sum_probs=").value_or(0); }

  TemplateHit on(std::string_view query) const {
    const std::string stretch = letters_of(query_.row);
    // The search may have been made with a longer or shorter form of the query.
    std::optional<size_t> start = find_stretch(query, stretch, query_.start);
    start = start ? start : find_stretch(query, stretch);
    if (!start) {
      fail("{}:{}: these hits are for another query: this one does not have the residues {}", file_,
           record_->line, stretch);
    }
    std::vector<bool> has_query;
    std::ranges::transform(query_.row, std::back_inserter(has_query), is_letter);
    return make_hit(record_->name, hit_.row, has_query, *start, query.size());
  }

 private:
  struct Side {
    std::string_view name;
    size_t start = 0;  ///< From 0
    std::string row;
  };

  std::optional<double> score(std::string_view key) const {
    for (const std::string_view field : words(record_->body.empty() ? "" : record_->body[0].text)) {
      if (field.starts_with(key)) {
        return parse_number<double>(field.substr(key.size()));
      }
    }
    return std::nullopt;
  }

  /// A line such as "T 1HF9_B  10 ISHHAK-EIE  18 (41)". Only the first sequence of a side counts.
  void add(int64_t number, const std::vector<std::string_view>& fields, Side& side) const {
    const std::string_view name = fields.size() > 1 ? fields[1] : "";
    if (name == "Consensus" || is_annotation(name) || (!side.name.empty() && name != side.name)) {
      return;
    }
    const auto first = fields.size() == 6 ? parse_number<int32_t>(fields[2]) : std::nullopt;
    const auto last = fields.size() == 6 ? parse_number<int32_t>(fields[4]) : std::nullopt;
    if (!first || !last) {
      fail("{}:{}: expected '{} NAME FIRST RESIDUES LAST (LENGTH)'; is the file truncated?", file_,
           number, fields[0]);
    }
    check_row(file_, {number, fields[3]});
    const int64_t residues = std::ranges::count_if(fields[3], is_letter);
    if (residues > 0 && (*first < 1 || int64_t{*last} - *first + 1 != residues)) {
      fail("{}:{}: the line has {} residues, but numbers them {} to {}", file_, number, residues,
           *first, *last);
    }
    if (side.name.empty()) {
      side = {name, static_cast<size_t>(*first) - 1};
    }
    side.row += fields[3];
  }

  Path file_;
  const Record* record_;
  Side query_;
  Side hit_;
};

std::vector<TemplateHit> read_hhr(const Path& file, std::string_view query) {
  const std::string text = read_text(file);
  check_record_count(file, text);
  const std::vector<Record> records = split_records(text);
  const auto heads_table = [](const Line& line) { return line.text.starts_with("No Hit"); };
  if (records.empty() || std::ranges::none_of(records[0].body, heads_table)) {
    fail("{}: expected HHsearch's results, which have a table headed 'No Hit'", file);
  }
  if (records.size() == 1 && !heads_table(records[0].body.back()) &&
      records[0].body.back().text != "Done!") {
    fail("{}: the table of hits is followed by no alignments; is the file truncated?", file);
  }
  std::vector<HhrAlignment> alignments;
  for (const Record& record : std::span(records).subspan(1)) {
    alignments.emplace_back(file, record);
  }
  std::ranges::stable_sort(alignments, std::greater(), &HhrAlignment::sum_of_probabilities);
  std::vector<TemplateHit> hits;
  hits.reserve(alignments.size());
  for (const HhrAlignment& alignment : alignments) {
    hits.push_back(alignment.on(query));
  }
  return hits;
}

/// What hmmsearch's annotation lines add to its rows.
struct Markup {
  std::string reference;  ///< "#=GC RF", with a letter in each column of the profile
  std::set<std::string_view> nucleic_acids;

  explicit Markup(std::string_view text) {
    for (const std::string_view line : lines(text)) {
      if (line.starts_with("#=GS") && line.contains("mol:na")) {
        nucleic_acids.insert(words(line.substr(4))[0]);
      } else if (line.starts_with("#=GC")) {
        const std::vector<std::string_view> fields = words(line);
        reference += fields.size() == 3 && fields[1] == "RF" ? fields[2] : "";
      }
    }
  }

  /// Without a reference line, an insertion is told by its lower case and its dots.
  std::vector<bool> profile_columns(std::string_view row) const {
    std::vector<bool> columns;
    for (const char mark : reference.empty() ? row : reference) {
      columns.push_back(reference.empty() ? mark != '.' && !is_lower(mark) : is_letter(mark));
    }
    return columns;
  }
};

std::vector<TemplateHit> read_hmmsearch(const Path& file, std::string_view query) {
  if (std::filesystem::is_regular_file(file) && std::filesystem::is_empty(file)) {
    return {};  // As hmmsearch leaves it if it finds nothing.
  }
  const std::string text = read_text(file);
  if (!is_stockholm(text)) {
    fail("{}: expected hmmsearch's alignment (-A), which starts with '# STOCKHOLM 1.0'", file);
  }
  const Markup markup(text);
  std::vector<TemplateHit> hits;
  for (const Record& record : stockholm_rows(file, text)) {
    std::string row;
    for (const Line& line : record.body) {
      check_row(file, line);
      row += line.text;
    }
    const std::vector<bool> has_query = markup.profile_columns(row);
    if (row.size() != has_query.size()) {
      fail("{}:{}: row '{}' has {} columns, but the '#=GC RF' line has {}", file, record.line,
           record.name, row.size(), has_query.size());
    }
    if (const auto length = std::ranges::count(has_query, true); length != std::ssize(query)) {
      fail(
          "{}:{}: the profile has {} positions, but the query has {} residues; these hits are for "
          "another query, or hmmbuild was run without --hand",
          file, record.line, length, query.size());
    }
    if (!markup.nucleic_acids.contains(record.name)) {
      const std::string_view name =
          record.name.substr(0, record.name.rfind('/'));  // "1aki_A/1-128"
      hits.push_back(make_hit(name, row, has_query, 0, query.size()));
    }
  }
  return hits;
}

}  // namespace

std::vector<TemplateHit> read_hits(const Path& file, std::string_view query) {
  return format_extension(file) == ".hhr" ? read_hhr(file, query) : read_hmmsearch(file, query);
}

}  // namespace pleat::bio
