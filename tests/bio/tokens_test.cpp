#include "bio/tokens.h"

#include "bio/chirality.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;

Assembly protein(const std::string& sequence) {
  return to_assembly({.chains = {{.sequence = sequence}}});
}

void add_ligand(Assembly& assembly, const std::string& code) {
  assembly.molecules.push_back(
      {.id = "L", .kind = MoleculeKind::kLigand, .residues = {{.component = code}}});
}

Components shared_components(const Assembly& assembly) {
  return {testing::shared_file("data/complexes/components.cif.gz"),
          wanted_components(assembly, "test")};
}

/// The atom's name after its residue's number in the whole assembly: "2CA".
std::string label(const Tokens& tokens, int atom) {
  return std::to_string(tokens.atoms[atom].space + 1) + tokens.atoms[atom].name;
}

std::vector<std::string> atom_labels(const Tokens& tokens) {
  std::vector<std::string> labels(tokens.atoms.size());
  for (int atom = 0; std::string& each : labels) {
    each = label(tokens, atom++);
  }
  return labels;
}

std::vector<std::string> bonds_between_residues(const Tokens& tokens) {
  std::vector<std::string> found;
  for (const auto [first, second] : tokens.bonds) {
    if (tokens.atoms[first].space != tokens.atoms[second].space) {
      found.push_back(label(tokens, first) + "-" + label(tokens, second));
    }
  }
  return found;
}

/// An assembly whose residues are their conformers, or those conformers' mirror images.
Assembly ideal(const Assembly& assembly, const Components& components, float x_scale) {
  const Tokens tokens = tokenize(assembly, components, "test");
  std::vector<Vec3> positions;
  positions.reserve(tokens.atoms.size());
  for (const ModelAtom& atom : tokens.atoms) {
    positions.push_back({x_scale * atom.conformer[0], atom.conformer[1], atom.conformer[2]});
  }
  return with_positions(assembly, tokens, positions, std::vector<float>(positions.size(), 70));
}

/// A ring of carbons, each of which bears `fluorines`.
AtomGraph ring(int size, int fluorines = 0) {
  AtomGraph graph{.labels = std::vector<uint64_t>(size, 6)};
  for (int atom = 0; atom < size; ++atom) {
    graph.bonds.push_back({atom, (atom + 1) % size});
    for (int i = 0; i < fluorines; ++i) {
      graph.bonds.push_back({atom, static_cast<int>(graph.labels.size())});
      graph.labels.push_back(9);
    }
  }
  return graph;
}

TEST(AtomGraphs, HaveTheSymmetriesOfTheirGroupUpToTheCap) {
  EXPECT_EQ(symmetries(ring(6)).size(), 12);
  EXPECT_THAT(symmetries(ring(6))[0], ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(symmetries(ring(6, 2)).size(), 12 * 64);
  EXPECT_EQ(symmetries(ring(30, 2)).size(), kMostSymmetries);  // Of 60 * 2^30
  AtomGraph toluene = ring(6);
  toluene.pin(0);
  EXPECT_THAT(symmetries(toluene),
              ElementsAre(ElementsAre(0, 1, 2, 3, 4, 5), ElementsAre(0, 5, 4, 3, 2, 1)));
}

TEST(AtomGraphs, ThatLookAlikeAtEveryAtomNeedNotMatch) {
  const AtomGraph triangles{std::vector<uint64_t>(6, 6),
                            {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}}};
  EXPECT_TRUE(isomorphisms(ring(6), triangles).empty());
}

TEST(Tokens, StandardResiduesAreOneEachAndOnlyTheLastKeepsOxt) {
  const Tokens tokens = tokenize(protein("GA"), {}, "test");
  EXPECT_THAT(atom_labels(tokens),
              ElementsAre("1N", "1CA", "1C", "1O", "2N", "2CA", "2C", "2O", "2CB", "2OXT"));
  EXPECT_THAT(
      tokens.tokens,
      ElementsAre(::testing::FieldsAre(0, 0, kGlycine, false, 0, 4, 1, 1, std::array{0, 1, 2}),
                  ::testing::FieldsAre(0, 1, 0, false, 4, 6, 5, 8, std::array{4, 5, 6})));
  EXPECT_TRUE(tokens.bonds.empty());
}

TEST(Tokens, FiveAminoAcidsAndTheLastCarboxylateAreSymmetric) {
  const std::string sequence = "ARNDCQEGHILKMFPSTWYVG";
  const Tokens tokens = tokenize(protein(sequence), {}, "test");
  std::string symmetric;
  for (const ResidueSymmetry& symmetry : tokens.symmetries) {
    symmetric += sequence[tokens.atoms[symmetry.first_atom].token];
    EXPECT_EQ(symmetry.permutations.size(), 2);
  }
  EXPECT_EQ(symmetric, "RDEFYG");
}

TEST(Tokens, ALinkDisplacesALeavingAtomAndPinsItsEnds) {
  Assembly assembly = protein("DA");
  add_ligand(assembly, "GLY");
  EXPECT_EQ(tokenize(assembly, {}, "test").symmetries.size(), 3);
  assembly.add_link({0, 0, "OD2"}, {1, 0, "C"});
  const Tokens tokens = tokenize(assembly, {}, "test");
  EXPECT_EQ(tokens.tokens.size(), 2 + 4);
  EXPECT_EQ(tokens.tokens.back().type, kUnknown);
  EXPECT_EQ(tokens.bonds.size(), 3 + 1);
  EXPECT_THAT(bonds_between_residues(tokens), ElementsAre("1OD2-3C"));
  EXPECT_EQ(tokens.symmetries.size(), 1);

  assembly.molecules[1].residues[0].atoms = {{"OXT", {1, 2, 3}}};
  const ModelAtom stayed = tokenize(assembly, {}, "test").atoms.back();
  EXPECT_EQ(std::tie(stayed.name, stayed.is_resolved), std::tuple("OXT", true));

  assembly.add_link({0, 1, "SG"}, {1, 0, "N"});
  EXPECT_THAT([&] { tokenize(assembly, {}, "in.json"); },
              testing::FailsWith("in.json", "ALA", "SG"));
}

TEST(Tokens, AnAtomsFrameIsItsTwoNearestNeighborsUnlessTheyAreInLine) {
  const testing::Scratch scratch;
  const Path dictionary =
      scratch.write("ccd.cif",
                    "data_ROD\nloop_\n_chem_comp_atom.atom_id\n"
                    "_chem_comp_atom.type_symbol\n_chem_comp_atom.model_Cartn_x\n"
                    "_chem_comp_atom.model_Cartn_y\n_chem_comp_atom.model_Cartn_z\n"
                    "N1 N 0 0 0\nC1 C 1.2 0 0\nC2 C 2.7 0 0\nO1 O 3.2 1.3 0\n");
  Assembly assembly;
  add_ligand(assembly, "ROD");
  const Tokens tokens = tokenize(assembly, {dictionary, {{"ROD", ""}}}, "test");
  EXPECT_FALSE(tokens.tokens[0].frame);
  EXPECT_FALSE(tokens.tokens[1].frame);
  EXPECT_EQ(tokens.tokens[2].frame, (std::array{3, 2, 1}));
}

TEST(Chirality, AMirrorImageHasEveryCenterWrong) {
  const Components components;
  for (const auto& [code, count] : std::map<std::string, size_t>{
           {"GLY", 0}, {"VAL", 1}, {"LEU", 1}, {"ASN", 1}, {"TRP", 1}, {"ILE", 2}, {"THR", 2}}) {
    EXPECT_EQ(stereocenters(components.at(code)).size(), count) << code;
  }
  Assembly assembly = ideal(protein("AIV"), components, 1);
  EXPECT_EQ(assembly.molecules[0].residues[1].b_factor, 70);
  EXPECT_EQ(right_chirality(assembly, components), 1);
  assembly.molecules[0].residues[0] =
      ideal(protein("AIV"), components, -1).molecules[0].residues[0];
  EXPECT_EQ(right_chirality(assembly, components), 0.75);
  EXPECT_EQ(right_chirality(assembly, components, MoleculeKind::kLigand), std::nullopt);
}

TEST(SharedTokens, ModifiedResiduesAndSugarsAreBondedToTheirChain) {
  Assembly assembly = protein("NSG");
  assembly.molecules[0].residues[1].component = "SEP";
  add_ligand(assembly, "NAG");
  add_ligand(assembly, "ZN");
  assembly.add_link({0, 0, "ND2"}, {1, 0, "C1"});
  const Tokens tokens = tokenize(assembly, shared_components(assembly), "test");
  EXPECT_EQ(tokens.tokens.size(), 1 + 10 + 1 + 14 + 1);
  EXPECT_EQ(kLetters[tokens.tokens[1].type], 'S');
  EXPECT_THAT(bonds_between_residues(tokens), ElementsAre("1C-2N", "2C-3N", "1ND2-4C1"));
  EXPECT_THAT(atom_labels(tokens), Not(Contains("4O1")));
  EXPECT_EQ(tokens.symmetries[0].permutations.size(), 6);  // The phosphate's oxygens
  EXPECT_FALSE(tokens.tokens.back().frame);
}

TEST(SharedTokens, NucleotidesHaveTheirClassesAndAtoms) {
  const Assembly entry =
      read_assembly(testing::shared_file("data/complexes/structures/2q2k.cif.gz"));
  const Assembly dna{.molecules = {entry.molecules[2]}};
  const Tokens tokens = tokenize(dna, shared_components(dna), "test");
  ASSERT_EQ(dna.molecules[0].residues[0].component, "DA");
  EXPECT_EQ(tokens.tokens[0].type, 26);
  EXPECT_EQ(label(tokens, tokens.tokens[0].centre), "1C1'");
  EXPECT_EQ(label(tokens, tokens.tokens[0].representative), "1C4");
  EXPECT_EQ(std::ranges::count(tokens.atoms, "OP3", &ModelAtom::name), 1);
  EXPECT_THAT(bonds_between_residues(tokens),
              ElementsAre("6O3'-7P", "7O3'-8P", "9O3'-10P", "10O3'-11P"));  // Its struct_conn
}

TEST(SharedTokens, HoldEveryAtomOfAnEntryWithItsHandedness) {
  for (const std::string id : {"102m", "1k6p", "2q2k", "3o5r", "5zyh", "7pzb"}) {
    const Assembly assembly =
        read_assembly(testing::shared_file("data/complexes/structures/" + id + ".cif.gz"));
    const Components components = shared_components(assembly);
    int64_t atoms = 0;
    for (const Molecule& molecule : assembly.molecules) {
      for (const Monomer& residue : molecule.residues) {
        atoms += std::ssize(residue.atoms);
      }
    }
    EXPECT_EQ(
        std::ranges::count_if(tokenize(assembly, components, id).atoms, &ModelAtom::is_resolved),
        atoms)
        << id;
    EXPECT_EQ(right_chirality(assembly, components), 1) << id;
    if (id == "3o5r") {
      EXPECT_EQ(stereocenters(components.at("FK5")).size(), 14);  // As tacrolimus has
    }
  }
}

}  // namespace
}  // namespace pleat::bio
