#include "metrics/assembly_score.h"

#include "bio/assembly_writer.h"
#include "bio/components.h"
#include "metrics/score.h"
#include "tests/metrics/chains.h"

namespace pleat::metrics {
namespace {

using bio::Assembly;
using bio::Molecule;
using testing::shift;

Molecule moved(Molecule molecule, const auto& move) {
  for (bio::Monomer& residue : molecule.residues) {
    for (bio::NamedAtom& atom : residue.atoms) {
      atom.position = move(atom.position);
    }
  }
  return molecule;
}

Assembly moved(Assembly assembly, const auto& move) {
  for (Molecule& molecule : assembly.molecules) {
    molecule = moved(molecule, move);
  }
  return assembly;
}

/// A free amino acid in its ideal conformer, by one of ubiquitin's residues.
Molecule ligand(const std::string& code, const std::string& id = "L", int beside = 43) {
  Molecule molecule{
      .id = id, .kind = bio::MoleculeKind::kLigand, .residues = {{.component = code}}};
  const bio::Components components;
  for (const bio::ComponentAtom& atom : components.at(code).atoms) {
    molecule.residues[0].atoms.push_back({atom.name, atom.position, atom.element});
  }
  return moved(molecule, shift(testing::ubiquitin().residues[beside].positions[bio::kCA]));
}

Assembly ubiquitin_with(const std::vector<Molecule>& ligands) {
  Assembly assembly = bio::to_assembly({.chains = {testing::ubiquitin()}});
  assembly.molecules.insert(assembly.molecules.end(), ligands.begin(), ligands.end());
  return assembly;
}

bio::Vec3& position(Molecule& molecule, std::string_view name) {
  return std::ranges::find(molecule.residues[0].atoms, name, &bio::NamedAtom::name)->position;
}

/// With its ring turned over and its carboxylate's oxygens exchanged.
Molecule flipped_phenylalanine() {
  Molecule molecule = ligand("PHE");
  for (const auto& [first, second] : {std::pair{"CD1", "CD2"}, {"CE1", "CE2"}, {"O", "OXT"}}) {
    std::swap(position(molecule, first), position(molecule, second));
  }
  return molecule;
}

double rmsd(const Molecule& model, const Molecule& native) {
  return score_ligands(ubiquitin_with({model}), ubiquitin_with({native})).at(0).rmsd.value();
}

TEST(LigandRmsd, IsTheShiftWithinThePocketHoweverTheRestMoves) {
  Assembly model = ubiquitin_with({moved(ligand("PHE", "L", 75), shift({0, 3, 4}))});
  for (bio::NamedAtom& atom : model.molecules[0].residues[0].atoms) {
    atom.position[0] += 50;  // The other end of the chain
  }
  const auto scores =
      score_ligands(moved(model, testing::turn(70)), ubiquitin_with({ligand("PHE", "L", 75)}));
  EXPECT_NEAR(scores.at(0).rmsd.value(), 5, 1e-4);
}

TEST(LigandRmsd, ForgivesSymmetriesAndOtherNames) {
  Molecule model = flipped_phenylalanine();
  EXPECT_NEAR(rmsd(model, ligand("PHE")), 0, 1e-4);
  model.residues[0].component = "LIG";
  std::ranges::reverse(model.residues[0].atoms);
  for (int i = 0; bio::NamedAtom& atom : model.residues[0].atoms) {
    atom.name = fmt::format("X{}", ++i);
  }
  EXPECT_NEAR(rmsd(model, ligand("PHE")), 0, 1e-4);
}

TEST(LigandRmsd, TakesATornModelAndAPartlyResolvedNative) {
  Molecule torn = flipped_phenylalanine();
  position(torn, "N")[0] += 6;
  EXPECT_NEAR(rmsd(torn, ligand("PHE")), 6 / std::sqrt(12), 1e-4);
  Molecule partial = ligand("PHE");
  std::erase_if(partial.residues[0].atoms,
                [](const auto& atom) { return atom.name == "CE1" || atom.name == "O"; });
  EXPECT_NEAR(rmsd(flipped_phenylalanine(), partial), 0, 1e-4);
}

TEST(LigandRmsd, PairsIdenticalLigandsAndSaysWhatIsMissing) {
  const auto scores = score_ligands(
      ubiquitin_with({moved(ligand("PHE", "Y", 10), shift({1, 0, 0})), ligand("PHE", "Z")}),
      ubiquitin_with({ligand("PHE", "L"), ligand("PHE", "M", 10), ligand("TRP", "N"),
                      moved(ligand("PHE", "O"), shift({99, 0, 0}))}));
  EXPECT_EQ(scores[0].model, "Z");
  EXPECT_EQ(scores[1].model, "Y");
  EXPECT_TRUE(scores[2].has_pocket && !scores[2].model && !scores[2].rmsd);
  EXPECT_FALSE(scores[3].is_bound || scores[3].has_pocket);
  EXPECT_NEAR(summarize_ligands(scores).rmsd.value(), 0.5, 1e-4);
  EXPECT_EQ(summarize_ligands(scores).coverage, 2.0 / 3);
}

TEST(LigandRmsd, FindsThePocketInAnyCopyOfItsChain) {
  Assembly native = ubiquitin_with({ligand("PHE")});
  native.molecules.push_back(moved(native.molecules[0], shift({60, 0, 0})));
  Assembly model = native;
  model.molecules[1] = moved(model.molecules[1], shift({60, 0, 2}));
  EXPECT_NEAR(score_ligands(model, native).at(0).rmsd.value(), 2, 1e-4);
}

TEST(AssemblyLddt, OfProteinsIsThatOfTheirChains) {
  Random random(Seed(1));
  const bio::Structure native{.chains = {testing::ubiquitin()}};
  const bio::Structure model{
      .chains = {testing::moved(native.chains[0], testing::noise(0.7, random))}};
  EXPECT_EQ(lddt_all_atom(bio::to_assembly(model), bio::to_assembly(native)).share(),
            score(model, native).scores.lddt_all_atom);
}

TEST(AssemblyLddt, CountsDistancesWithinALigandAndLosesThoseOfAMissingOne) {
  const Assembly native = ubiquitin_with({moved(ligand("PHE"), shift({99, 0, 0}))});
  const Tally without = lddt_all_atom(ubiquitin_with({}), native);
  EXPECT_EQ(without.checks - without.passed, 4 * (12 * 11 / 2));
  EXPECT_EQ(
      lddt_all_atom(ubiquitin_with({flipped_phenylalanine()}), ubiquitin_with({ligand("PHE")}))
          .share(),
      1);
  const Assembly alone{.molecules = {ligand("PHE")}};
  EXPECT_EQ(lddt_all_atom(alone, alone).share(), 1);
}

TEST(AssemblyLddt, IsGivenForFilesThatHaveNoProtein) {
  const testing::Scratch scratch;
  const Assembly native{.molecules = {ligand("PHE")}};
  bio::write_assembly(native, scratch / "native.cif", "native");
  bio::write_assembly(moved(native, testing::turn(40)), scratch / "model.cif", "model");
  const Comparison result = score_files(scratch / "model.cif", scratch / "native.cif");
  EXPECT_EQ(result.lddt_assembly, 1);
  EXPECT_EQ(result.scores.lddt_ca, std::nullopt);
}

TEST(SharedAssemblyScores, DoNotDependOnTheOrderOfMolecules) {
  const Assembly native =
      bio::read_assembly(testing::shared_file("data/complexes/structures/7pzb.cif.gz"));
  Assembly model = moved(native, testing::turn(40));
  std::ranges::reverse(model.molecules);
  EXPECT_EQ(lddt_all_atom(model, native).share(), 1);
  EXPECT_NEAR(summarize_ligands(score_ligands(model, native)).rmsd.value(), 0, 1e-4);

  const auto is_protein = [](const Molecule& each) {
    return each.kind == bio::MoleculeKind::kProtein;
  };
  Assembly dna = native;
  std::erase_if(dna.molecules, is_protein);
  std::erase_if(model.molecules, is_protein);
  dna.molecules.resize(4);
  EXPECT_EQ(lddt_all_atom(model, dna).share(), 1);
}

}  // namespace
}  // namespace pleat::metrics
