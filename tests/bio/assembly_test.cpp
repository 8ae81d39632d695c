#include "bio/assembly.h"

#include <fmt/ranges.h>

#include "bio/assembly_writer.h"
#include "data/record.h"
#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;
using ::testing::HasSubstr;
using testing::Scratch;
using testing::trace;

/// A record on the x axis. Its element is the first letter of its name, unless it is an ion.
std::string hetatm(std::string_view name, std::string_view residue, int number, double x,
                   char chain = 'A', char conformer = ' ', double occupancy = 1) {
  std::string line =
      testing::AtomRecord{name, residue, number, x, chain, conformer, occupancy, "HETATM"}.line();
  line.pop_back();
  return fmt::format("{:<76}{:>2}\n", line, name == residue ? name : name.substr(0, 1));
}

/// Bonded nucleotides of chain D.
std::string strand(std::string_view residues, int number, double x) {
  std::string text;
  for (const std::string_view residue : words(residues)) {
    text += testing::AtomRecord{"P", residue, number, x, 'D'}.line() +
            testing::AtomRecord{"O1P", residue, number, x + 1, 'D'}.line() +
            testing::AtomRecord{"O3'", residue, number, x + 4.4, 'D'}.line();
    ++number;
    x += 6;
  }
  return text;
}

Assembly read(const std::string& text) {
  const Scratch scratch;
  return read_assembly(scratch.write("in", text));
}

/// "id kind entity components" of each molecule, with unresolved residues in lower case.
std::vector<std::string> outline(const Assembly& assembly) {
  std::vector<std::string> found;
  for (const Molecule& molecule : assembly.molecules) {
    found.push_back(
        fmt::format("{} {} {}", molecule.id, kind_name(molecule.kind), molecule.entity));
    for (const Monomer& residue : molecule.residues) {
      found.back() +=
          " " + (residue.atoms.empty() ? lower_case(residue.component) : residue.component);
    }
  }
  return found;
}

/// A protein with two sugars on its asparagine, a strand of DNA and two zinc ions.
Assembly glycoprotein() {
  return read(
      "LINK         CA  ASN A   2                 C1  NAG A 101\n"
      "LINK         O4  NAG A 101                 C1  NAG A 102     1555   1555  1.40\n"
      "LINK         CA  GLY A   1                ZN    ZN A 103     1555   1555  2.00\n" +
      trace("GLY ASN", 1, 0) + "TER\n" + strand("DA DT", 1, 50) + "TER\n" +
      hetatm("C1", "NAG", 101, 5.2) + hetatm("O4", "NAG", 101, 8) + hetatm("C1", "NAG", 102, 9.4) +
      hetatm("ZN", "ZN", 103, -2) + hetatm("ZN", "ZN", 104, 30));
}

TEST(Assemblies, HoldPolymersThenLigandsUnderDistinctIdsWithTheirLinks) {
  const Assembly assembly = glycoprotein();
  EXPECT_THAT(outline(assembly),
              ElementsAre("A protein 0 GLY ASN", "D dna 1 DA DT", "B ligand 2 NAG NAG",
                          "C ligand 3 ZN", "E ligand 3 ZN"));
  EXPECT_THAT(assembly.links,
              ElementsAre(Link{{0, 1, "CA"}, {2, 0, "C1"}}, Link{{2, 0, "O4"}, {2, 1, "C1"}}));
  EXPECT_EQ(assembly.molecules[3].residues[0].atoms[0].element, 30);
  EXPECT_EQ(assembly.molecules[3].author_id, "A");
}

TEST(Assemblies, KeepTheirLinksInAFileThatDeclaresNone) {
  Assembly bare = glycoprotein();
  bare.links.clear();
  const Scratch scratch;
  for (const char* name : {"out.cif", "out.pdb"}) {
    write_assembly(bare, scratch / name, "m");
    const Assembly copy = read_assembly(scratch / name);
    EXPECT_EQ(outline(copy), outline(glycoprotein())) << name;
    EXPECT_EQ(copy.links, glycoprotein().links) << name;
  }
}

TEST(Assemblies, DoNotLinkResiduesThatOverlapOrAreOfOtherConformers) {
  const Assembly assembly =
      read(hetatm("C1", "ONE", 1, 0) + hetatm("C2", "ONE", 1, 1.5) + hetatm("C1", "TWO", 2, 0.7) +
           hetatm("C1", "ONE", 3, 20, 'A', 'A', 0.5) + hetatm("C1", "TWO", 4, 21.5, 'A', 'B', 0.5));
  EXPECT_EQ(assembly.molecules.size(), 4);
  EXPECT_THAT(assembly.links, ::testing::IsEmpty());
}

TEST(Assemblies, AreNotTruncatedWhereAnEarlierChainEndsUnresolved) {
  const Assembly assembly = read("SEQRES   1 D    3   DA  DT  DG\n" + strand("DA DT", 1, 50) +
                                 "TER\n" + trace("GLY ASN", 1, 0));
  EXPECT_THAT(outline(assembly), ElementsAre("A protein 0 GLY ASN", "D dna 1 DA DT dg"));
}

TEST(Assemblies, LeaveOutWaterHydrogenAndCrystallizationAids) {
  const Assembly assembly =
      read(hetatm("O", "HOH", 1, 0) + hetatm("OW", "SOL", 2, 5) + hetatm("HW1", "SOL", 2, 6) +
           hetatm("S", "SO4", 3, 10) + hetatm("C1", "LIG", 4, 20) + hetatm("H1", "LIG", 4, 21));
  ASSERT_THAT(outline(assembly), ElementsAre("A ligand 0 LIG"));
  EXPECT_EQ(assembly.molecules[0].residues[0].atoms.size(), 1);
}

TEST(Assemblies, TakeALigandsMostOccupiedConformerAndOccupant) {
  const Assembly assembly =
      read(hetatm("C1", "LIG", 1, 0, 'A', 'A', 0.4) + hetatm("C1", "LIG", 1, 1, 'A', 'B', 0.6) +
           hetatm("C1", "ONE", 2, 9, 'A', 'A', 0.3) + hetatm("C1", "TWO", 2, 9, 'A', 'B', 0.7));
  ASSERT_THAT(outline(assembly), ElementsAre("A ligand 0 LIG", "B ligand 1 TWO"));
  EXPECT_EQ(assembly.molecules[0].residues[0].atoms[0].position[0], 1);
}

TEST(Assemblies, PlaceNucleotidesOnTheirSequenceByTheirBonds) {
  const Assembly assembly = read("SEQRES   1 D    5    G   A   A   A   U\n" + strand("G A", 11, 0) +
                                 strand("A U", 14, 40));
  ASSERT_THAT(outline(assembly), ElementsAre("D rna 0 G A a A U"));
  EXPECT_NE(assembly.molecules[0].residues[0].find("OP1"), nullptr);
  EXPECT_THAT(outline(read(strand("DG5 DC3", 1, 0))), ElementsAre("D dna 0 DG DC"));
}

TEST(Assemblies, KeepCapsInTheirChainAndFreeResiduesOutOfIt) {
  const Assembly assembly =
      read(testing::seqres("ACE MSE GLY ALA") + hetatm("C", "ACE", 0, -2) + trace("MSE GLY", 1, 0) +
           "TER\n" + hetatm("CA", "TRP", 50, 30) + hetatm("P", "DA", 51, 60) + "END\n");
  EXPECT_THAT(outline(assembly),
              ElementsAre("A protein 0 ACE MET GLY ala", "B ligand 1 TRP", "C ligand 2 DA"));
}

TEST(Assemblies, SurviveTheCacheAndBothFormats) {
  const Assembly assembly = glycoprotein();
  const Scratch scratch;
  std::vector<Assembly> copies{from_bytes<Assembly>(to_bytes(assembly))};
  for (const char* name : {"out.cif", "out.pdb"}) {
    write_assembly(assembly, scratch / name, "it's \"a\" name", BFactors::kPlddt);
    copies.push_back(read_assembly(scratch / name));
  }
  for (const Assembly& copy : copies) {
    ASSERT_EQ(outline(copy), outline(assembly));
    EXPECT_EQ(copy.links, assembly.links);
    EXPECT_THAT(copy.molecules[2].residues[1].atoms,
                ElementsAre(::testing::FieldsAre("C1", Vec3{9.4F, 0, 0}, 6, 20)));
  }
}

TEST(AssemblyWriter, NamesTheParentsOfModifiedResidues) {
  Assembly assembly = glycoprotein();
  assembly.molecules[0].residues[0].component = "ZZ1";
  assembly.molecules[1].residues[1].component = "ZZ2";
  const Scratch scratch;
  for (const char* name : {"out.cif", "out.pdb"}) {
    write_assembly(assembly, scratch / name, "m");
    const Assembly copy = read_assembly(scratch / name);
    EXPECT_EQ(copy.molecules[0].sequence() + copy.molecules[1].sequence(), "GNAT") << name;
  }
}

TEST(AssemblyWriter, GivesLocalAndGlobalPlddt) {
  const Chain chain{.id = "Q", .sequence = "GX", .b_factors = {90, 40}};
  const std::string text = to_mmcif("m", to_assembly({.chains = {chain}}), BFactors::kPlddt);
  EXPECT_THAT(text, HasSubstr("\n1 1 Q 1 GLY 1 90.00\n2 1 Q 2 UNK 1 40.00\n"));
  EXPECT_THAT(text, HasSubstr("_ma_qa_metric_global.metric_value\n1 1 2 65.00\n"));
}

TEST(AssemblyWriter, RefusesWhatPdbCannotHoldFromSequencesAlone) {
  const auto checking = [](const std::string& id, const std::string& sequence) {
    return [=] {
      require_format_for(to_assembly({.chains = {{.id = id, .sequence = sequence}}}), "m.pdb");
    };
  };
  EXPECT_THAT(checking("AA", "G"), FailsWith("m.pdb", "'AA'", "mmCIF"));
  EXPECT_THAT(checking("A", std::string(10'000, 'G')), FailsWith("10000 residues", "mmCIF"));
  EXPECT_THAT(checking("A", std::string(7143, 'W')), FailsWith("99999 atoms"));  // 14 atoms each
  EXPECT_NO_THROW(checking("A", std::string(7142, 'W'))());
}

TEST(AssemblyWriter, RefusesLongCodesAndFarAtomsInPdbAlone) {
  const Scratch scratch;
  Assembly assembly = glycoprotein();
  const auto write_pdb = [&] { write_assembly(assembly, scratch / "m.pdb", "m"); };
  assembly.molecules[3].residues[0].atoms[0].position[1] = -1000;
  EXPECT_THAT(write_pdb, FailsWith("-1000.000", "mmCIF"));
  assembly.molecules[2].residues[0].component = "A1ABC";
  EXPECT_THAT(write_pdb, FailsWith("A1ABC", "mmCIF"));
  write_assembly(assembly, scratch / "m.cif", "m");
  EXPECT_EQ(outline(read_assembly(scratch / "m.cif")), outline(assembly));
}

TEST(SharedAssemblies, HoldTheMoleculesOfTheirEntries) {
  const std::map<std::string, std::string> expected{{"102m", "154 HEM"},
                                                    {"1k6p", "99 99 XN3"},
                                                    {"3o5r", "128 FK5"},
                                                    {"3l4q", "164 170 164 170"},
                                                    {"7pzb", "244 244 19 14 19 14 PCG PCG"},
                                                    {"2q2k", "70 70 20"}};
  for (const auto& [id, molecules] : expected) {
    const Path file = testing::shared_file("data/complexes/structures/" + id + ".cif.gz");
    const Assembly assembly = read_assembly(file);
    std::vector<std::string> found;
    found.reserve(assembly.molecules.size());
    for (const Molecule& molecule : assembly.molecules) {
      found.push_back(molecule.is_polymer() ? std::to_string(molecule.residues.size())
                                            : molecule.components());
    }
    EXPECT_EQ(fmt::to_string(fmt::join(found, " ")), molecules);
    const Structure proteins = to_structure(assembly);
    for (size_t i = 0; const Chain& chain : read_structure(file).chains) {
      EXPECT_EQ(proteins.chains[i].id, chain.id);
      EXPECT_EQ(proteins.chains[i].numbers, chain.numbers);
      EXPECT_TRUE(std::ranges::equal(proteins.chains[i++].residues, chain.residues, {},
                                     &ResidueAtoms::positions, &ResidueAtoms::positions));
    }
  }
}

}  // namespace
}  // namespace pleat::bio
