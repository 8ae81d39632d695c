#include "bio/components.h"

#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;
using testing::Scratch;

/// A block whose atoms have a name, element, charge, leaving flag, model and ideal position.
std::string block(std::string_view code, std::string_view atoms) {
  std::string text = fmt::format("data_{}\nloop_\n", code);
  for (const char* column :
       {"atom_id", "type_symbol", "charge", "pdbx_leaving_atom_flag", "model_Cartn_x",
        "model_Cartn_y", "model_Cartn_z", "pdbx_model_Cartn_x_ideal", "pdbx_model_Cartn_y_ideal",
        "pdbx_model_Cartn_z_ideal"}) {
    text += fmt::format("_chem_comp_atom.{}\n", column);
  }
  return text.append(atoms).append("\n#\n");
}

Component read_component(std::string_view text, const std::string& code) {
  const Scratch scratch;
  return Components(scratch.write("ccd.cif", text), {{code, "1abc_A"}}).at(code);
}

std::vector<std::string> names(const Component& component) {
  std::vector<std::string> found;
  std::ranges::transform(component.atoms, std::back_inserter(found), &ComponentAtom::name);
  return found;
}

TEST(Components, BuiltInResiduesHaveAlphaFoldsAtomsWithinAChain) {
  const Components components;
  for (Token type = 0; type < kAminoAcids; ++type) {
    std::vector<std::string> expected;
    std::ranges::transform(residue(type).atoms, std::back_inserter(expected), &Atom::name);
    EXPECT_THAT(names(components.at(residue(type).name).in_chain()),
                ::testing::UnorderedElementsAreArray(expected));
  }
  EXPECT_THAT(names(components.at("UNK").in_chain()), ElementsAre("N", "CA", "C", "O", "CB", "CG"));
  EXPECT_EQ(components.most_atoms_in_chain(), kAtom14);
}

TEST(Components, ReadsHeavyAtomsAtTheirIdealPositions) {
  const Component component = read_component(block("ABC",
                                                   "\"C1'\" C 0 N 9 9 9 1 2 3\n"
                                                   "H1 H 0 N ? ? ? ? ? ?\n"
                                                   "SE SE -1 N 9 9 9 4 5 6\n"
                                                   "OXT O ? Y 9 9 9 7 8 9"),
                                             "ABC");
  EXPECT_THAT(names(component), ElementsAre("C1'", "SE", "OXT"));
  EXPECT_THAT(names(component.in_chain()), ElementsAre("C1'", "SE"));
  EXPECT_THAT(component.atoms[1], ::testing::FieldsAre("SE", 34, -1, Vec3{4, 5, 6}, false));
}

TEST(Components, TakesAllModelPositionsIfAnIdealOneIsMissing) {
  const Component component =
      read_component(block("ABC", "C1 C 0 N 1 2 3 0 0 0\nC2 C 0 N 4 5 6 ? ? ?"), "ABC");
  EXPECT_EQ(component.atoms[0].position, (Vec3{1, 2, 3}));
  EXPECT_EQ(component.atoms[1].position, (Vec3{4, 5, 6}));
}

TEST(Components, ParsesOnlyTheBlocksThatAreWanted) {
  const std::string text = "# A comment\r\ndata_ABCD\r\nloop_ 'not mmCIF\r\n" +
                           block("ABC", "C1 C 0 N 1 2 3 0 0 0") + "data_AB\nloop_ loop_";
  EXPECT_THAT(names(read_component(text, "ABC")), ElementsAre("C1"));
  EXPECT_THAT([&] { read_component(text, "AB"); }, FailsWith("ccd.cif", "AB is not valid mmCIF"));
}

TEST(Components, AnUnknownComponentIsNamedWithTheWayToSupplyIt) {
  EXPECT_THAT([] { Components({}, {{"ALA", "1abc_A"}, {"SEP", "2xyz_B"}}); },
              FailsWith("2xyz_B", "SEP", "data.components"));
  EXPECT_THAT([] { read_component(block("ABC", "C1 C 0 N 1 2 3 0 0 0"), "SEP"); },
              FailsWith("1abc_A", "SEP", "ccd.cif", "data.components"));
}

TEST(Components, AComponentWithoutCoordinatesIsNamedWithTheWayToSupplyThem) {
  for (const std::string& text :
       {block("ABC", "C1 C 0 N ? ? ? ? ? ?"), std::string("data_ABC\n")}) {
    EXPECT_THAT([&] { read_component(text, "ABC"); },
                FailsWith("ccd.cif", "ABC lacks coordinates", "data.components"));
  }
}

TEST(Components, RefusesAnAtomNameThatTheFeaturesCannotHold) {
  EXPECT_THAT([] { read_component(block("ABC", "C1234 C 0 N 1 2 3 0 0 0"), "ABC"); },
              FailsWith("ABC", "C1234"));
}

TEST(Components, SelenomethionineAndForceFieldNamesAreStandardResidues) {
  const Chain chain{.sequence = "AMHSX", .components = {"ALA", "MSE", "HID", "SEP", "UNK"}};
  EXPECT_THAT(reference_components(chain), ElementsAre("ALA", "MET", "HIS", "SEP", "UNK"));
}

TEST(SharedComponents, ReadsResiduesLigandsAndIonsFromAGzippedDictionary) {
  const Components components(testing::shared_file("data/complexes/components.cif.gz"),
                              {{"PTR", ""}, {"HEM", ""}, {"ZN", ""}});
  EXPECT_EQ(components.at("HEM").atoms.size(), 43);  // C34 Fe N4 O4
  EXPECT_EQ(components.most_atoms_in_chain(), 43);
  EXPECT_EQ(components.at("PTR").in_chain().atoms.size(), 16);  // C9 N O6 P, less OXT
  EXPECT_EQ(components.at("ZN").atoms.at(0).charge, 2);
}

}  // namespace
}  // namespace pleat::bio
