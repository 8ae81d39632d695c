#include "tests/cli/program.h"
#include "weights/npz.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

class Predict : public Program {
 protected:
  Arguments predict(const std::string& input, const Arguments& more = {}) const {
    Arguments arguments{"predict", input, "--weights", fixture / "params.npz", "--out", "out"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  void expect_deepminds_structure(const Path& folder, const char* layers) const {
    succeed({"predict", folder / "features.npz", "--weights", folder / "params.npz", "--recycles",
             "2", "--out", "out", layers});
    const bio::Chain chain = bio::read_structure(scratch / "out/features/model.cif").chains.at(0);
    const int64_t length = std::ssize(chain.residues);
    const TensorFile expected = read_npz(folder / "outputs.npz");
    EXPECT_TRUE(near(to_atoms(chain.residues, {0, length, length}).positions,
                     expected.at("recycle2/final_atom_positions").slice(0, 0, length), 1e-3));
    const nlohmann::json confidence = json("out/features/confidence.json");
    EXPECT_TRUE(near(torch::tensor(confidence["plddt"].get<std::vector<float>>()),
                     expected.at("recycle2/plddt").slice(0, 0, length), 1e-3));
    EXPECT_NEAR(confidence["pae"][1][5], expected.at("recycle2/pae")[1][5].item<double>(), 1e-3);
    EXPECT_NEAR(confidence["ptm"], expected.at("recycle2/ptm").item<double>(), 1e-5);
  }

  const Path fixture = source_file("tests/parity/fixture");
};

TEST_F(Predict, GivesDeepMindsStructureFromItsFeatures) {
  expect_deepminds_structure(fixture, "model.structure_module.layers=4");
}

using SharedPredict = Predict;

TEST_F(SharedPredict, GivesDeepMindsStructureFromItsFeatures) {
  expect_deepminds_structure(shared_file("reference/alphafold2/monomer_ptm"),
                             "model.structure_module.layers=3");
}

TEST_F(Predict, FastaNeedsItsAlignmentOrAnExplicitChoice) {
  scratch.write("q.fasta", ">pep one\nMKTAYIAKQR\n");
  expect_refusal(predict("q.fasta"), {"pep", "--msas", "--single-sequence"});
  scratch.write("msas/pep.a3m", ">q\nMKTAYIAKQW\n");
  expect_refusal(predict("q.fasta", {"--msas", "msas"}), {"q.fasta", "pep.a3m"});
  scratch.write("msas/pep.a3m", ">q\nMKTAYIAKQR\n>b\nMRT-YLAKnnQR\n");
  succeed(predict("q.fasta", {"--msas", "msas"}));
  succeed({"predict", "msas", "--weights", fixture / "params.npz", "--out", "direct"});
  EXPECT_EQ(read_file(scratch / "out/pep/model.cif"), read_file(scratch / "direct/pep/model.cif"));
  expect_refusal(predict("q.fasta", {"--single-sequence"}), {"out/pep", "already exists"});
}

TEST_F(Predict, OddAndRepeatedNamesGetTheirOwnFoldersInsideTheOutput) {
  scratch.write("q.fasta", ">../x\nMKTAYI\n>a|b\nMKXAYI\n>a/b\nM\n");
  succeed(predict("q.fasta", {"--single-sequence"}));
  for (const auto& [folder, sequence] :
       {std::pair{"_.._x", "MKTAYI"}, {"a_b", "MKXAYI"}, {"a_b_2", "M"}}) {
    EXPECT_EQ(bio::read_structure(scratch / "out" / folder / "model.cif").chains.at(0).sequence,
              sequence);
  }
}

TEST_F(Predict, RanksTheModelsOfSeveralWeightsAndSeedsAndSkipsThemLater) {
  scratch.write("T=1.a3m", ">q\nMKTAYIAKQR\n>b\nMRT-YLAKQR\n");
  scratch.write("q.fasta", ">pep\nMKTAYI\n");
  const std::string other = source_file("tests/weights/format_1");
  Arguments arguments = predict("T=1.a3m", {"--weights", other, "q.fasta", "--single-sequence",
                                            "--num-seeds", "2", "seed=5", "--format", "pdb"});
  succeed(arguments);
  const nlohmann::json models = json("out/T_1/ranking.json")["models"];
  ASSERT_EQ(models.size(), 4);
  const Path best = "out/T_1" / Path(models[0]["folder"].get<std::string>());
  EXPECT_EQ(read_file(scratch / "out/T_1/model.pdb"), read_file(scratch / best / "model.pdb"));
  EXPECT_GT(models[0]["mean_plddt"], models[3]["mean_plddt"]);

  succeed({"predict", "T=1.a3m", "--weights", fixture / "params.npz", "--out", "one", "seed=6"});
  EXPECT_EQ(json("one/T_1/confidence.json"), json("out/T_1/models/params_seed6/confidence.json"));
  EXPECT_NE(json("one/T_1/confidence.json"), json("out/T_1/models/params_seed5/confidence.json"));

  EXPECT_THAT(pleat(arguments).err, ::testing::HasSubstr("2 of 2 targets were finished"));
  arguments.insert(arguments.end(), {"--recycle-tolerance", "0.5"});
  expect_refusal(arguments, {"out/T_1", "predict.recycle_tolerance '0', not '0.5'"});
}

TEST_F(SharedPredict, WritesAComplexWithItsChainsAndStopsRecyclingEarly) {
  const Path folder = shared_file("reference/alphafold2/multimer_v3");
  succeed({"predict", folder / "features.npz", "--weights", folder / "params.npz", "--recycles",
           "2", "--recycle-tolerance", "0", "--out", "out", "model.structure_module.layers=3"});
  const TensorFile expected = read_npz(folder / "outputs.npz");
  for (const char* key : {"ptm", "iptm", "ranking_confidence"}) {
    EXPECT_NEAR(json("out/features/confidence.json")[key],
                expected.at(std::string("recycle2/") + key).item<double>(), 1e-5);
  }
  fs::copy(folder / "raw/templates.json", scratch / "t.json");
  fs::create_directory_symlink(shared_file("reference/alphafold2/monomer_ptm/raw"),
                               scratch / "mmcif");
  succeed({"predict", folder / "raw/query.fasta", "--complex", "--msas", folder / "raw",
           "--templates", "t.json", "--weights", folder / "params.npz", "--recycle-tolerance",
           "1000", "--out", "out"});
  EXPECT_EQ(json("out/query/confidence.json")["recycles"], 1);
  const bio::Chain second = bio::read_structure(scratch / "out/query/model.cif").chains.at(1);
  EXPECT_EQ(second.id + " " + second.sequence, "B VEFAFGDLSREPLRVGKPLRR");
  EXPECT_NEAR(second.b_factors.at(0), json("out/query/confidence.json")["plddt"][27], 0.006);
}

TEST_F(Predict, TemplatesReachTheModel) {
  const std::string query = demo_data + "/query.a3m";
  scratch.write(
      "templates/query.json",
      R"([{"file": "t.pdb.gz", "auth_chain": "A", "query_indices": [3, 4, 5], "template_indices": [3, 4, 5]}])");
  fs::copy(demo_data + "/structures/1lfm_A.pdb.gz", scratch / "templates/t.pdb.gz");
  succeed(predict(query, {"--recycles", "0", "--templates", "templates"}));
  fs::rename(scratch / "out", scratch / "with");
  succeed(predict(query, {"--recycles", "0"}));
  EXPECT_NE(json("with/query/confidence.json")["plddt"],
            json("out/query/confidence.json")["plddt"]);
}

TEST_F(Predict, TemplatesThatWouldBeIgnoredAreRefused) {
  succeed(train("run"));
  scratch.write("templates/query.json", "[]");
  expect_refusal({"predict", demo_data + "/query.a3m", "--weights", "run", "--out", "out",
                  "--templates", "templates"},
                 {"--templates", "no template stack"});
  expect_refusal(predict(fixture / "features.npz", {"--templates", "templates"}),
                 {"features.npz", "--templates"});
}

TEST_F(Predict, TheDistogramsRouteGivesAnUnbrokenChain) {
  scratch.write("q.a3m", ">q\nMKTAYIAKQRGP\n");
  succeed(predict("q.a3m", {"--from-distogram"}));
  const bio::Chain chain = bio::read_structure(scratch / "out/q/model.cif").chains.at(0);
  for (size_t i = 1; i < chain.residues.size(); ++i) {
    const auto& before = chain.residues[i - 1].positions;
    const auto& after = chain.residues[i].positions;
    EXPECT_NEAR(bio::distance(before[bio::kCA], after[bio::kCA]), 3.8, 0.01);
    EXPECT_NEAR(bio::distance(before[bio::kO], after[bio::kN]), 2.25, 0.05);
  }
  EXPECT_TRUE(json("out/q/confidence.json")["ptm"].is_null());
}

TEST_F(Predict, BadInputIsOneLineAndWritesNothing) {
  const std::string features = fixture / "features.npz";
  expect_refusal(predict(scratch.write("x.a3m", ">x\nXXXX\n")), {"none of its residues"});
  expect_refusal(predict("none.a3m"), {"none.a3m", "no such file"});
  expect_refusal(predict(scratch.write("empty.a3m", "")), {"empty"});
  expect_refusal(predict(scratch.write("cut.npz", read_file(features).substr(0, 999))),
                 {"cut.npz", "truncated"});
  expect_refusal(predict(fixture / "params.npz"), {"aatype", "missing"});
  expect_refusal(predict(scratch.write("two.fasta", ">a\nMK:MK\n"), {"--single-sequence"}),
                 {"2 chains", "params.npz", "monomer"});
  expect_refusal(predict(features, {"--weights", "later.pt"}), {"later.pt", "no such file"});
  expect_refusal(predict(features, {"model.pair_channels=16"}), {"params.npz", "shape"});
  expect_refusal(predict(features, {"model.layers=2"}), {"unknown config key"});
  expect_refusal({"predict", features, "--weights", features, "--out", "out"}, {"missing"});
  EXPECT_FALSE(fs::exists(scratch / "out"));
}

}  // namespace
}  // namespace pleat::testing
