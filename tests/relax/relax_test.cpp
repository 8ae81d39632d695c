#include "relax/relax.h"

#include "bio/other_components.h"
#include "relax/gaps.h"
#include "relax/heavy_atoms.h"
#include "relax/minimizer.h"
#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using bio::atom37_slot;

bio::Structure demo_structure(const std::string& id) {
  return bio::read_structure(source_file("examples/demo/data/structures") / (id + ".pdb.gz"));
}

/// Residues 22 to 34 of ubiquitin: a helix, TIENVKAKIQDKE.
bio::Structure helix() {
  bio::Chain chain = demo_structure("1ubi_A").chains.at(0);
  const auto cut = [](auto& values) { values = {values.begin() + 21, values.begin() + 34}; };
  cut(chain.sequence);
  cut(chain.residues);
  cut(chain.components);
  cut(chain.numbers);
  cut(chain.residue_index);
  cut(chain.b_factors);
  return {{chain}};
}

/// The helix, with `length` Å more between the C of residue 32 and the N of the next.
bio::Structure parted_helix(float length) {
  bio::Structure structure = helix();
  std::vector<bio::ResidueAtoms>& residues = structure.chains[0].residues;
  const bio::Point bond = bio::to_point(residues[11].positions[bio::kN]) -
                          bio::to_point(residues[10].positions[bio::kC]);
  for (bio::ResidueAtoms& residue : std::span(residues).last(2)) {
    for (bio::Vec3& atom : residue.positions) {
      atom = bio::to_floats(bio::to_point(atom) + length * bond.normalized());
    }
  }
  return structure;
}

float last_but_one_bond(const bio::Structure& structure) {
  const std::vector<bio::ResidueAtoms>& residues = structure.chains[0].residues;
  return bio::distance(residues[10].positions[bio::kC], residues[11].positions[bio::kN]);
}

relax::Molecule molecule_of(bio::Structure structure) {
  relax::complete_heavy_atoms(structure);
  return relax::build_molecule(structure);
}

bio::Point position(const relax::Molecule& molecule, size_t residue, std::string_view name) {
  for (const relax::Atom& atom : molecule) {
    if (atom.site.residue == residue && atom.name == name) {
      return atom.position;
    }
  }
  throw std::out_of_range(std::string(name));
}

TEST(Amber, EnergiesAreThoseOfOpenMMsPythonSetUp) {
  // From OpenMM 8.5's ForceField.createSystem and Reference platform, for these coordinates.
  // Crambin has three disulfides, and cytochrome c all twenty amino acids.
  for (const auto& [id, expected] : {std::pair{"1ejg_A", -835.0506}, {"1crj_A", 527.3488}}) {
    const relax::Molecule molecule = molecule_of(demo_structure(id));
    EXPECT_NEAR(relax::Minimizer(molecule).energy(molecule) / expected, 1, 1e-4) << id;
  }
}

TEST(Molecule, CrambinHasItsFormulaAndItsThreeDisulfides) {
  const relax::Molecule molecule = molecule_of(demo_structure("1ejg_A"));
  std::vector<std::pair<size_t, size_t>> bridges;
  double charge = 0;
  for (const relax::Atom& atom : molecule) {
    charge += atom.type->charge;
    for (const int other : atom.bonded) {
      if (atom.name == "SG" && molecule[other].name == "SG" && atom.site < molecule[other].site) {
        bridges.emplace_back(atom.site.residue + 1, molecule[other].site.residue + 1);
      }
    }
  }
  using ::testing::Pair;
  EXPECT_THAT(bridges, ::testing::ElementsAre(Pair(3, 40), Pair(4, 32), Pair(16, 26)));
  EXPECT_EQ(molecule.size(), 642);  // C202 H315 N55 O64 S6
  EXPECT_NEAR(charge, 0, 1e-6);
}

TEST(Molecule, HydrogensHaveIupacsHandedness) {
  const relax::Molecule molecule = molecule_of(helix());
  const auto torsion = [&](const std::array<std::string_view, 4>& names) {
    const auto at = [&](size_t i) { return position(molecule, 3, names[i]); };  // Asparagine
    return gemmi::deg(bio::torsion_angle(at(0), at(1), at(2), at(3)));
  };
  const double chi1 = torsion({"N", "CA", "CB", "CG"});
  EXPECT_NEAR(std::remainder(torsion({"N", "CA", "CB", "HB2"}) - chi1, 360), 120, 5);
  EXPECT_NEAR(std::remainder(torsion({"N", "CA", "CB", "HB3"}) - chi1, 360), -120, 5);
  EXPECT_NEAR(torsion({"CB", "CG", "ND2", "HD21"}), 0, 1e-3);
}

TEST(HeavyAtoms, ThoseThatTheOthersFixComeBackWhereTheyWere) {
  const bio::Structure whole = demo_structure("1ubi_A");
  // From the seventh on, they define a chi angle, which their neighbours show as well.
  const std::vector<std::pair<int, const char*>> cases{
      {3, "CZ"},  {4, "CG2"}, {9, "O"},    {18, "CD"},  {27, "CB"},  {75, "OXT"}, {3, "CD1"},
      {4, "CG1"}, {6, "OG1"}, {12, "CG1"}, {14, "CD1"}, {20, "OD1"}, {67, "ND1"}};
  for (const auto& [residue, name] : cases) {
    bio::Structure structure = whole;
    bio::ResidueAtoms& atoms = structure.chains[0].residues[residue];
    ASSERT_TRUE(atoms.present[atom37_slot(name)]) << name;
    atoms.present.reset(atom37_slot(name));
    const bio::Vec3 original = std::exchange(atoms.positions[atom37_slot(name)], {});
    relax::complete_heavy_atoms(structure);
    EXPECT_LT(bio::distance(atoms.positions[atom37_slot(name)], original), 0.3) << name;
  }
}

TEST(Relax, MendsABrokenBondAndBareSideChainsAndMovesLittleElse) {
  bio::Structure structure = helix();
  std::vector<bio::ResidueAtoms>& residues = structure.chains[0].residues;
  residues[6].positions[bio::kN] = residues[6].positions[bio::kCA];
  residues[6].positions[bio::kN][0] += 0.9F;
  residues[5].present &= 0b111;
  residues[8].present &= 0b111;
  const relax::Relaxation relaxed = relax::relax(structure, "helix");
  EXPECT_GT(relaxed.violations_before, 0);
  EXPECT_EQ(relaxed.violations_after, 0);
  EXPECT_LT(relaxed.energy_after, relaxed.energy_before);
  EXPECT_LT(relaxed.rmsd, 0.4);
  EXPECT_EQ(relaxed.atoms[0][5].size(), 22);  // Lysine
}

TEST(Relax, FreesResiduesThatRestraintsHoldInViolation) {
  bio::Structure structure = helix();
  for (bio::ResidueAtoms& residue : std::span(structure.chains[0].residues).last(2)) {
    for (bio::Vec3& atom : residue.positions) {
      atom[0] += 12;
    }
  }
  const relax::Relaxation relaxed = relax::relax(structure, "helix");
  EXPECT_GT(relaxed.rounds, 1);
  EXPECT_EQ(relaxed.violations_after, 0);
}

TEST(Gaps, NumbersAndDistancesTellThemFromBonds) {
  struct Case {
    const char* number;  ///< Of the residue after 32
    float stretch;
    bool index_jumps;  ///< As it does at any break in a file that declares no sequence
    bool is_bond;
  };
  for (const auto& [number, stretch, index_jumps, is_bond] : {Case{"33", 3, true, true},
                                                              {"32A", 3, true, true},
                                                              {"33", 12, true, false},
                                                              {"33", 12, false, true},
                                                              {"32C", 3, true, false},
                                                              {"40", 3, false, false},
                                                              {"5", 3, false, false},
                                                              {"40", 0, false, true}}) {
    bio::Chain chain = parted_helix(stretch).chains[0];
    chain.numbers[11] = number;
    chain.residue_index[11] += index_jumps ? 1 : 0;
    chain.residue_index[12] = chain.residue_index[11] + 1;
    ::testing::internal::CaptureStderr();
    relax::settle_gaps(chain, "helix");
    const std::string notes = ::testing::internal::GetCapturedStderr();
    EXPECT_EQ(relax::is_bonded_to_next(chain, 10), is_bond) << number << " " << stretch;
    EXPECT_EQ(!notes.contains("gap open between 32 and"), is_bond) << notes;
    EXPECT_TRUE(relax::is_bonded_to_next(chain, 11));
  }
}

TEST(Relax, CountsAndMendsAStretchedBondThatWasReadAsABreak) {
  bio::Structure structure = parted_helix(3);
  ++structure.chains[0].residue_index[11];
  ++structure.chains[0].residue_index[12];
  const relax::Relaxation relaxed = relax::relax(structure, "helix");
  EXPECT_EQ(relaxed.violations_before, 2);
  EXPECT_EQ(relaxed.violations_after, 0);
  EXPECT_NEAR(last_but_one_bond(relaxed.structure), 1.33, 0.1);
}

TEST(Relax, APredictionsBreakStaysOpenAndItsPlddtIsDeclared) {
  bio::Chain chain = parted_helix(5).chains[0];
  chain.residue_index[11] += 200;
  chain.residue_index[12] += 200;
  chain.b_factors.assign(13, 87.5);
  chain.numbers.clear();
  const Scratch scratch;
  const Path model = scratch / "model.cif";
  bio::write_assembly(bio::to_assembly({.chains = {chain}}), model, "m", bio::BFactors::kPlddt);
  const relax::Relaxation relaxed = relax::relax(bio::read_structure(model), model);
  EXPECT_EQ(relaxed.violations_before, 0);

  const Path out = scratch / "relaxed.cif";
  bio::write_all_atoms(relaxed.structure, relaxed.atoms, out, bio::BFactors::kPlddt);
  EXPECT_NEAR(last_but_one_bond(bio::read_structure(out)), 6.33, 0.5);
  EXPECT_THAT(read_file(out), ::testing::HasSubstr("\n13 1 A 13 GLU 1 87.50\n"));
}

TEST(Relax, NamesTheComponentsThatAreNotProteinOrWater) {
  std::string text = AtomRecord{"C", "ACE", 0, -2.4}.line() + trace("ALA HID MSE", 1, 0) + "TER\n";
  for (int i = 1; const char* name : {"ZN", "HOH", "DA", "ZN", "GLY"}) {
    text +=
        AtomRecord{.name = "N", .residue = name, .number = 10 * i, .x = 20. * i, .record = "HETATM"}
            .line();
    ++i;
  }
  const Scratch scratch;
  const Path file = scratch.write("in.pdb", text + "END\n");
  EXPECT_THAT(bio::other_components(bio::read_structure(file), file),
              ::testing::ElementsAre("ACE", "DA", "GLY", "ZN"));
}

TEST(Relax, ChainsNumbersBreaksAndBFactorsSurviveInBothFormats) {
  bio::Structure structure = helix();
  bio::Chain second = structure.chains[0];
  second.id = "x";
  second.numbers[1] = "22A";
  second.residues[6] = {};
  for (bio::ResidueAtoms& residue : second.residues) {
    for (bio::Vec3& atom : residue.positions) {
      atom[0] += 25;
    }
  }
  second.numbers[6].clear();
  second.b_factors[6] = 0;
  structure.chains.push_back(second);
  const relax::Relaxation relaxed = relax::relax(structure, "pair");
  EXPECT_LT(relaxed.rmsd, 0.3);

  const Scratch scratch;
  for (const char* name : {"out.cif", "out.pdb"}) {
    bio::write_all_atoms(relaxed.structure, relaxed.atoms, scratch / name);
    const bio::Structure read = bio::read_structure(scratch / name);
    ASSERT_EQ(read.chains.size(), 2) << name;
    for (size_t i = 0; i < 2; ++i) {
      EXPECT_EQ(read.chains[i].id, structure.chains[i].id);
      EXPECT_EQ(read.chains[i].sequence, structure.chains[i].sequence);
      EXPECT_EQ(read.chains[i].numbers, structure.chains[i].numbers);
      EXPECT_EQ(read.chains[i].b_factors, structure.chains[i].b_factors);
      EXPECT_EQ(read.chains[i].residues[0].positions,
                relaxed.structure.chains[i].residues[0].positions);
    }
  }
}

TEST(Relax, LeavesOutAResidueOfWhichOnlyTheNitrogenWasSeen) {
  bio::Structure structure = helix();
  structure.chains[0].residues.back().present &= 1;
  const relax::Relaxation relaxed = relax::relax(structure, "helix");
  EXPECT_TRUE(relaxed.atoms[0].back().empty());
  EXPECT_TRUE(relaxed.structure.chains[0].residues[11].present[atom37_slot("OXT")]);
}

TEST(Relax, NamesTheResiduesThatItCannotTake) {
  bio::Structure structure = helix();
  bio::Chain& chain = structure.chains[0];
  const auto run = [&] { relax::relax(structure, "in.pdb"); };
  chain.residues[4].present.reset(bio::kC);
  EXPECT_THAT(run, FailsWith("in.pdb", "A/VAL 26", "N, CA or C"));
  chain.sequence[2] = 'X';
  chain.components[2] = "UNK";
  EXPECT_THAT(run, FailsWith("in.pdb", "A/UNK 24", "no parameters"));
}

TEST(SharedRelax, AnAlphaFoldModelLosesItsViolationsAndMovesUnderHalfAnAngstrom) {
  const Path file = shared_file("data/scores/af2_single_2oug.model.pdb");
  const relax::Relaxation relaxed = relax::relax(bio::read_structure(file), file);
  EXPECT_GT(relaxed.violations_before, 0);
  EXPECT_EQ(relaxed.violations_after, 0);
  EXPECT_LT(relaxed.rmsd, 0.5);
  const bio::Chain& chain = relaxed.structure.chains.at(0);
  for (size_t i = 0; i + 1 < chain.residues.size(); ++i) {
    EXPECT_TRUE(relax::is_bonded_to_next(chain, i)) << chain.numbers[i];
  }
}

}  // namespace
}  // namespace pleat::testing
