#include "bio/assembly_writer.h"
#include "tests/cli/program.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Eval : public Program {
 protected:
  /// Copies one of the demo's structures to `file`.
  void place(const Path& file, const std::string& id = "1ejg_A") const {
    scratch.write(file, read_file(demo_data + "/structures/" + id + ".pdb.gz"));
  }

  /// Ubiquitin with every B-factor at `low`, but for the first residue's at `high`.
  void place_model(const Path& file, float low, float high) const {
    bio::Structure ubiquitin = bio::read_structure(demo_data + "/structures/1ubi_A.pdb.gz");
    std::ranges::fill(ubiquitin.chains[0].b_factors, low);
    ubiquitin.chains[0].b_factors[0] = high;
    scratch.write(file, bio::to_mmcif("model", bio::to_assembly(ubiquitin), bio::BFactors::kPlddt));
  }

  static Arguments with(Arguments arguments, const Arguments& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  nlohmann::json summary(const Arguments& arguments) const {
    return nlohmann::json::parse(succeed(arguments));
  }

  const Arguments model{"eval", "--weights", "run", "--data", "data", "--out", "scores"};
  const Arguments files{"eval",    "--predictions", "models", "--natives",
                        "natives", "--out",         "scores"};
};

TEST_F(Eval, ScoresAModelAsItScoresThatModelsFiles) {
  succeed(train("run", {"train.steps=10"}));
  const nlohmann::json direct = summary({"eval", "--weights", "run", "--data", demo_data, "--list",
                                         scratch.write("ids", "1lfm_A"), "--out", "direct"});
  EXPECT_THAT(read_file(scratch / "direct/targets.csv"),
              StartsWith("target,length,msa_rows,lddt_ca,contact_precision,plddt,"));
  succeed({"predict", demo_data + "/msas/1lfm_A.a3m", "--weights", "run", "--out", "models"});
  succeed(
      {"eval", "--predictions", "models", "--data", demo_data, "--list", "ids", "--out", "files"});

  const nlohmann::json paired =
      summary({"eval", "--compare", "direct", "files", "--out", "both"})["comparison"];
  EXPECT_EQ(paired["paired"], 1);
  for (const char* score : {"lddt_ca", "lddt_all_atom", "tm_score", "rmsd", "ptm"}) {
    EXPECT_NEAR(paired["scores"][score]["difference"], 0, 1e-3) << score;
    EXPECT_EQ(paired["scores"][score]["baseline_mean"], direct["mean"][score]);
  }
  EXPECT_NEAR(paired["scores"]["plddt"]["difference"], 0, 0.01);  // The file has two decimals.
  EXPECT_THAT(read_file(scratch / "both/report.html"), HasSubstr("Against direct"));
}

TEST_F(Eval, ResumesPastABadTargetButNotWithOtherWeightsOrSettings) {
  succeed(train("run"));
  place("data/structures/good.pdb");
  place("data/structures/changed.pdb");
  scratch.write("data/structures/bad.pdb", "no atoms\n");
  const nlohmann::json first = summary(model);
  EXPECT_EQ(first["count"], 3);
  EXPECT_EQ(first["scored"], 2);
  EXPECT_THAT(first["failures"][0]["error"], HasSubstr("bad.pdb"));

  place("data/structures/bad.pdb");
  place("data/structures/changed.pdb", "1ubi_A");
  EXPECT_THAT(pleat(with(model, {"threads=1"})).err, HasSubstr("1 of the 3 scores were kept"));
  EXPECT_EQ(json("scores/summary.json")["failed"], 0);
  EXPECT_THAT(read_file(scratch / "scores/targets.csv"), HasSubstr("\nchanged,76,"));

  expect_refusal(with(model, {"--recycles", "2"}), {"scores", "predict.recycles"});
  succeed(train("run", {"train.steps=3"}));
  expect_refusal(model, {"scores", "weights"});
}

TEST_F(Eval, OpensARunWhoseConfigHasUnknownKeys) {
  succeed(train("run"));
  scratch.write("run/config.yaml", "renamed: {key: 1}\n");
  place("data/structures/a.pdb");
  EXPECT_EQ(summary(model)["scored"], 1);
}

TEST_F(Eval, NamesStayTextAndInsideTheOutputFolder) {
  for (const char* name : {"=SUM(A1,\"x\").pdb", "<b>x.pdb"}) {
    place(Path("natives") / name);
    place(Path("models") / name);
  }
  place("x.pdb");
  scratch.write("ids", "=SUM(A1,\"x\")\n<b>x\n<b>x</b>\n../x\n");
  EXPECT_EQ(summary(with(files, {"--list", "ids"}))["scored"], 2);
  EXPECT_THAT(read_file(scratch / "scores/targets.csv"),
              AllOf(HasSubstr("\n\"'=SUM(A1,\"\"x\"\")\",46,"), HasSubstr("\n<b>x</b>,,"),
                    HasSubstr("\n../x,,")));
  EXPECT_THAT(
      read_file(scratch / "scores/report.html"),
      AllOf(HasSubstr("&#60;b&#62;x&#60;/b&#62;"), HasSubstr("../x"), Not(HasSubstr("<b>x"))));
  const std::vector<Path> written{fs::directory_iterator(scratch / "scores"), {}};
  EXPECT_EQ(written.size(), 4);
}

TEST_F(Eval, FindsPredictionsInEachLayoutAndCountsTheMissingOnes) {
  for (const char* name : {"flat", "ours", "theirs", "a[1]", "missing"}) {
    place(fmt::format("natives/{}.pdb", name));
  }
  for (const char* file :
       {"FLAT.ent", "ours/model.pdb", "theirs/ranked_0.pdb", "a[1]_rank_1_x.pdb"}) {
    place(Path("models") / file);
  }
  const nlohmann::json found = summary(with(files, {"threads=2"}));
  EXPECT_EQ(found["count"], 5);
  EXPECT_EQ(found["scored"], 3);
  EXPECT_EQ(found["mean"]["lddt_ca"], 1);

  fs::remove_all(scratch / "scores");
  const Arguments ranked = with(files, {"--pattern", "{}_rank_1_*"});
  EXPECT_EQ(summary(ranked)["scored"], 1);
  place("models/a[1]_rank_1_y.pdb");
  const Outcome outcome = pleat(ranked);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("both fit"), HasSubstr("no target could be scored")));
}

TEST_F(Eval, ReadsPlddtOnEitherScaleButNotFromOtherBFactors) {
  place("natives/a.pdb", "1ubi_A");
  scratch.write("models/a.json", R"({"pae": [[0]], "ptm": 0.75})");
  for (const float top : {100.0F, 1.0F}) {
    place_model("models/a.cif", top / 2, top);
    const nlohmann::json calibration = summary(files)["calibration"];
    EXPECT_NEAR(calibration["plddt"]["bias"], -50.0 * 75 / 76, 1e-6);  // The model is exact.
    EXPECT_NEAR(calibration["ptm"]["bias"], -0.25, 1e-6);
  }
  for (const float high : {0.0F, 120.0F}) {
    place_model("models/a.cif", 0, high);
    EXPECT_TRUE(summary(files)["mean"]["plddt"].is_null());
  }
}

TEST_F(Eval, ABadConfidenceFileCostsOnlyThePtm) {
  place("natives/a.pdb");
  place("models/a.pdb");
  scratch.write("models/a.json", R"({"ptm": NaN})");
  EXPECT_THAT(pleat(files).err, HasSubstr("a.json: not valid JSON"));
  EXPECT_EQ(json("scores/summary.json")["counts"]["lddt_ca"], 1);
  EXPECT_EQ(json("scores/summary.json")["counts"]["ptm"], 0);
}

TEST_F(Eval, BadArgumentsAreOneLineAndLeaveNoFolder) {
  expect_refusal({"eval", "--data", demo_data, "--out", "scores"}, {"--weights", "--predictions"});
  expect_refusal(with(model, {"--predictions", "models"}), {"excludes"});
  expect_refusal(files, {"models", "no such folder"});
  place("models/a.pdb");
  expect_refusal(files, {"natives", "no .cif or .pdb"});
  expect_refusal(with(files, {"--pattern", "*.pdb"}), {"{}"});
  expect_refusal(with(files, {"seed=1"}), {"seed"});
  expect_refusal({"eval", "--compare", "a", "b", "--out", "scores"}, {"results.jsonl"});
  EXPECT_FALSE(fs::exists(scratch / "scores"));
  place("scores/mine.pdb");
  expect_refusal(files, {"already exists"});
}

}  // namespace
}  // namespace pleat::testing
