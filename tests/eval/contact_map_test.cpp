#include "eval/contact_map.h"

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;

/// Beta carbons along a line. NaN stands for an unresolved residue.
std::vector<bio::ResidueAtoms> on_a_line(const std::vector<float>& places) {
  std::vector<bio::ResidueAtoms> residues(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    residues[i].positions[bio::kCB] = {places[i], 0, 0};
    residues[i].present[bio::kCB] = !std::isnan(places[i]);
  }
  return residues;
}

ContactMap map_of(const std::vector<float>& model, const std::vector<float>& native,
                  const std::vector<float>& probabilities = {}) {
  const std::vector<bio::ResidueAtoms> in_model = on_a_line(model);
  const std::vector<bio::ResidueAtoms> in_native = on_a_line(native);
  std::vector<metrics::ResiduePair> residues(native.size());
  for (size_t i = 0; i < native.size(); ++i) {
    residues[i] = {&in_model[i], &in_native[i]};
  }
  return ContactMap::of(residues, probabilities);
}

TEST(ContactMap, TellsRightFromWrongAndLeavesUnresolvedResiduesBlank) {
  const ContactMap map = map_of({0, 5, 7, 6}, {0, 5, 10, NAN});
  EXPECT_EQ(map.native, "M0 1h1M1 2h1");
  EXPECT_THAT(map.right, ElementsAre("", "", "", "M1 0h1M2 1h1"));
  EXPECT_THAT(map.wrong, ElementsAre("", "", "", "M2 0h1"));
}

TEST(ContactMap, ShadesADistogramByItsConfidence) {
  const ContactMap map = map_of({0, 0, 0}, {0, 5, 10}, {1, 0.5, 0.2, 0.5, 1, 0.1, 0.2, 0.1, 1});
  EXPECT_THAT(map.right, ElementsAre("", "M1 0h1", "", ""));
  EXPECT_THAT(map.wrong, ElementsAre("M2 0h1", "", "", ""));
}

TEST(ContactMap, OfALongChainStaysSmall) {
  const std::vector<float> heap(1000);
  const ContactMap map = map_of(heap, heap);
  EXPECT_EQ(map.cells, 143);  // Seven residues to a cell
  EXPECT_LT(map.svg().size(), 4000);
}

}  // namespace
}  // namespace pleat::testing
