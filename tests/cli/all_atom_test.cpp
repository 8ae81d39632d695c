#include "bio/assembly_writer.h"
#include "tests/cli/program.h"
#include "tests/support/molecules.h"

namespace pleat::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kCrambin = "TTCCPSIVARSNFNVCRLPGTPEAICATYTGCIIIPGATCPGDYAN";

std::string job(std::string_view sequence, std::string_view ligand) {
  return fmt::format(R"({{"name": "job", "modelSeeds": [7], "dialect": "alphafold3", "version": 1,
      "sequences": [{{"ligand": {{"id": "L", {}}}}},
                    {{"protein": {{"id": "P", "sequence": "{}", "unpairedMsa": "",
                                  "pairedMsa": "", "templates": []}}}}]}})",
                     ligand, sequence);
}

class AllAtomProgram : public Program {
 protected:
  AllAtomProgram() {
    std::filesystem::create_directories(scratch / "data/structures");
    bio::write_assembly(crambin_with_acetates(), scratch / "data/structures/entry.cif", "entry");
    scratch.write("ccd.cif", kAcetateDictionary);
    scratch.write("job.json", job(kCrambin.substr(0, 12), R"("ccdCodes": ["LIG"])"));
  }

  void train_for(const std::string& run, int steps, const Arguments& more = {}) const {
    Arguments arguments{"train",
                        "all_atom",
                        "--out",
                        run,
                        "data.root=data",
                        "data.components=ccd.cif",
                        "data.crop_size=24",
                        "loss.diffusion.samples=2",
                        "train.optimizer=adam",
                        "predict.samples=2",
                        "predict.sampler.steps=3",
                        "threads=1",
                        fmt::format("train.steps={}", steps)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    succeed(arguments);
  }
};

TEST_F(AllAtomProgram, ResumesExactlyAndValidates) {
  scratch.write("data/all.txt", "entry\n");
  const Arguments more{"data.train=all.txt", "data.valid=all.txt", "train.max_recycles=1"};
  train_for("whole", 4, more);
  train_for("halves", 2, more);
  train_for("halves", 4, more);
  const NamedTensors halves = checkpoint("halves", 4);
  for (const auto& [name, tensor] : checkpoint("whole", 4)) {
    EXPECT_TRUE(tensor.equal(halves.at(name))) << name;
  }
  EXPECT_TRUE(metrics("whole").back().contains("valid_lddt_assembly"));
  EXPECT_TRUE(metrics("whole").back().contains("valid_ligand_rmsd"));
}

TEST_F(AllAtomProgram, EvaluatesExportsAndPredictsAJob) {
  train_for("run", 2);
  const auto scores = nlohmann::json::parse(
      succeed({"eval", "--weights", "run", "--data", "data", "--out", "scores"}))["mean"];
  EXPECT_GT(scores["ligand_rmsd"].get<double>(), 0);
  EXPECT_LT(scores["lddt_assembly"].get<double>(), 0.5);

  succeed({"export", "run", "--format", "safetensors", "--out", "w.safetensors"});
  expect_refusal({"export", "run", "--format", "alphafold", "--out", "w.npz"}, {"model.head"});
  expect_refusal({"predict", "job.json", "--weights", "w.safetensors", "--out", "none"},
                 {"job.json", "LIG", "data.components"});
  succeed({"predict", "job.json", "--weights", "w.safetensors", "--out", "exported",
           "data.components=ccd.cif"});
  succeed({"predict", "job.json", "--weights", "run", "--out", "models", "--num-seeds", "2"});
  EXPECT_EQ(read_file(scratch / "models/job/models/run_seed7_sample0/model.cif"),
            read_file(scratch / "exported/job/model.cif"));

  const bio::Assembly model = bio::read_assembly(scratch / "models/job/model.cif");
  ASSERT_EQ(model.molecules.size(), 2);
  EXPECT_EQ(model.molecules[0].id, "P");
  EXPECT_EQ(model.molecules[1].residues.at(0).atoms.size(), 4);
  EXPECT_THAT(read_file(scratch / "models/job/pae.svg"), ::testing::HasSubstr("aligned token"));
  const nlohmann::json confidence = json("models/job/confidence.json");
  EXPECT_EQ(confidence["pae"].size(), 4 + 12);
  EXPECT_EQ(confidence["residue_numbers"],
            nlohmann::json({1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
  const nlohmann::json ranking = json("models/job/ranking.json");
  ASSERT_EQ(ranking["models"].size(), 2 * 2);
  for (const nlohmann::json& each : ranking["models"]) {
    const double of_interface = 0.8 * each["iptm"].get<double>() + 0.2 * each["ptm"].get<double>();
    EXPECT_NEAR(each["ranking_confidence"], of_interface * each["chirality"].get<double>(), 1e-9);
  }
  EXPECT_TRUE(std::filesystem::exists(scratch / "models/job/models/run_seed8_sample1"));

  scratch.write("plain.fasta", ">plain\nACDEF:GHX\n");
  succeed({"predict", "plain.fasta", "--single-sequence", "--weights", "run", "--out", "models"});
  EXPECT_EQ(json("models/plain/confidence.json")["plddt"].size(), 8);
}

TEST_F(AllAtomProgram, RefusesByNameWhatItCannotDo) {
  train_for("run", 1);
  scratch.write("smiles.json", job("ACD", R"("smiles": "CCO")"));
  expect_refusal({"predict", "smiles.json", "--weights", "run", "--out", "out"}, {"smiles"});
  expect_refusal({"predict", "job.json", "--weights", "run", "--out", "out", "--from-distogram"},
                 {"--from-distogram"});
  succeed(train("monomer", {"train.steps=1"}));
  expect_refusal({"predict", "job.json", "--weights", "monomer", "--out", "out"},
                 {"job.json", "diffusion head"});
  expect_refusal(train("other", {"model.head=diffusion"}), {"model.multimer=true"});
  EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

class SharedAllAtom : public Program {
 protected:
  const std::string data = shared_file("data/complexes");
  const std::string dictionary = "data.components=" + data + "/components.cif.gz";
};

TEST_F(SharedAllAtom, TrainsOnAnEntryWithNoProtein) {
  bio::Assembly dna = bio::read_assembly(data + "/structures/2q2k.cif.gz");
  std::erase_if(dna.molecules,
                [](const auto& each) { return each.kind != bio::MoleculeKind::kDna; });
  dna.links.clear();
  dna.assign_entities();
  std::filesystem::create_directories(scratch / "dna/structures");
  bio::write_assembly(dna, scratch / "dna/structures/dna.cif", "dna");
  succeed({"train", "all_atom", "--out", "run", "data.root=dna", dictionary, "train.steps=1",
           "train.optimizer=adam", "loss.diffusion.samples=1"});
  EXPECT_THAT(succeed({"eval", "--weights", "run", "--data", "dna", "--out", "scores",
                       "predict.samples=1", "predict.sampler.steps=2"}),
              HasSubstr("\"lddt_assembly\": 0."));
}

class LongAllAtom : public SharedAllAtom {};

TEST_F(LongAllAtom, FitsAProteinWithItsLigand) {
  const std::string list = scratch.write("one.txt", "3o5r\n");
  succeed(
      {"train", "all_atom", "--out", "run", "data.root=" + data, dictionary, "data.train=" + list});
  const auto scores = nlohmann::json::parse(succeed(
      {"eval", "--weights", "run", "--data", data, "--list", list, "--out", "scores"}))["mean"];
  EXPECT_GT(scores["lddt_assembly"].get<double>(), 0.8);
  EXPECT_LT(scores["ligand_rmsd"].get<double>(), 2);
  EXPECT_GT(scores["chirality"].get<double>(), 0.95);
}

}  // namespace
}  // namespace pleat::testing
