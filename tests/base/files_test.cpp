#include "base/files.h"

#include <fstream>

#include "base/text.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;
using namespace std::string_view_literals;

// The output of `printf hello | gzip -n`.
constexpr auto kGzippedHello =
    "\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\x48\xcd\xc9\xc9\x07\0\x86\xa6\x10\x36\x05\0\0\0"sv;

TEST(Files, GzipIsInflatedWhateverTheName) {
  const Scratch scratch;
  EXPECT_EQ(read_file(scratch.write("a.txt", kGzippedHello)), "hello");
}

TEST(Files, MissingEmptyAndTruncatedFilesAreNamed) {
  const Scratch scratch;
  EXPECT_THAT([&] { read_file(scratch / "none"); }, FailsWith("none", "no such file"));
  EXPECT_THAT([&] { read_file(scratch.write("void", "")); }, FailsWith("void", "empty"));
  EXPECT_THAT([&] { read_file(scratch.write("cut.gz", kGzippedHello.substr(0, 20))); },
              FailsWith("cut.gz", "truncated"));
}

TEST(Files, Utf16TextIsRefusedWithTheRemedy) {
  const Scratch scratch;
  for (const std::string_view text : {"\xFF\xFEx\0"sv, "\xFE\xFF\0x"sv}) {
    EXPECT_THAT([&] { read_text(scratch.write("ids", text)); }, FailsWith("ids", "as UTF-8"));
  }
}

TEST(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const Scratch scratch;
  const Path file = scratch.write("out/a", "old");
  const auto give_up = [](const Path& temporary) {
    std::ofstream(temporary) << "half";
    fail("disk full");
  };
  EXPECT_THAT([&] { replace_file(file, give_up); }, FailsWith("disk full"));
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(scratch / "out")), 1);
}

TEST(Files, FormatsAreToldThroughCaseAndCompression) {
  EXPECT_EQ(format_extension("x/1ABC.v2.CIF.GZ"), ".cif");
  EXPECT_EQ(format_stem("x/1ABC.v2.CIF.GZ"), "1ABC.v2");
}

TEST(Files, NamesCannotLeaveTheirFolder) {
  EXPECT_EQ(safe_file_name("../x"), "_.._x");
  EXPECT_EQ(safe_file_name("sp|P1|A_B"), "sp_P1_A_B");
  EXPECT_EQ(safe_file_name(""), "_");
}

TEST(Text, EveryLineEndCountsOnce) {
  EXPECT_THAT(lines("a\r\n\r\n b \rc\nd"), ElementsAre("a", "", "b", "c", "d"));
  EXPECT_THAT(words(" a\tb  c "), ElementsAre("a", "b", "c"));
}

}  // namespace
}  // namespace pleat::testing
