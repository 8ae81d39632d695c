#include "bio/templates.h"

#include <nlohmann/json.hpp>

#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;

/// Reads a valid mapping on a query of four residues, after `changes` to its one entry.
TemplateSet read(std::string_view changes) {
  auto entry = nlohmann::json::parse(R"({"file": "hit.pdb", "auth_chain": "A",
      "template_seqres": "ARN", "query_indices": [1, 3], "template_indices": [0, 2]})");
  entry.merge_patch(nlohmann::json::parse(changes));
  const testing::Scratch scratch;
  scratch.write("mmcif/hit.pdb", testing::seqres("ALA ARG ASN") + testing::trace("ARG ASN", 2, 1));
  return read_templates(scratch.write("hits.json", "[" + entry.dump() + "]"), scratch / "mmcif", 4);
}

auto reading(std::string_view changes) {
  return [changes] { read(changes); };
}

TEST(Templates, LieOnTheQueryWithGapsElsewhere) {
  const TemplateSet set = read("{}");
  const Template& laid = set.templates.at(0);
  EXPECT_THAT(laid.types, ElementsAre(kGap, 0, kGap, 2));
  EXPECT_TRUE(laid.residues[1].present.none());
  EXPECT_FLOAT_EQ(laid.residues[3].positions[kCA][0], 4.8);
  EXPECT_EQ(set.files.at(0).filename(), "hit.pdb");
}

TEST(Templates, RefuseAMappingThatDoesNotFit) {
  EXPECT_THAT(reading(R"({"query_indices": [1, 4]})"), FailsWith("template 1", "0 to 3, not 4"));
  EXPECT_THAT(reading(R"({"template_indices": [-1, 2]})"), FailsWith("0 to 2, not -1"));
  EXPECT_THAT(reading(R"({"template_indices": [0.5, 2]})"), FailsWith("whole numbers"));
  EXPECT_THAT(reading(R"({"query_indices": [1]})"), FailsWith("1 query_indices but 2"));
  EXPECT_THAT(reading(R"({"query_indices": [1, 1]})"), FailsWith("twice"));
  EXPECT_THAT(reading(R"({"template_seqres": "RN"})"), FailsWith("template_seqres", "ARN"));
  EXPECT_THAT(reading(R"({"auth_chain": "B"})"), FailsWith("no protein chain 'B'"));
  EXPECT_THAT(reading(R"({"file": null})"), FailsWith("\"file\""));
  EXPECT_THAT(reading(R"({"file": "other.cif"})"), FailsWith("other.cif", "no such file"));
}

}  // namespace
}  // namespace pleat::bio
