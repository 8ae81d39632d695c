#include "base/limits.h"

#include <fstream>

#include <zlib.h>

#include "bio/alignment.h"
#include "bio/fasta.h"
#include "bio/structure.h"
#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using testing::FailsWith;

std::string repeated(std::string_view text, int64_t times) {
  std::string all;
  for (int64_t i = 0; i < times; ++i) {
    all += text;
  }
  return all;
}

class Limits : public ::testing::Test {
 protected:
  Path file_with(std::string_view text) const { return scratch_.write("input", text); }

 private:
  testing::Scratch scratch_;
};

TEST_F(Limits, AHugeFileIsRefusedUnread) {
  const Path file = file_with(">a\n");
  std::filesystem::resize_file(file, limits::kFileBytes + 1);
  EXPECT_THAT([&] { read_fasta(file); }, FailsWith("input", "limit is 4 GiB"));
}

TEST_F(Limits, AGzipBombIsRefusedBeforeItsEnd) {
  const Path file = file_with("");
  gzFile stream = gzopen(file.c_str(), "wb");
  gzputs(stream, std::string(1 << 20, 'A').c_str());
  gzclose(stream);
  std::ifstream packed(file, std::ios::binary);
  const std::string mebibyte(std::istreambuf_iterator<char>(packed), {});
  EXPECT_EQ(read_file(file_with(repeated(mebibyte, 10))).size(), 10 << 20);
  EXPECT_THAT([&] { read_alignment(file_with(repeated(mebibyte, 30'000))); },
              FailsWith("input", "200-fold"));
}

TEST_F(Limits, ASequenceMayBeAsLongAsTheLimitAndNoLonger) {
  const std::string longest = ">titin\n" + std::string(limits::kResidues, 'A');
  EXPECT_EQ(read_alignment(file_with(longest)).length(), limits::kResidues);
  EXPECT_EQ(read_fasta(file_with(longest)).at(0).chains.at(0).size(), limits::kResidues);
  const Path longer = file_with(longest + "A");
  EXPECT_THAT([&] { read_alignment(longer); }, FailsWith("'titin' is too long", "100000"));
  EXPECT_THAT([&] { read_fasta(longer); }, FailsWith("'titin' is too long", "100000"));
  const Path declared = file_with(repeated(testing::seqres(repeated("ALA ", 13)), 8000) +
                                  testing::trace("ALA", 1, 0) + "END\n");
  EXPECT_THAT([&] { read_structure(declared); }, FailsWith("'chain A' is too long"));
}

TEST_F(Limits, PlacingResiduesIsRefusedWhereItWouldTakeGigabytes) {
  const Path file = file_with(repeated(testing::seqres(repeated("ALA ", 13)), 7000) +
                              testing::trace(repeated("ALA ", 2000), -5, 0) + "END\n");
  EXPECT_THAT([&] { read_structure(file); }, FailsWith("chain A", "number them"));
}

TEST_F(Limits, TooManyRowsAreRefused) {
  const Path file = file_with(repeated(">\nA\n", limits::kRows + 1));
  EXPECT_THAT([&] { read_alignment(file); }, FailsWith("too many sequences", "5000000"));
  EXPECT_THAT([&] { read_fasta(file); }, FailsWith("too many sequences", "5000000"));
}

}  // namespace
}  // namespace pleat::bio
