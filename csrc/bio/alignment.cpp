#include "bio/alignment.h"

#include <cctype>
#include <limits>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "bio/colabfold.h"
#include "bio/records.h"

namespace pleat::bio {
namespace {

/// What each byte of a row means: a token, which fills a column of the file, or one of these.
enum : Token { kInserted = kTokens, kPadding, kInvalid };
using Alphabet = std::array<Token, 256>;

/// In A3M, lower case is inserted between columns. In a grid, every character is a column.
enum class Layout { kA3m, kGrid };

constexpr Alphabet make_alphabet(Layout layout) {
  Alphabet alphabet{};
  alphabet.fill(kInvalid);
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    alphabet[letter] = aligned_token(letter);
    alphabet[letter - 'A' + 'a'] = layout == Layout::kA3m ? Token{kInserted} : alphabet[letter];
  }
  alphabet['-'] = alphabet['~'] = kGap;
  alphabet['.'] = layout == Layout::kA3m ? Token{kPadding} : kGap;
  alphabet[' '] = alphabet['\t'] = kPadding;
  return alphabet;
}

/// Lays rows on the columns where the query has a residue.
class AlignmentBuilder {
 public:
  AlignmentBuilder(Path path, const Record& query, Layout layout)
      : path_(std::move(path)), alphabet_(make_alphabet(layout)) {
    for_each_character(query, [&](unsigned char character, Token token) {
      if (token <= kGap) {
        is_query_column_.push_back(token != kGap ? 1 : 0);
      }
      if (token < kGap) {
        alignment_.query += static_cast<char>(std::toupper(character));
        check_length(path_, query.name, alignment_.length());
      }
    });
    if (alignment_.query.empty()) {
      fail("{}:{}: the query '{}' has no residues", path_, query.line, query.name);
    }
  }

  Alignment build(std::span<const Record> rows) && {
    for (const Record& row : rows) {
      add(row, &row == &rows.back());
    }
    return std::move(alignment_);
  }

 private:
  void for_each_character(const Record& row, const auto& visit) const {
    for (const Line& line : row.body) {
      std::string_view text = line.text;
      if (&line == &row.body.back() && text.ends_with('*')) {  // A translated stop codon.
        text.remove_suffix(1);
      }
      for (const unsigned char character : text) {
        const Token token = alphabet_[character];
        if (token == kInvalid) {
          fail("{}:{}: {} in row '{}' is neither a residue nor a gap", path_, line.number,
               describe_character(static_cast<char>(character)), row.name);
        }
        visit(character, token);
      }
    }
  }

  void add(const Record& row, bool is_last) {
    constexpr int64_t kMostDeletions = std::numeric_limits<uint16_t>::max();
    const size_t start = alignment_.tokens.size();
    alignment_.tokens.resize(start + alignment_.length());
    alignment_.deletions.resize(start + alignment_.length());
    Token* tokens = &alignment_.tokens[start];
    uint16_t* deletions = &alignment_.deletions[start];
    const std::span is_query_column(is_query_column_);
    size_t column = 0;
    int64_t inserted = 0;
    int64_t inserted_before = 0;
    for_each_character(row, [&](unsigned char, Token token) {
      if (token <= kGap && column < is_query_column.size() && is_query_column[column] != 0) {
        *tokens++ = token;
        *deletions++ = static_cast<uint16_t>(std::min(inserted - inserted_before, kMostDeletions));
        inserted_before = inserted;
      } else if (token != kGap && token != kPadding) {
        ++inserted;
      }
      column += token <= kGap ? 1 : 0;
    });
    if (column != is_query_column.size()) {
      fail("{}:{}: row '{}' has {} columns, but the query has {}{}", path_, row.line, row.name,
           column, is_query_column.size(),
           is_last && column < is_query_column.size() ? "; is the file truncated?" : "");
    }
    alignment_.insertions += inserted;
    alignment_.species.push_back(species_of(row.name, row.description));
  }

  Path path_;
  Alphabet alphabet_;
  std::vector<uint8_t> is_query_column_;
  Alignment alignment_;
};

std::vector<Record> a3m_rows(const Path& path, std::string_view text) {
  check_record_count(path, text);
  std::vector<Record> rows = split_records(text);
  if (!rows.empty() && rows[0].line == 0) {
    fail("{}:{}: expected a '>' line (A3M) or '# STOCKHOLM 1.0'", path, rows[0].body[0].number);
  }
  std::erase_if(rows, [](const Record& row) { return is_annotation(row.name); });
  return rows;
}

bool has_lower_case(const Record& row) {
  return std::ranges::any_of(row.body, [](const Line& line) {
    return std::ranges::any_of(line.text, [](unsigned char c) { return std::islower(c) != 0; });
  });
}

std::vector<Record> rows_of(const Path& path, std::string_view text) {
  std::vector<Record> rows = is_stockholm(text) ? stockholm_rows(path, text) : a3m_rows(path, text);
  if (rows.empty()) {
    fail("{}: the alignment has no sequences", path);
  }
  return rows;
}

Alignment on_first_row(const Path& path, std::string_view text) {
  const std::vector<Record> rows = rows_of(path, text);
  // A query cannot insert into itself, so lower case there means aligned FASTA or A2M.
  const Layout layout =
      is_stockholm(text) || has_lower_case(rows[0]) ? Layout::kGrid : Layout::kA3m;
  return AlignmentBuilder(path, rows[0], layout).build(rows);
}

/// A file with no paired rows gains one that has all the queries.
Alignment on_declared_chains(const Path& path, std::string_view text,
                             std::span<const Declaration> chains) {
  std::vector<Record> rows = rows_of(path, text);
  const std::string queries = find_queries(path, chains, rows);
  const Record first{rows[0].name, rows[0].line, {{rows[0].line, queries}}};
  if (aligned_letters(rows[0]) != queries) {
    rows.insert(rows.begin(), first);
  }
  return AlignmentBuilder(path, first, Layout::kA3m).build(rows);
}

Alignment columns_of(const Alignment& alignment, int64_t start, int64_t length) {
  Alignment part{.query = alignment.query.substr(start, length)};
  for (int64_t place = start; place < std::ssize(alignment.tokens); place += alignment.length()) {
    std::copy_n(&alignment.tokens[place], length, std::back_inserter(part.tokens));
    std::copy_n(&alignment.deletions[place], length, std::back_inserter(part.deletions));
  }
  return part;
}

}  // namespace

void Alignment::append(const Alignment& other) {
  species.resize(depth());
  species.insert(species.end(), other.species.begin(), other.species.end());
  tokens.insert(tokens.end(), other.tokens.begin(), other.tokens.end());
  deletions.insert(deletions.end(), other.deletions.begin(), other.deletions.end());
  insertions += other.insertions;
}

Alignment parse_alignment(const Path& path, std::string_view text) {
  const std::vector<Declaration> declared = read_declarations(path, text);
  Alignment alignment = on_first_row(path, text);
  if (declared.size() > 1 && total_length(declared) > alignment.length()) {
    return on_declared_chains(path, text, declared);
  }
  return alignment;
}

Alignment read_alignment(const Path& path) { return parse_alignment(path, read_text(path)); }

std::vector<DeclaredEntity> read_entities(const Path& path) {
  const std::string text = read_text(path);
  const std::vector<Declaration> declared = read_declarations(path, text);
  std::vector<DeclaredEntity> entities;
  if (declared.empty() || (declared.size() == 1 && declared[0].copies == 1)) {
    entities.push_back({on_first_row(path, text)});
    return entities;
  }
  const Alignment whole = on_declared_chains(path, text, declared);
  for (int64_t start = 0; const auto& [length, copies] : declared) {
    entities.push_back({columns_of(whole, start, length), copies});
    start += length;
  }
  return entities;
}

Alignment single_sequence(std::string_view sequence) {
  Alignment alignment{.query = std::string(sequence)};
  std::ranges::transform(sequence, std::back_inserter(alignment.tokens), aligned_token);
  alignment.deletions.resize(sequence.size());
  return alignment;
}

Alignment without_repeats(const Alignment& alignment) {
  Alignment kept{.query = alignment.query, .insertions = alignment.insertions};
  std::unordered_set<std::string_view> seen;
  for (int64_t index = 0; index < alignment.depth(); ++index) {
    const std::span<const Token> row = alignment.row(index);
    if (seen.emplace(reinterpret_cast<const char*>(row.data()), row.size()).second) {
      const auto deletions = alignment.deletions.begin() + index * alignment.length();
      kept.tokens.insert(kept.tokens.end(), row.begin(), row.end());
      kept.deletions.insert(kept.deletions.end(), deletions, deletions + alignment.length());
      if (index < std::ssize(alignment.species)) {
        kept.species.push_back(alignment.species[index]);
      }
    }
  }
  return kept;
}

Alignment widened(const Alignment& part, std::string_view sequence, int64_t start) {
  Alignment whole = single_sequence(sequence);
  whole.insertions = part.insertions;
  whole.species = part.species;
  whole.tokens.resize(part.depth() * whole.length(), kGap);
  whole.deletions.resize(whole.tokens.size());
  for (int64_t row = 1; row < part.depth(); ++row) {
    const int64_t place = row * whole.length() + start;
    std::ranges::copy(part.row(row), &whole.tokens[place]);
    std::copy_n(&part.deletions[row * part.length()], part.length(), &whole.deletions[place]);
  }
  return whole;
}

}  // namespace pleat::bio
