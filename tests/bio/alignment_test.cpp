#include "bio/alignment.h"

#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;

Alignment read(std::string_view text) {
  return read_alignment(testing::Scratch().write("input", text));
}

auto reading(std::string_view text) {
  return [text] { read(text); };
}

std::string letters(const Alignment& alignment) {
  std::string text;
  for (const Token token : alignment.tokens) {
    text += kLetters[token];
  }
  return text;
}

TEST(Alignment, IsTheSameInEveryLayout) {
  for (const std::string_view text : {
           ">q\nMKV\n>h\naMgs-Bw\n",
           "#3\t1\r\n>ss_conf\r\n987\r\n>q\r\n.M..K\r\nV.\r\n\r\n>h x\r\naMgs-\r\nBw*",
           ">q\n-M--KV-\n>h\nAMGS-BW\n",
           ">q\n-m--kv-\n>h\namgs-bw\n",
           "# STOCKHOLM 1.0\nq .M..\nh aMgs\n#=GC RF .x..\n\nq KV-\nh\t-BW\n//\n",
       }) {
    SCOPED_TRACE(text);
    const Alignment alignment = read(text);
    EXPECT_EQ(alignment.query, "MKV");
    EXPECT_EQ(letters(alignment), "MKVM-D");
    EXPECT_THAT(alignment.deletions, ElementsAre(0, 0, 0, 1, 2, 0));
    EXPECT_EQ(alignment.insertions, 4);
  }
}

TEST(Alignment, CapsAHugeInsertionInsteadOfWrapping) {
  EXPECT_EQ(read(">q\nM\n>h\n" + std::string(70000, 'a') + "M\n").deletions[1], 65535);
}

TEST(Alignment, NamesTheRowAtFault) {
  EXPECT_THAT(reading(">q\nMKV\n>h\nMKVV\n"), FailsWith("input:3:", "'h'", "4 columns"));
  EXPECT_THAT(reading(">q\nMKV\n>h\nM?V\n"), FailsWith("input:4:", "'?'"));
  EXPECT_THAT(reading(">q\n---\n"), FailsWith("no residues"));
  EXPECT_THAT(reading("#3\t1\n"), FailsWith("no sequences"));
  EXPECT_THAT(reading("CLUSTAL W\n"), FailsWith("input:1:", "STOCKHOLM"));
  EXPECT_THAT(reading("# STOCKHOLM 1.0\nq MK\n//\nq MK\n//\n"), FailsWith("second alignment"));
}

TEST(Alignment, OfAComplexHasAllItsChainsInTheQuery) {
  EXPECT_EQ(read("#2,1\t1,1\n>101\t102\nMKV\n>101\nMK-\n").query, "MKV");
  EXPECT_EQ(letters(read("#2,1\t1,1\n>101\nMK-\n>102\n--V\n")), "MKVMK---V");
}

TEST(Alignment, RefusesTruncatedFiles) {
  EXPECT_THAT(reading(">q\nMKV\n>h\nMK"), FailsWith("truncated"));
  EXPECT_THAT(reading(">q\nMKV\n>h"), FailsWith("truncated"));
  EXPECT_THAT(reading("# STOCKHOLM 1.0\nq MKV\nh MKV\n"), FailsWith("truncated"));
}

TEST(Alignment, RepeatsAreRowsThatDifferOnlyInInsertions) {
  const Alignment kept = without_repeats(read(">q\nMK\n>a\nMaaR\n>b\nMgK\n>c\nMR\n"));
  EXPECT_EQ(letters(kept), "MKMR");
  EXPECT_THAT(kept.deletions, ElementsAre(0, 0, 0, 2));
}

TEST(Alignment, OfOneSequenceHasOneRow) {
  const Alignment alone = single_sequence("MUK");
  EXPECT_EQ(letters(alone), "MCK");
  EXPECT_THAT(alone.deletions, ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace pleat::bio
