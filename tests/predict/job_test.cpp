#include "predict/job.h"

#include <future>

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Alpha carbons in a row, all with one pLDDT. The PAE of (i, j) is 1.3 i + 0.1 j.
Candidate toy_candidate(const TargetInput& input, double plddt) {
  Candidate candidate{.assembly = outline_of(input),
                      .largest_pae = 31.75,
                      .scores = {.mean_plddt = plddt, .ptm = 0.5, .ranking_confidence = plddt}};
  float length = 0;
  for (bio::Molecule& molecule : candidate.assembly.molecules) {
    candidate.chains.push_back({molecule.id, std::ssize(molecule.residues)});
    for (bio::Monomer& residue : molecule.residues) {
      residue.b_factor = static_cast<float>(plddt);
      residue.atoms.push_back({"CA", {3.8F * length++, 0, 0}, 6, residue.b_factor});
    }
  }
  const Tensor places = torch::arange(length, torch::kFloat32);
  candidate.plddt = torch::full_like(places, plddt);
  candidate.pae = 1.3 * places.unsqueeze(1) + 0.1 * places;
  return candidate;
}

/// Weights are named by a number, to which each seed and each sample add 1, as the pLDDT.
class Jobs : public ::testing::Test {
 protected:
  Tally run(const std::vector<Path>& files, const std::vector<int64_t>& seeds = {0}) {
    calls.clear();
    WeightsSets weights(files, [&](const Path& file) { return load(file); });
    return run_job(job(seeds), weights);
  }

  PredictionJob job(const std::vector<int64_t>& seeds) const {
    return {find_targets(std::array{scratch / "in.fasta"}, {.single_sequence = true}), seeds, out,
            extension, relaxer};
  }

  LoadedWeights load(const Path& file) {
    const std::string name = file.filename();
    loads.push_back(name);
    EXPECT_TRUE(in_memory.expired());
    const auto level = std::make_shared<double>(std::stod(name));
    in_memory = level;
    const auto sample = [this, level, name](const TargetInput& input, int64_t seed) {
      calls.push_back(fmt::format("{} {} {}", std::get<Example>(input).name, name, seed));
      during_call(calls.back());
      std::vector<Candidate> candidates;
      candidates.reserve(samples);
      for (int64_t index = 0; index < samples; ++index) {
        candidates.push_back(toy_candidate(input, *level + static_cast<double>(seed + index)));
      }
      return candidates;
    };
    return {{{kWeightsKey, file.string()}, {"recycles", recycles}}, {takes_complexes}, sample};
  }

  void SetUp() override { scratch.write("in.fasta", ">long\nMKTAYI\n>short\nMKT\n"); }

  Json json(const Path& file) const { return Json::parse(read_file(out / file)); }

  std::vector<std::string> ranking(const Path& target) const {
    std::vector<std::string> folders;
    const Json ranked = json(target / "ranking.json");
    std::ranges::transform(ranked["models"], std::back_inserter(folders),
                           [](const Json& model) { return model["folder"].get<std::string>(); });
    return folders;
  }

  float plddt_in(const Path& model) const {
    return bio::read_structure(out / model).chains.at(0).b_factors.at(0);
  }

  Scratch scratch;
  Path out = scratch / "out";
  std::string extension = ".cif";
  Relaxer relaxer;
  std::string recycles = "3";
  bool takes_complexes = true;
  int64_t samples = 1;
  std::function<void(const std::string&)> during_call = [](const std::string&) {};
  std::vector<std::string> loads;
  std::vector<std::string> calls;  ///< "target weights seed"
  std::weak_ptr<double> in_memory;
};

TEST_F(Jobs, RankAllWeightsAndSeedsAndPutTheBestOnTop) {
  run({"70", "80", "60"}, {0, 1});
  EXPECT_THAT(ranking("long"),
              ElementsAre("models/80_seed1", "models/80_seed0", "models/70_seed1",
                          "models/70_seed0", "models/60_seed1", "models/60_seed0"));
  EXPECT_EQ(plddt_in("long/model.cif"), 81);
  EXPECT_EQ(json("long/confidence.json")["plddt"][5], 81);
  EXPECT_EQ(plddt_in("long/models/60_seed1/model.cif"), 61);
  // To be checked, and to be used.
  EXPECT_THAT(loads, ElementsAre("60", "80", "70", "80", "60"));
}

TEST_F(Jobs, RankTheSamplesOfOneCallAndTellWeightsOfOneNameApart) {
  samples = 2;
  run({"a/70", "b/70"});
  EXPECT_THAT(ranking("short"),
              ElementsAre("models/70_2_seed0_sample1", "models/70_seed0_sample1",
                          "models/70_2_seed0_sample0", "models/70_seed0_sample0"));
  EXPECT_THAT([&] { run({"70", "70"}); }, FailsWith("the same weights"));
}

TEST_F(Jobs, RunARepeatedSeedOnce) {
  run({"70"}, {5, 5});
  EXPECT_THAT(calls, ElementsAre("short 70 5", "long 70 5"));
}

TEST_F(Jobs, WritePaeInWholeAngstromsAsTheAlphaFoldDatabaseDoes) {
  run({"70"});
  EXPECT_EQ(read_file(out / "short/pae.json"),
            R"([{"predicted_aligned_error":[[0,0,0],[1,1,2],[3,3,3]],)"
            R"("max_predicted_aligned_error":31.75}])");
  EXPECT_EQ(json("short/confidence.json")["pae"][2][1], 2.7);
}

TEST_F(Jobs, WriteAnyChainIdAsValidJson) {
  Candidate candidate = toy_candidate(*job({0}).targets.at(0).load(), 70);
  candidate.chains.at(0).id = "a\"b";
  write_candidate(candidate, "odd", out / "model.cif");
  EXPECT_EQ(json("confidence.json")["chains"][0]["id"], "a\"b");
}

TEST_F(Jobs, SkipWhatIsFinishedAndComputeOnlyWhatIsAdded) {
  run({"70"});
  EXPECT_EQ(run({"70"}).skipped, 2);
  EXPECT_THAT(calls, IsEmpty());
  run({"80", "70"}, {0, 1});
  EXPECT_THAT(calls, ElementsAre("short 80 0", "short 80 1", "long 80 0", "long 80 1", "short 70 1",
                                 "long 70 1"));
  EXPECT_EQ(plddt_in("short/model.cif"), 81);
  EXPECT_EQ(plddt_in("short/models/70_seed0/model.cif"), 70);
}

TEST_F(Jobs, RefuseAFolderOfOtherWeightsSeedsSettingsOrInput) {
  run({"70"});
  EXPECT_THAT([&] { run({"80"}); }, FailsWith("out/long", "other weights"));
  EXPECT_THAT([&] { run({"70"}, {1}); }, FailsWith("out/long", "seed 0"));
  recycles = "1";
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("out/long", "recycles '3', not '1'"));
  recycles = "3";
  scratch.write("in.fasta", ">new\nM\n>short\nMKW\n");
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("out/short", "another sequence"));
  EXPECT_FALSE(fs::exists(out / "new"));
  EXPECT_EQ(bio::read_structure(out / "short/model.cif").chains.at(0).sequence, "MKT");
}

TEST_F(Jobs, RefuseAFolderThatDoesNotSayWhatMadeIt) {
  scratch.write("out/short/model.cif", "mine");
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("out/short", "already exists"));
  scratch.write("out/short/job.json", "[1]");
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("job.json", "damaged"));
  EXPECT_EQ(read_file(out / "short/model.cif"), "mine");
}

TEST_F(Jobs, ReplaceNoFileThatTheUserPutBesideTheBest) {
  run({"70"});
  scratch.write("out/short/relaxed.cif", "mine");
  EXPECT_EQ(run({"70"}).skipped, 2);
  EXPECT_THAT([&] { run({"70", "80"}); }, FailsWith("short/relaxed.cif", "move it away"));
  EXPECT_THAT(calls, IsEmpty());
}

TEST_F(Jobs, RestoreWhatWasDeleted) {
  run({"70", "80"});
  fs::remove(out / "short/confidence.json");
  fs::remove(out / "long/model.cif");
  fs::remove_all(out / "long/models/70_seed0");
  run({"70", "80"});
  EXPECT_THAT(calls, ElementsAre("long 70 0"));
  EXPECT_EQ(json("short/confidence.json")["mean_plddt"], 80);
  EXPECT_EQ(plddt_in("long/model.cif"), 80);
}

TEST_F(Jobs, CarryOnAfterAKillAndLeaveTheTargetThatDiedUntilLast) {
  during_call = [&](const std::string& call) {
    if (call == "long 70 1") {
      fs::copy(out, scratch / "killed", fs::copy_options::recursive);
    }
  };
  run({"70", "80"}, {0, 1});
  during_call = [](const std::string&) {};
  out = scratch / "killed";
  EXPECT_FALSE(fs::exists(out / "short/model.cif"));
  run({"70", "80"}, {0, 1});
  EXPECT_THAT(calls,
              ElementsAre("short 80 0", "short 80 1", "long 70 1", "long 80 0", "long 80 1"));
  EXPECT_EQ(read_file(out / "long/ranking.json"), read_file(scratch / "out/long/ranking.json"));
}

TEST_F(Jobs, GoOnPastATargetThatRunsOutOfMemory) {
  during_call = [](const std::string& call) {
    if (call.starts_with("short") || call == "long 80 0") {
      throw std::bad_alloc();
    }
  };
  EXPECT_EQ(run({"70", "80"}).failed, 2);
  EXPECT_FALSE(fs::exists(out / "short/model.cif"));
  EXPECT_THAT(ranking("long"), ElementsAre("models/70_seed0"));
  during_call = [](const std::string&) {};
  EXPECT_EQ(run({"70", "80"}).failed, 0);
  EXPECT_THAT(calls, ElementsAre("short 70 0", "short 80 0", "long 80 0"));
  EXPECT_EQ(plddt_in("long/model.cif"), 80);
}

TEST_F(Jobs, OnOneFolderShareItsTargets) {
  std::promise<void> other_is_computing;
  std::vector<std::string> others_calls;
  const auto sample = [&](const TargetInput& input, int64_t) {
    others_calls.push_back(std::get<Example>(input).name);
    other_is_computing.set_value();
    return std::vector{toy_candidate(input, 70)};
  };
  WeightsSets weights(std::vector<Path>{"70"}, [&](const Path&) {
    return LoadedWeights{{{kWeightsKey, "70"}, {"recycles", recycles}}, {}, sample};
  });
  std::future<Tally> other;
  during_call = [&](const std::string&) {
    other = std::async(std::launch::async, [&] { return run_job(job({0}), weights); });
    other_is_computing.get_future().wait();
  };
  EXPECT_EQ(run({"70"}).failed, 0);
  EXPECT_EQ(other.get().failed, 0);
  EXPECT_THAT(calls, ElementsAre("short 70 0"));
  EXPECT_THAT(others_calls, ElementsAre("long"));
  EXPECT_THAT(ranking("long"), ElementsAre("models/70_seed0"));
}

TEST_F(Jobs, RelaxTheBestLaterAndKeepThatWhenAnotherTakesItsPlace) {
  run({"70"});
  relaxer = [](const Path& model, const Path& relaxed) { write_file(relaxed, read_file(model)); };
  run({"70"});
  EXPECT_THAT(calls, IsEmpty());
  EXPECT_EQ(plddt_in("short/relaxed.cif"), 70);
  relaxer = nullptr;
  run({"70", "80"});
  EXPECT_FALSE(fs::exists(out / "short/relaxed.cif"));
  EXPECT_EQ(plddt_in("short/models/70_seed0/relaxed.cif"), 70);
}

TEST_F(Jobs, GiveNamesakesTheirOwnFoldersInAnyOrder) {
  const std::string name(300, 'x');
  const std::string safe(100, 'x');
  scratch.write("in.fasta", fmt::format(">{0}a\nMK\n>{0}b\nMK\n>q\nMW\n>Q\nMY\n>q\nMA\n", name));
  run({"70"});
  scratch.write("in.fasta", fmt::format(">q\nMC\n>q\nMA\n>Q\nMY\n>{0}b\nMK\n>q\nMW\n", name));
  EXPECT_EQ(run({"70"}).skipped, 4);
  for (const auto& [folder, sequence] :
       {std::pair{"q", "MW"}, {"Q_2", "MY"}, {"q_3", "MA"}, {"q_4", "MC"}}) {
    EXPECT_EQ(bio::read_structure(out / folder / "model.cif").chains.at(0).sequence, sequence);
  }
  EXPECT_EQ(json(safe + "_2/ranking.json")["name"], name + "b");
}

TEST_F(Jobs, RefuseBeforehandWhatTheWeightsOrThePdbFormatCannotTake) {
  scratch.write("in.fasta", ">a\nMK\n>two\nMK:MKT\n>huge\n" + std::string(10'000, 'G'));
  extension = ".pdb";
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("huge", "PDB", "mmCIF"));
  takes_complexes = false;
  EXPECT_THAT([&] { run({"70"}); }, FailsWith("in.fasta", "'two' has 2 chains", "monomer"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Jobs, WriteAComplexAsPdbWithItsChains) {
  scratch.write("in.fasta", ">two\nMK:MKT\n");
  extension = ".pdb";
  run({"70"});
  const bio::Chain second = bio::read_structure(out / "two/model.pdb").chains.at(1);
  EXPECT_EQ(second.id + second.sequence, "BMKT");
  EXPECT_EQ(json("two/confidence.json")["chains"][1],
            Json({{"id", "B"}, {"length", 3}, {"mean_plddt", 70}}));
  for (const char* picture : {"plddt.svg", "pae.svg", "coverage.svg"}) {
    EXPECT_THAT(read_file(out / "two" / picture), HasSubstr(">B<"));
  }
}

}  // namespace
}  // namespace pleat::testing
