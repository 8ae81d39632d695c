#include "bio/structure.h"

#include <fmt/ranges.h>

#include "bio/assembly_writer.h"
#include "tests/bio/pdb_text.h"
#include "tests/support/chains.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using testing::AtomRecord;
using ::testing::ElementsAre;
using testing::FailsWith;
using testing::seqres;
using testing::trace;

constexpr std::string_view kAtomTable = R"(loop_
_atom_site.group_PDB
_atom_site.label_atom_id
_atom_site.label_comp_id
_atom_site.auth_asym_id
_atom_site.label_seq_id
_atom_site.Cartn_x
_atom_site.Cartn_y
_atom_site.Cartn_z
ATOM CA GLY Q 1 0.0 0.0 0.0
ATOM CA SER Q 2 3.8 0.0 0.0
)";

class Structures : public ::testing::Test {
 protected:
  Structure read(std::string_view text) const {
    return read_structure(scratch_.write("input", text));
  }
  Chain chain(std::string_view text) const { return read(text).chains.at(0); }
  auto reading(std::string text) const {
    return [this, text = std::move(text)] { read(text); };
  }

  /// "id:sequence" for each chain, with unresolved residues in lower case.
  std::string outline(std::string_view text) const {
    std::string found;
    for (const Chain& each : read(text).chains) {
      found += (found.empty() ? "" : " ") + each.id + ":";
      for (size_t i = 0; i < each.sequence.size(); ++i) {
        const std::string letter(1, each.sequence[i]);
        found += each.residues[i].present[kCA] ? letter : lower_case(letter);
      }
    }
    return found;
  }

  testing::Scratch scratch_;
};

TEST_F(Structures, PlaceResiduesInsideARepeatByTheirNumbers) {
  const std::string declared = seqres("HIS HIS HIS HIS HIS HIS MET");
  EXPECT_EQ(outline(declared + trace("HIS HIS", 3, 0) + "END\n"), "A:hhHHhhm");
  EXPECT_EQ(outline(declared + trace("HIS", -5, 0) + trace("HIS MET", -1, 9) + "END\n"),
            "A:hHhhhHM");
}

TEST_F(Structures, KeepBondedResiduesTogetherWhereTheNumbersJump) {
  EXPECT_EQ(
      outline(seqres("GLY GLY GLY GLY MET") + trace("GLY", 10, 0) + trace("GLY MET", 13, 3.8)),
      "A:ggGGM");
}

TEST_F(Structures, FindAGapThatRenumberingHid) {
  EXPECT_EQ(
      outline(seqres("MET GLY GLY GLY GLY LYS") + trace("MET GLY", 1, 0) + trace("GLY LYS", 3, 14)),
      "A:MGggGK");
}

TEST_F(Structures, WithoutASequenceJumpOverBreaksOnly) {
  const Chain broken = chain(trace("MET GLY", 5, 0) + trace("SER", 20, 7.6) + "TER\n" +
                             trace("LYS", 24, 18) + trace("VAL", 25, 30));
  EXPECT_EQ(broken.sequence, "MGSKV");
  EXPECT_THAT(broken.residue_index, ElementsAre(0, 1, 2, 6, 8));
  EXPECT_THAT(broken.numbers, ElementsAre("5", "6", "20", "24", "25"));
}

TEST_F(Structures, RefuseAtomsThatContradictTheSequence) {
  EXPECT_THAT(reading(seqres("MET GLY LYS") + trace("MET TRP LYS", 1, 0)),
              FailsWith("TRP 2", "GLY"));
  EXPECT_THAT(reading(seqres("MET") + trace("MET LYS", 1, 0)), FailsWith("chain A", "SEQRES"));
  EXPECT_THAT(reading(trace("ALA ALA", 1, 0) + trace("ALA", 2, 7.6)),
              FailsWith("two residues", "2(ALA)"));
}

TEST_F(Structures, TellUnnamedChainsApartByTerOrByNumbering) {
  const std::string first = trace("MET GLY", 1, 0, ' ');
  EXPECT_EQ(outline(first + "TER\n" + trace("LYS VAL", 3, 20, ' ')), "A:MG B:KV");
  EXPECT_EQ(outline(first + trace("MET GLY", 1, 20, ' ')), "A:MG B:MG");
}

TEST_F(Structures, JoinAnUnnamedChainOverAMissingLoopButNotOverItsEnd) {
  const std::string first = trace("MET GLY", 1, 0, ' ');
  const std::string rest = "TER\n" + trace("LYS VAL", 7, 20, ' ');
  EXPECT_THAT(chain(first + rest).residue_index, ElementsAre(0, 1, 6, 7));
  EXPECT_EQ(outline(first + AtomRecord{"OXT", "GLY", 2, 5, ' '}.line() + rest), "A:MG B:KV");
}

TEST_F(Structures, HaveTheChainsOfJoinedFilesButNotOfLaterFrames) {
  const std::string receptor = trace("MET GLY", 1, 0) + "END\n";
  const std::string ligand = trace("LYS VAL", 1, 20, 'B') + "END\n";
  EXPECT_EQ(outline(receptor + ligand), "A:MG B:KV");
  EXPECT_EQ(outline(receptor + receptor + ligand + ligand), "A:MG B:KV");

  const std::string header = seqres("MET GLY SER") + "SEQRES   1 B    3  LYS VAL ALA\n";
  EXPECT_EQ(outline(header + receptor + header + ligand), "A:MGs B:KVa");
  EXPECT_EQ(outline(receptor + header + ligand), "A:MG B:KVa");

  const auto model = [](char id) {
    return "MODEL        1\n" + trace("SER", 1, id, id) + "ENDMDL\n";
  };
  EXPECT_EQ(outline(model('A') + model('B') + "END\n" + model('C') + "END\n"), "A:S C:S");
}

TEST_F(Structures, MayHaveAnIndentedSemicolonInATextField) {
  const std::string text = fmt::format("data_x\n_struct.title\n;one\n ; two\n;\n{}", kAtomTable);
  for (const char* ending : {"\n", "\r\n", "\r"}) {
    EXPECT_EQ(outline(fmt::format("{}", fmt::join(split(text, '\n'), ending)) + '\0'), "Q:GS");
  }
}

TEST_F(Structures, GiveModifiedResiduesTheirParentsAndLeaveLigandsOut) {
  const std::string text =
      "MODRES 1ABC XYZ A    2  CYS\n" + trace("HSD XYZ", 1, 0) +
      AtomRecord{.residue = "MSE", .number = 3, .x = 7.6, .record = "HETATM"}.line() +
      AtomRecord{.name = "SE", .residue = "MSE", .number = 3, .x = 9, .record = "HETATM"}.line() +
      AtomRecord{.residue = "GLU", .number = 4, .x = 30, .record = "HETATM"}.line() +
      AtomRecord{.residue = "CA", .number = 5, .x = 11, .record = "HETATM"}.line();
  EXPECT_EQ(outline(text), "A:HCM");
  EXPECT_THAT(chain(text).components, ElementsAre("HSD", "XYZ", "MSE"));
  EXPECT_EQ(chain(text).residues[2].positions[atom37_slot("SD")][0], 9);
}

TEST_F(Structures, TakeTheMostOccupiedConformer) {
  const std::string text = AtomRecord{.x = 1, .conformer = 'A', .occupancy = 0.3}.line() +
                           AtomRecord{.x = 2, .conformer = 'B', .occupancy = 0.7}.line();
  EXPECT_EQ(chain(text).residues.at(0).positions[kCA][0], 2);
}

TEST_F(Structures, NameTheArginineNitrogenNearerCdNh1) {
  const std::string text = AtomRecord{"CD", "ARG", 1, 0}.line() +
                           AtomRecord{"NH1", "ARG", 1, 4}.line() +
                           AtomRecord{"NH2", "ARG", 1, 3}.line();
  EXPECT_EQ(chain(text).residues.at(0).positions[atom37_slot("NH1")][0], 3);
}

TEST_F(Structures, TakeTheFirstResolutionThatIsGiven) {
  EXPECT_FLOAT_EQ(
      read("REMARK   2 RESOLUTION.    1.80 ANGSTROMS.\n" + trace("ALA", 1, 0)).resolution, 1.8);
  const auto resolution = [&](std::string_view items) {
    return read(fmt::format("data_x\n{}\n{}", items, kAtomTable)).resolution;
  };
  EXPECT_EQ(resolution(""), 0);
  EXPECT_EQ(resolution("_reflns.d_resolution_high 2 _refine.ls_d_res_high 3"), 3);
  EXPECT_EQ(resolution("_refine.ls_d_res_high . _em_3d_reconstruction.resolution 4"), 4);
  EXPECT_EQ(resolution("_reflns.d_resolution_high 2"), 2);
}

TEST_F(Structures, WereReleasedWithTheirFirstRevision) {
  const auto pdb_date = [&](std::string_view records) {
    return read(std::string(records) + trace("ALA", 1, 0)).release_date;
  };
  EXPECT_EQ(pdb_date("REVDAT   2   24-FEB-09 102M    1\nREVDAT   1   08-APR-98 102M    0\n"),
            "1998-04-08");
  EXPECT_EQ(pdb_date("REVDAT   1   01-DEC-21 7ABC    0\n"), "2021-12-01");
  EXPECT_EQ(pdb_date(""), "");
  EXPECT_EQ(read(fmt::format("data_x\nloop_ _pdbx_audit_revision_history.revision_date\n"
                             "2011-07-13 ? 1998-04-08\n{}",
                             kAtomTable))
                .release_date,
            "1998-04-08");
}

TEST_F(Structures, KeepTheBFactorOfEachResolvedResidue) {
  EXPECT_THAT(
      chain(seqres("GLY SER") + AtomRecord{.residue = "SER", .number = 2, .b_factor = 87.5}.line())
          .b_factors,
      ElementsAre(0, 87.5));
}

TEST_F(Structures, TellFourLetterResidueNamesFromTwoLetterChainIds) {
  for (const char id : {'A', ' '}) {
    EXPECT_EQ(outline(trace("NALA HISE GLY LYSH CHIE", 1, 0, id)), "A:AHGKH");
  }
  EXPECT_EQ(outline(trace("HISE GLYE", 1, 0, 'A')), "EA:HG");
}

TEST_F(Structures, GiveAppendedAtomsToTheirResidues) {
  const std::string appended = AtomRecord{"CB", "ALA", 1, 1.5}.line();
  const Structure structure = read(trace("ALA GLY", 1, 0) + appended + "TER\n" +
                                   AtomRecord{"H", "GLY", 2, 3}.line() + "END\n");
  ASSERT_EQ(structure.chains.size(), 1);
  EXPECT_EQ(structure.chains[0].sequence, "AG");
  EXPECT_TRUE(structure.chains[0].residues[0].present[kCB]);
}

TEST_F(Structures, AreInTheFirstBlockThatHasAtoms) {
  EXPECT_EQ(outline(fmt::format("data_global\n_audit.revision_id 1\ndata_x\n{}", kAtomTable)),
            "Q:GS");
}

TEST_F(Structures, KeepALongChainInOnePiece) {
  const std::string sequence = std::string(3000, 'K') + std::string(4000, 'V');
  EXPECT_EQ(outline(testing::toy_mmcif({{sequence, "A"}, {"GS", "B", 2}})),
            "A:" + sequence + " B:GS");
}

TEST_F(Structures, ReadABareAtomTableWithAnyLineEnds) {
  std::string text = fmt::format("data_x\n{}", kAtomTable);
  EXPECT_EQ(outline(text), "Q:GS");
  std::ranges::replace(text, '\n', '\r');
  EXPECT_EQ(outline(text), "Q:GS");
}

TEST_F(Structures, RefuseAFileCutAnywhereAmongItsAtoms) {
  const std::string header = seqres("MET GLY LYS");
  const std::string atoms = trace("MET GLY LYS", 1, 0);
  for (size_t size = atoms.find('\n'); size < atoms.size() - 1; ++size) {
    EXPECT_THAT(reading(header + atoms.substr(0, size)), FailsWith("truncated")) << size;
  }
  EXPECT_THAT(reading(header + "SEQRES   1 B    1  GLY\n" + atoms), FailsWith("truncated"));
  EXPECT_THAT(reading("MODEL        1\n" + atoms), FailsWith("truncated"));
  EXPECT_THAT(reading(fmt::format("data_x\n{}ATOM CA LYS", kAtomTable)), FailsWith("truncated"));
}

TEST_F(Structures, RefuseFilesWithoutUsableCoordinates) {
  EXPECT_THAT(reading("<html>Not found</html>\n"), FailsWith("no atoms"));
  EXPECT_THAT(reading("data_x\n_entry.id x\n"), FailsWith("no atoms"));
  EXPECT_THAT(reading(trace("ALA", 1, NAN)), FailsWith("input:1:", "finite"));
  EXPECT_THAT(reading(fmt::format("data_x\n{}ATOM CA LYS Q 3 ? 0 0\n", kAtomTable)),
              FailsWith("LYS", "finite"));
}

TEST_F(Structures, WrittenAsMmcifReadBackTheSameUnderAnyName) {
  Chain model{.sequence = "MXG", .residues = std::vector<ResidueAtoms>(3)};
  for (const int i : {0, 2}) {
    model.residues[i].present.set(kCA);
    model.residues[i].positions[kCA] = {-1234.5F, 0.125F, static_cast<float>(i)};
  }
  model.b_factors = {91.25, 50, 30};
  for (const std::string_view name : {"", "loop_", "a' b\" c", ";x\n;y", "#1", "α-helix"}) {
    const std::string text = to_mmcif(name, to_assembly({.chains = {model}}), BFactors::kPlddt);
    EXPECT_EQ(outline(text), "A:MxG") << name;
    EXPECT_EQ(chain(text).residues[2].positions, model.residues[2].positions);
    EXPECT_THAT(text, ::testing::HasSubstr("1.00  91.25"));
  }
}

}  // namespace
}  // namespace pleat::bio
