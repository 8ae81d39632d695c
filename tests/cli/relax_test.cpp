#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

using Relax = Program;

#ifdef PLEAT_OPENMM

TEST_F(Relax, WritesAStructureWithHydrogensAndReportsItsFigures) {
  const std::string input = demo_data + "/structures/1ejg_A.pdb.gz";
  const auto result = nlohmann::json::parse(succeed({"relax", input, "--out", "r.pdb", "--json"}));
  EXPECT_LT(result["energy_after"], result["energy_before"]);
  EXPECT_LT(result["rmsd"], 0.2);
  EXPECT_EQ(result["violations_after"], 0);
  EXPECT_NE(result["platform"], "Reference");  // The plugins were found.
  EXPECT_THAT(read_file(scratch / "r.pdb"), ::testing::HasSubstr("HG21 THR A   1"));

  expect_refusal({"relax", input, "--out", "r.pdb"}, {"r.pdb", "already exists"});
  expect_refusal({"relax", input, "--out", "r.xyz"}, {"r.xyz", ".cif or .pdb"});
}

TEST_F(Relax, APredictionKeepsItsPlddt) {
  scratch.write("q.a3m", ">q\nMKTXAYI\n");
  succeed({"predict", "q.a3m", "--weights", source_file("tests/parity/fixture/params.npz"), "--out",
           "out", "--from-distogram", "--relax"});
  const bio::Chain model = bio::read_structure(scratch / "out/q/model.cif").chains.at(0);
  const bio::Chain relaxed = bio::read_structure(scratch / "out/q/relaxed.cif").chains.at(0);
  EXPECT_EQ(relaxed.sequence, "MKTXAYI");
  EXPECT_EQ(relaxed.numbers, model.numbers);
  EXPECT_THAT(relaxed.b_factors,
              ::testing::Pointwise(::testing::FloatNear(0.006), model.b_factors));
  EXPECT_THAT(read_file(scratch / "out/q/relaxed.cif"),
              ::testing::HasSubstr("_ma_qa_metric_local"));
}

TEST_F(Relax, AFailureLeavesEveryUnrelaxedModel) {
  // A model that has learnt nothing puts all residues on the origin.
  succeed(train("run", {"train.steps=1", "train.learning_rate=1e-30"}));
  scratch.write("q.fasta", ">a\nAAAA\n>b\nGGGG\n");
  const Outcome outcome = pleat(
      {"predict", "q.fasta", "--single-sequence", "--weights", "run", "--out", "out", "--relax"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("2 of 2 models could not be relaxed"));
  for (const char* folder : {"out/a", "out/b"}) {
    EXPECT_EQ(bio::read_structure(scratch / folder / "model.cif").chains.at(0).residues.size(), 4);
    EXPECT_FALSE(fs::exists(scratch / folder / "relaxed.cif"));
  }
}

#else

TEST_F(Relax, SaysThatItNeedsOpenMM) {
  expect_refusal({"relax", demo_data + "/structures/1ejg_A.pdb.gz", "--out", "r.pdb"}, {"OpenMM"});
  EXPECT_FALSE(fs::exists(scratch / "r.pdb"));
}

#endif

}  // namespace
}  // namespace pleat::testing
