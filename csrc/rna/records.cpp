#include "rna/records.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "bio/records.h"

namespace pleat::rna {
namespace {

Record start_record(const Path& path, int64_t line, std::string name) {
  std::string place = fmt::format("{}:{}: record '{}'", path.string(), line, name);
  return {.name = std::move(name), .place = std::move(place)};
}

/// RNAfold ends a structure's line with its energy: "((....)) ( -1.20)".
std::string_view without_energy(std::string_view line) {
  const size_t open = line.rfind('(');
  const bool has_energy = open != std::string_view::npos && line.ends_with(')') &&
                          parse_number<double>(trim(line.substr(open + 1, line.size() - open - 2)));
  return has_energy ? line.substr(0, open) : line;
}

Record parse_entry(const Path& path, const bio::Record& entry) {
  const bool has_header = entry.line > 0;
  Record record = start_record(path, has_header ? entry.line : entry.body.front().number,
                               entry.name.empty() ? format_stem(path) : std::string(entry.name));
  std::string letters;
  std::string symbols;
  for (const bio::Line& line : entry.body) {
    if (!symbols.empty() || line.text.find_first_of(".()[]{}<") == 0) {
      symbols += fmt::to_string(fmt::join(words(without_energy(line.text)), ""));
    } else if (has_header || letters.empty()) {
      letters += fmt::to_string(fmt::join(words(line.text), ""));
    } else {
      fail("{}:{}: expected a '>' line before each sequence; CT and BPSEQ need .ct and .bpseq",
           path.string(), line.number);
    }
  }
  record.sequence = parse_sequence(letters, record.place);
  if (!symbols.empty()) {
    record.structure = parse_structure(symbols, record.sequence, record.place);
  }
  record.validation = std::ranges::contains(words(entry.description), "split=validation");
  return record;
}

std::vector<Record> parse_fasta(const Path& path, std::string_view text) {
  std::vector<Record> records;
  for (const bio::Record& entry : bio::split_records(text)) {
    records.push_back(parse_entry(path, entry));
  }
  return records;
}

/// A line of a CT or BPSEQ file.
struct Row {
  int64_t line;
  std::vector<std::string_view> fields;
};

/// What the two formats' rows hold. Both start with the base's number and letter.
struct Columns {
  std::string_view names;
  size_t partner;
  std::optional<size_t> next;  ///< 0 in this column ends a strand.
};

constexpr Columns kCtColumns{"number, base, previous, next, partner", 4, 3};
constexpr Columns kBpseqColumns{"number, base, partner", 2, std::nullopt};

std::vector<Row> split_rows(std::string_view text) {
  std::vector<Row> rows;
  int64_t number = 0;
  for (const std::string_view line : lines(text)) {
    ++number;
    if (!line.empty() && !line.starts_with('#')) {
      rows.push_back({number, words(line)});
    }
  }
  return rows;
}

Record parse_rows(const Path& path, Record record, std::span<const Row> rows, Columns columns) {
  const int length = static_cast<int>(rows.size());
  std::string letters;
  for (int i = 0; i < length; ++i) {
    const auto& [line, fields] = rows[i];
    const auto partner =
        fields.size() > columns.partner ? parse_number<int>(fields[columns.partner]) : std::nullopt;
    if (!partner || parse_number<int>(fields[0]) != i + 1 || fields[1].size() != 1 ||
        std::isalpha(static_cast<unsigned char>(fields[1][0])) == 0) {
      fail("{}:{}: expected the row of base {}: {}", path.string(), line, i + 1, columns.names);
    }
    if (*partner < 0 || *partner > length || *partner == i + 1) {
      fail("{}:{}: base {} of {} cannot pair with {}", path.string(), line, i + 1, length,
           *partner);
    }
    record.structure.push_back(*partner - 1);
    letters += fields[1];
    if (columns.next && fields[*columns.next] == "0" && i + 1 < length) {
      letters += '&';
    }
  }
  for (int i = 0; i < length; ++i) {
    const int j = record.structure[i];
    if (j != kUnpaired && record.structure[j] != i) {
      fail("{}:{}: unbalanced structure: base {} pairs with {}, whose partner is {}", path.string(),
           rows[i].line, i + 1, j + 1, record.structure[j] + 1);
    }
  }
  record.sequence = parse_sequence(letters, record.place);
  return record;
}

std::vector<Record> parse_ct(const Path& path, std::string_view text) {
  const std::vector<Row> all = split_rows(text);
  std::vector<Record> records;
  for (std::span rows = all; !rows.empty();) {
    const Row& header = rows.front();
    const size_t length = parse_number<size_t>(header.fields[0]).value_or(0);
    if (length == 0) {
      fail("{}:{}: expected a header that starts with the length", path.string(), header.line);
    }
    if (length >= rows.size()) {
      fail("{}:{}: length mismatch: the header says {} bases, and {} rows follow", path.string(),
           header.line, length, rows.size() - 1);
    }
    // Titles are free text, often an energy, so the file names its structures.
    const std::string suffix = records.empty() ? "" : fmt::format(".{}", records.size() + 1);
    records.push_back(parse_rows(path, start_record(path, header.line, format_stem(path) + suffix),
                                 rows.subspan(1, length), kCtColumns));
    rows = rows.subspan(length + 1);
  }
  return records;
}

std::vector<Record> parse_bpseq(const Path& path, std::string_view text) {
  const std::vector<Row> rows = split_rows(text);
  // The Comparative RNA Web's files start with a few lines of prose.
  const auto first = std::ranges::find_if(
      rows, [](const Row& row) { return parse_number<int>(row.fields[0]).has_value(); });
  if (first == rows.end()) {
    fail("{}: expected rows of {}", path.string(), kBpseqColumns.names);
  }
  return {parse_rows(path, start_record(path, first->line, format_stem(path)), {first, rows.end()},
                     kBpseqColumns)};
}

std::vector<Record> parse_file(const Path& path) {
  const std::string extension = format_extension(path);
  const auto parse = extension == ".ct"      ? parse_ct
                     : extension == ".bpseq" ? parse_bpseq
                                             : parse_fasta;
  std::vector<Record> records = parse(path, read_text(path));
  if (records.empty()) {
    fail("{}: there are no sequences", path.string());
  }
  return records;
}

std::vector<Record> parse_folder(const Path& folder) {
  std::map<std::string, Path> files;  // By the name that their records take
  int64_t others = 0;
  std::error_code error;
  for (const Path& file : std::filesystem::directory_iterator(folder, error)) {
    if (file.filename().native().starts_with('.')) {
      continue;
    }
    const std::string extension = format_extension(file);
    if (extension != ".ct" && extension != ".bpseq" && extension != ".dbn") {
      ++others;
    } else if (const auto [twin, is_new] = files.try_emplace(format_stem(file), file); !is_new) {
      fail("{}: {} and {} would count one molecule twice; remove or rename one", folder,
           twin->second.filename(), file.filename());
    }
  }
  if (files.empty()) {
    fail("{}: {}", folder, error ? error.message() : "the folder has no .ct, .bpseq or .dbn files");
  }
  std::vector<Record> records;
  for (const auto& [name, file] : files) {
    std::ranges::move(parse_file(file), std::back_inserter(records));
  }
  if (others > 0) {
    note("{}: leaving out {} entries that are not .ct, .bpseq or .dbn files", folder, others);
  }
  return records;
}

}  // namespace

std::vector<Record> read_records(const Path& path) {
  std::error_code unreadable;  // parse_file names the cause.
  std::vector<Record> records =
      std::filesystem::is_directory(path, unreadable) ? parse_folder(path) : parse_file(path);
  const auto count = std::ranges::count_if(
      records, [](const Record& record) { return record.sequence.unknown_letters() > 0; });
  if (count > 0) {
    note("{}: letters other than A, C, G, U and T are read as N, in {} of {} records", path, count,
         records.size());
  }
  return records;
}

void require_structures(std::span<const Record> records) {
  for (const Record& record : records) {
    if (record.structure.empty()) {
      fail("{}: there is no structure", record.place);
    }
  }
}

}  // namespace pleat::rna
