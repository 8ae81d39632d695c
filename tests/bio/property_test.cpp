#include <fstream>

#include <fmt/ranges.h>

#include "base/random.h"
#include "bio/alignment.h"
#include "bio/fasta.h"
#include "bio/structure.h"
#include "tests/bio/pdb_text.h"
#include "tests/support/chains.h"
#include "tests/support/support.h"

/// Made-up records, saved in random styles, must read back as they were made. Spoilt at random,
/// they must read as something sound or fail with one line. Each round has a seed of its own.
namespace pleat::bio {
namespace {

constexpr int kRounds = 300;
constexpr int kMutantsPerRound = 10;

std::string draw_text(Random& random, std::string_view alphabet, int64_t length) {
  std::string text(length, ' ');
  std::ranges::generate(text, [&] { return alphabet[random.below(std::ssize(alphabet))]; });
  return text;
}

std::string draw_residues(Random& random, int64_t length) {
  return draw_text(random, kLetters.substr(0, kAminoAcids), length);
}

/// Lines, as some editor on some system would save them.
std::string save(Random& random, const std::vector<std::string>& lines) {
  const std::string_view ending = std::array{"\n", "\r\n", "\r"}[random.below(3)];
  std::string text = random.below(4) == 0 ? "\xEF\xBB\xBF" : "";
  for (const std::string& line : lines) {
    text.append(line).append(random.below(2), ' ').append(ending);
    text.append(random.below(8) == 0 ? ending : "");
  }
  return text.substr(0, text.size() - random.below(2) * ending.size());
}

void add_wrapped(std::vector<std::string>& lines, const std::string& text, size_t width) {
  for (size_t start = 0; start < text.size(); start += width) {
    lines.push_back(text.substr(start, width));
  }
}

/// An alignment, and its rows with insertions in lower case and padded by dots.
struct MadeAlignment {
  Alignment expected;
  std::vector<std::string> rows;

  explicit MadeAlignment(Random& random)
      : expected{draw_residues(random, 1 + random.below(30))}, rows(1 + random.below(6)) {
    const int64_t length = expected.length();
    const std::string room = draw_text(random, {"\0\0\0\1\3", 5}, length + 1);  // Before a column
    for (std::string& row : rows) {
      const bool is_query = &row == rows.data();
      const std::string columns = is_query ? expected.query : draw_text(random, kLetters, length);
      for (int64_t column = 0; column <= length; ++column) {
        const int64_t inserted = is_query ? 0 : random.below(room[column] + 1);
        row.append(lower_case(draw_residues(random, inserted)))
            .append(room[column] - inserted, '.');
        expected.insertions += inserted;
        if (column < length) {
          row += columns[column];
          expected.tokens.push_back(static_cast<Token>(kLetters.find(columns[column])));
          expected.deletions.push_back(static_cast<uint16_t>(inserted));
        }
      }
    }
  }

  std::string a3m(Random& random) const {
    const bool keeps_dots = random.below(2) == 0;
    std::vector<std::string> lines;
    for (std::string row : rows) {
      if (!keeps_dots) {
        std::erase(row, '.');
      }
      lines.emplace_back(">name and\tmore");
      add_wrapped(lines, row, 1 + random.below(80));
    }
    return save(random, lines);
  }

  std::string stockholm(Random& random) const {
    const size_t width = 1 + random.below(80);
    std::vector<std::string> lines{"# STOCKHOLM 1.0", "#=GS row0 DE the query"};
    for (size_t start = 0; start < rows[0].size(); start += width) {
      for (size_t index = 0; index < rows.size(); ++index) {
        lines.push_back(fmt::format("row{}  {}", index, rows[index].substr(start, width)));
      }
      lines.emplace_back("#=GC RF xx");
    }
    lines.emplace_back("//");
    return save(random, lines);
  }
};

struct MadeFasta {
  std::vector<FastaRecord> expected;
  std::string text;

  explicit MadeFasta(Random& random) : expected(1 + random.below(4)) {
    std::vector<std::string> lines;
    for (FastaRecord& record : expected) {
      record.name = draw_text(random, "ab1|/=.,>", 1 + random.below(8));
      record.chains.resize(1 + random.below(3));
      std::ranges::generate(record.chains,
                            [&] { return draw_residues(random, 1 + random.below(40)); });
      const std::string body =
          fmt::format("{}{}", fmt::join(record.chains, ":"), random.below(2) == 0 ? "*" : "");
      lines.push_back(">" + record.name + " described");
      add_wrapped(lines, random.below(2) == 0 ? lower_case(body) : body, 1 + random.below(80));
    }
    text = save(random, lines);
  }
};

/// Replaces a few stretches by nothing, by other parts of the text, by syntax or by any bytes.
std::string mutate(Random& random, std::string text) {
  for (int64_t edits = 1 + random.below(3); edits > 0; --edits) {
    const auto somewhere = [&] { return random.below(std::ssize(text) + 1); };
    const std::array<std::string, 4> patches{
        "", text.substr(somewhere(), random.below(100)),
        draw_text(random, ">#/*:.,-~ \t\r\n019aZ", 1 + random.below(3)),
        std::string(1, static_cast<char>(random.below(256)))};
    const size_t removed = random.below(20) == 0 ? text.size() : random.below(4);
    const size_t start = somewhere();
    text.replace(start, removed, patches[random.below(patches.size())]);
  }
  return text;
}

class Parsers : public ::testing::Test {
 protected:
  const Path& file_with(std::string_view text) const {
    std::filesystem::remove(file_);  // Some file systems flush a file that is overwritten.
    std::ofstream(file_, std::ios::binary) << text;
    return file_;
  }

  /// `check` reads a file and asserts what must hold of whatever it reads.
  void fuzz(const auto& make_text, const auto& check) const {
    int refused = 0;
    for (int round = 0; round < kRounds && !HasFailure(); ++round) {
      Random random(Seed(round).at("fuzz"));
      const std::string text = make_text(random);
      for (int mutant = 0; mutant < kMutantsPerRound; ++mutant) {
        SCOPED_TRACE(fmt::format("round {}, mutant {}", round, mutant));
        try {
          check(file_with(mutate(random, text)));
        } catch (const InputError& error) {
          ++refused;
          EXPECT_THAT(error.what(), ::testing::StartsWith(file_.string() + ":"));
          EXPECT_THAT(error.what(), ::testing::Not(::testing::HasSubstr("\n")));
        }
      }
    }
    // The mutants are neither all harmless nor all hopeless.
    EXPECT_GT(refused, kRounds);
    EXPECT_LT(refused, kRounds * (kMutantsPerRound - 1));
  }

 private:
  testing::Scratch scratch_;
  Path file_ = scratch_ / "input";
};

TEST_F(Parsers, ReadAnyAlignmentBackFromA3mAndStockholm) {
  for (int round = 0; round < kRounds; ++round) {
    Random random(Seed(round).at("alignment"));
    const MadeAlignment made(random);
    const auto& [query, tokens, deletions, insertions, species] = made.expected;
    for (const std::string& text : {made.a3m(random), made.stockholm(random)}) {
      ASSERT_THAT(read_alignment(file_with(text)),
                  ::testing::FieldsAre(query, tokens, deletions, insertions, ::testing::_))
          << text;
    }
  }
}

TEST_F(Parsers, ReadAnyFastaBack) {
  for (int round = 0; round < kRounds; ++round) {
    Random random(Seed(round).at("fasta"));
    const MadeFasta made(random);
    const auto are_same = [](const FastaRecord& a, const FastaRecord& b) {
      return a.name == b.name && a.chains == b.chains;
    };
    ASSERT_TRUE(std::ranges::equal(read_fasta(file_with(made.text)), made.expected, are_same))
        << made.text;
  }
}

TEST_F(Parsers, ReadASpoiltAlignmentAsARectangleOrRefuseIt) {
  const auto make_text = [](Random& random) {
    const MadeAlignment made(random);
    return random.below(2) == 0 ? made.a3m(random) : made.stockholm(random);
  };
  fuzz(make_text, [](const Path& file) {
    const Alignment alignment = read_alignment(file);
    ASSERT_THAT(alignment.query, ::testing::MatchesRegex("[A-Z]+"));
    ASSERT_EQ(alignment.tokens.size(), alignment.depth() * alignment.length());
    ASSERT_EQ(alignment.deletions.size(), alignment.tokens.size());
    EXPECT_LE(std::ranges::max(alignment.tokens), kGap);
    EXPECT_TRUE(std::ranges::equal(alignment.row(0), single_sequence(alignment.query).tokens));
  });
}

TEST_F(Parsers, ReadSpoiltFastaAsLettersOrRefuseIt) {
  fuzz([](Random& random) { return MadeFasta(random).text; },
       [](const Path& file) {
         for (const FastaRecord& record : read_fasta(file)) {
           EXPECT_FALSE(record.name.empty());
           EXPECT_THAT(record.chains, ::testing::Each(::testing::MatchesRegex("[A-Z]+")));
         }
       });
}

TEST_F(Parsers, ReadASpoiltStructureAsWholeChainsOrRefuseIt) {
  const auto make_text = [](Random& random) {
    if (random.below(2) == 0) {
      return testing::toy_mmcif({{"KSVG", "A"}, {"GAK", "B", 2}});
    }
    return "REVDAT   1   08-APR-99 1ABC    0\n" + testing::seqres("GLY MSE SER ALA LYS") +
           testing::trace("MSE SER", 7, 0) + testing::trace("LYS", 10, 20) + "END\n";
  };
  fuzz(make_text, [](const Path& file) {
    for (const Chain& chain : read_structure(file).chains) {
      EXPECT_THAT(chain.sequence, ::testing::MatchesRegex("[A-Z]+"));
      EXPECT_THAT((std::array{chain.residues.size(), chain.components.size(), chain.numbers.size(),
                              chain.residue_index.size(), chain.b_factors.size()}),
                  ::testing::Each(chain.sequence.size()));
    }
  });
}

}  // namespace
}  // namespace pleat::bio
