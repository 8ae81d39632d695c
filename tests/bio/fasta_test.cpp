#include "bio/fasta.h"

#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;
using ::testing::FieldsAre;

std::vector<FastaRecord> read(std::string_view text) {
  return read_fasta(testing::Scratch().write("pasted.fa", text));
}

TEST(Fasta, SplitsRecordsAndChains) {
  EXPECT_THAT(
      read("; note\r\n> a b\r\nmk*:\r\nVU\r\n\r\n>a\tc\nG*"),
      ElementsAre(FieldsAre("a", ElementsAre("MK", "VU")), FieldsAre("a", ElementsAre("G"))));
}

TEST(Fasta, ReadsASequencePastedWithItsMargin) {
  EXPECT_THAT(read("  1 mkv lle\n  7 gg\n"),
              ElementsAre(FieldsAre("pasted", ElementsAre("MKVLLEGG"))));
}

TEST(Fasta, ReadsJoinedFilesThatEachHadAByteOrderMark) {
  EXPECT_THAT(read("\xEF\xBB\xBF>a\nMK\n\xEF\xBB\xBF>b\nV\n"),
              ElementsAre(FieldsAre("a", ElementsAre("MK")), FieldsAre("b", ElementsAre("V"))));
}

TEST(Fasta, RefusesWhatIsAmbiguous) {
  EXPECT_THAT([] { read(">a\nMK*\nV\n"); }, FailsWith("pasted.fa:3:", "stop"));
  EXPECT_THAT([] { read(">a\nMK-V\n"); }, FailsWith("pasted.fa:2:", "'-'"));
  EXPECT_THAT([] { read(">a\nMK::V\n"); }, FailsWith("empty chain"));
  EXPECT_THAT([] { read(">a\n>b\nMK\n"); }, FailsWith("'a' has no residues"));
  EXPECT_THAT([] { read("MK\n>b\nMK\n"); }, FailsWith("before the first '>'"));
  EXPECT_THAT([] { read("\n\n"); }, FailsWith("no sequences"));
}

}  // namespace
}  // namespace pleat::bio
