#include <zlib.h>

#include "bio/alignment.h"
#include "bio/templates.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Path file_of(const Path& name) { return testing::shared_file("data/complexes/templates" / name); }

TemplateSet read_case(const Path& hits, const TemplateFilter& filter = {}) {
  const Path folder = file_of(hits).parent_path();
  return read_templates(file_of(hits), folder, read_alignment(folder / "query.a3m.gz").query,
                        filter);
}

/// Each template's name, atoms, and the CRC-32 of its positions as float32 [residue, 37, 3].
std::vector<std::string> outline(const TemplateSet& set) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < set.templates.size(); ++i) {
    size_t atoms = 0;
    uLong checksum = 0;
    for (const ResidueAtoms& residue : set.templates[i].residues) {
      atoms += residue.present.count();
      checksum = crc32(checksum, reinterpret_cast<const Bytef*>(&residue.positions),
                       sizeof residue.positions);
    }
    lines.push_back(fmt::format("{}_{} {} {:08x}", format_stem(set.placements[i].file),
                                set.placements[i].chain, atoms, checksum));
  }
  return lines;
}

std::string letters(const Template& laid) {
  std::string aligned;
  for (const Token type : laid.types) {
    aligned += kLetters[type];
  }
  return aligned;
}

// tools/peers/compare_templates.py prints these values from DeepMind's featurizers.
TEST(SharedTemplates, FromHhsearchAreThoseOfDeepMindsCode) {
  const TemplateSet set = read_case("smbp/hits.hhr");
  EXPECT_THAT(outline(set),
              ElementsAre("3u8v_A 239 3c37e41e", "2crb_A 157 a5bf8bfa", "4zey_A 151 989fa183",
                          "1psm_A 129 a3a4fdd3", "3zee_A 121 df62ace5", "4i6p_A 129 0a659ea0",
                          "2q2k_A 123 6fbe94d2"));
  EXPECT_EQ(letters(set.templates.at(0)),
            std::string(14, '-') + "THVGHGIKHLEDAIKHGEEGHVGVATKHAQEA" + std::string(27, '-'));
  EXPECT_THAT(set.skipped, ElementsAre(HasSubstr("no 1hf9.cif"), HasSubstr("F are not resolved"),
                                       HasSubstr("J are not resolved")));
}

TEST(SharedTemplates, FromHmmsearchAreThoseOfDeepMindsCode) {
  EXPECT_THAT(outline(read_case("lysozyme/hits.sto")),
              ElementsAre("3lhm_A 1031 3fe223d5", "133l_A 1028 b21fad2a", "1i1z_A 1028 f9d75af4",
                          "1lhh_A 1029 0840d4fa", "1tdy_A 1031 58f0aa5a", "1aki_A 992 ba23c2ea"));
}

// 3LHM was released in April 1992, 1TDY in January 1993, and 133L in October 1993.
TEST(SharedTemplates, OfAKnownStructureAreOlderThanIt) {
  EXPECT_THAT(outline(read_case("lysozyme/hits.sto", {.answer = {{"own.cif", "A", "1993-10-31"}}})),
              ElementsAre(HasSubstr("3lhm"), HasSubstr("1tdy")));
  EXPECT_THAT(outline(read_case("lysozyme/hits.sto", {.answer = {{"own.cif", "A"}}})),
              ElementsAre(HasSubstr("1aki")));
}

TEST(SharedTemplates, HenLysozymeIsAlignedToTheHumanAsHmmsearchAlignsIt) {
  const Path file = file_of("lysozyme/mmcif/1aki.cif.gz");
  const std::string query = read_alignment(file_of("lysozyme/query.a3m.gz")).query;
  std::string expected = letters(read_case("lysozyme/hits.sto").templates.at(5));
  expected.back() = 'L';  // The last residue, which hmmsearch leaves out.
  EXPECT_EQ(letters(align_template(read_structure(file), file, "", query).templates.at(0)),
            expected);
}

}  // namespace
}  // namespace pleat::bio
