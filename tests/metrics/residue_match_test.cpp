#include "metrics/residue_match.h"

#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

/// A chain without atoms. A '/' stands for a break.
bio::Chain chain_of(std::string_view letters) {
  bio::Chain chain;
  for (int32_t i = 0; i < std::ssize(letters); ++i) {
    if (letters[i] != '/') {
      chain.sequence += letters[i];
      chain.residue_index.push_back(i);
    }
  }
  return chain;
}

std::string random_letters(Random& random, size_t length) {
  std::string letters(length, ' ');
  std::ranges::generate(letters, [&] { return bio::kLetters[random.below(bio::kAminoAcids)]; });
  return letters;
}

/// The model's letters in the places of their counterparts.
std::string aligned(std::string_view model, std::string_view native) {
  const bio::Chain chain = chain_of(model);
  std::string letters;
  for (const int place : match_residues(chain, chain_of(native), Match::kSequence)) {
    letters += place == kUnmatched ? '-' : chain.sequence[place];
  }
  return letters;
}

TEST(ResidueMatch, PutsAGapInARepeatWhereTheChainIsBroken) {
  EXPECT_EQ(aligned("MKVA/AAWLE", "MKVAAAAAWLE"), "MKVA--AAWLE");
  EXPECT_EQ(aligned("MKVAA/AWLE", "MKVAAAAAWLE"), "MKVAA--AWLE");
  EXPECT_THAT(match_residues(chain_of("MKAAAAW"), chain_of("MKA/AAW"), Match::kSequence),
              ::testing::ElementsAre(0, 1, 2, 4, 5, 6));
}

TEST(ResidueMatch, DoesNotStretchAChainToReachALetterInATag) {
  EXPECT_EQ(aligned("MQIFVKTLTG", "MGSSHHHHHHSMQIFVKTLTGLEG"), "-----------MQIFVKTLTG---");
}

TEST(ResidueMatch, PairsMutatedResiduesEvenAtEndsAndBreaks) {
  EXPECT_EQ(aligned("AQIFWKTA/VEPSDTIW", "MQIFVKTLTGKTITLEVEPSDTIE"), "AQIFWKTA--------VEPSDTIW");
}

TEST(ResidueMatch, PassesOverADeletedLoop) {
  EXPECT_EQ(aligned("MQIFVKTLEVEPSDT", "MQIFVKTLDGKNGWHEVEPSDT"), "MQIFVKTL-------EVEPSDT");
}

TEST(ResidueMatch, AlignsAChainTooLongForAFullTable) {
  Random random(Seed(2));
  const std::string native = random_letters(random, 200'000);
  std::string model = native;
  std::string expected = native;
  for (size_t start = 190'000; start > 0; start -= 10'000) {
    model[start + 50] = expected[start + 50] = 'X';
    model.replace(start, 30, "/");
    expected.replace(start, 30, 30, '-');
  }
  EXPECT_TRUE(aligned(model, native) == expected);
}

TEST(ResidueMatch, FindsALongChainAtEitherEndOfALongerOneButRefusesAnUnrelatedOne) {
  Random random(Seed(3));
  const std::string native = random_letters(random, 20'000);
  const std::string other = random_letters(random, 30'000);
  EXPECT_TRUE(aligned(native + other, native) == native);
  EXPECT_TRUE(aligned(other + native, native) == native);
  EXPECT_THAT([&] { aligned(other, native); }, testing::FailsWith("30000 and 20000", "limit"));
}

TEST(ResidueMatch, ByNumberHeedsInsertionCodesAndNotLetters) {
  const bio::Chain model{.sequence = "GGGG", .numbers = {"", "52A", "53", "54"}};
  const bio::Chain native{.sequence = "MKVL", .numbers = {"52", "52A", "", "54"}};
  EXPECT_THAT(match_residues(model, native, Match::kNumber),
              ::testing::ElementsAre(kUnmatched, 1, kUnmatched, 3));
}

}  // namespace
}  // namespace pleat::metrics
