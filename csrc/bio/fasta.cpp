#include "bio/fasta.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "bio/records.h"

namespace pleat::bio {
namespace {

/// GenBank and UniProt pages count the residues in the margin.
bool is_position(std::string_view word) {
  return word.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<std::string> read_chains(const Path& path, const Record& record) {
  std::vector<std::string> chains(1);
  bool stopped = false;
  for (const Line& line : record.body) {
    std::vector<std::string_view> pieces = words(line.text);
    std::erase_if(pieces, is_position);
    for (const std::string_view piece : pieces) {
      for (const char character : piece) {
        const auto byte = static_cast<unsigned char>(character);
        if (character == ':') {
          chains.emplace_back();
          stopped = false;
        } else if (character == '*') {
          stopped = true;
        } else if (std::isalpha(byte) == 0) {
          fail("{}:{}: {} is not a residue letter", path, line.number,
               describe_character(character));
        } else if (stopped) {
          fail(
              "{}:{}: the sequence goes on after a stop ('*') at residue {}; end it there or "
              "replace the stop",
              path, line.number, chains.back().size() + 1);
        } else {
          chains.back() += static_cast<char>(std::toupper(byte));
          check_length(path, record.name, std::ssize(chains.back()));
        }
      }
    }
  }
  return chains;
}

}  // namespace

std::vector<FastaRecord> read_fasta(const Path& path) {
  const std::string text = read_text(path);
  check_record_count(path, text);
  const std::vector<Record> records = split_records(text);
  if (records.empty()) {
    fail("{}: the file has no sequences", path);
  }
  if (records.size() > 1 && records[0].line == 0) {
    fail("{}:{}: there is text before the first '>' line", path, records[0].body[0].number);
  }
  std::vector<FastaRecord> found;
  for (const Record& record : records) {
    FastaRecord next{record.name.empty() ? format_stem(path) : std::string(record.name),
                     read_chains(path, record)};
    if (std::ranges::contains(next.chains, "")) {
      fail("{}:{}: '{}' has {}", path, std::max<int64_t>(record.line, 1), next.name,
           next.chains.size() == 1 ? "no residues" : "an empty chain beside a ':'");
    }
    found.push_back(std::move(next));
  }
  return found;
}

}  // namespace pleat::bio
