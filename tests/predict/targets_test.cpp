#include "predict/targets.h"

#include "predict/alignment_library.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;

class Targets : public ::testing::Test {
 protected:
  std::vector<Target> find(const Path& input, int64_t kept_bytes = 1 << 20) const {
    return find_targets(std::array{scratch / input}, sources, kept_bytes);
  }

  static Example example_of(const Target& target) { return std::get<Example>(*target.load()); }
  Example only(const Path& input) const {
    const std::vector<Target> targets = find(input);
    EXPECT_EQ(targets.size(), 1);
    return example_of(targets.at(0));
  }

  std::vector<std::string> rows(const Path& input) const {
    const bio::Alignment alignment = only(input).alignment;
    std::vector<std::string> all(alignment.depth());
    for (int64_t place = 0; const bio::Token token : alignment.tokens) {
      all[place++ / alignment.length()] += token == bio::kGap ? '-' : bio::kLetters[token];
    }
    return all;
  }

  void add_msa(const std::string& name, std::string_view text) {
    scratch.write("msas/" + name, text);
    sources.msas = scratch / "msas";
  }

  /// For each chain, the residues that have an alpha carbon in the first template.
  static std::vector<int64_t> covered(const Example& example) {
    std::vector<int64_t> counts;
    const bio::Chain joined{.residues = example.templates.at(0).residues};
    std::ranges::transform(split_chains(joined, chains_of(example)), std::back_inserter(counts),
                           &bio::Chain::resolved_residues);
    return counts;
  }

  Scratch scratch;
  TargetSources sources;
  const Path ubiquitin_file = source_file("examples/demo/data/structures/1ubi_A.pdb.gz");
  const std::string ubiquitin_start = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQ";
};

TEST_F(Targets, AreReadOnceWhileTheyFitInMemoryAndCheckedInAnyCase) {
  scratch.write("in/a.a3m", ">a\nMKTA\n");
  scratch.write("in/b.a3m", ">b\nMKTA\n");
  const std::vector<Target> targets = find("in", /*kept_bytes=*/12);
  EXPECT_EQ(example_of(targets.at(1)).alignment.query, "MKTA");
  scratch.write("in/a.a3m", ">a\nWWWW\n");
  scratch.write("in/b.a3m", ">b\nWWWW\n");
  EXPECT_EQ(example_of(targets.at(0)).alignment.query, "MKTA");
  EXPECT_THAT(targets.at(1).load, FailsWith("b.a3m", "has changed"));

  scratch.write("in/b.fasta", ">b\nMKTA\n");
  EXPECT_THAT([&] { find("in", 0); }, FailsWith("b.a3m", "b.fasta"));
}

TEST_F(Targets, FindAnAlignmentByItsNameOrElseMergeThoseWithTheirSequence) {
  scratch.write("q.fasta", ">pep\nMKTA\n");
  add_msa("0.a3m", ">101\nMKTA\n>x\nMRTA\n");
  add_msa("1.sto", "# STOCKHOLM 1.0\nq MKTA\ny MKSA\n//\n");
  add_msa("2.a3m", "");
  EXPECT_THAT(rows("q.fasta"), ElementsAre("MKTA", "MRTA", "MKSA"));
  add_msa("pep.a3m", ">q\nMKTA\n>z\nMKTG\n");
  EXPECT_THAT(rows("q.fasta"), ElementsAre("MKTA", "MKTG"));
}

TEST_F(Targets, PairTheChainsOfAComplexByTheAlignmentsBesideTheirOwn) {
  scratch.write("colon.fasta", ">ab\nMKTA:GSW\n");
  scratch.write("records.fasta", ">first\nMKTA\n>second\nGSW\n");
  add_msa("first.a3m", ">q\nMKTA\n>x\nMRTA\n");
  add_msa("first_pairing.a3m", ">q\nMKTA\n>tr|P00001|AAA_HUMAN\nMKSA\n");
  EXPECT_THAT([&] { find("colon.fasta"); }, FailsWith("chain B of 'ab'", "ab_B.a3m"));
  add_msa("ab_B.a3m", ">q\nGSW\n>y\nGAW\n");
  add_msa("ab_B.uniprot_hits.a3m", ">q\nGSW\n>tr|P00002|BBB_HUMAN\nGSY\n");
  const auto expected = ElementsAre("MKTAGSW", "MKSAGSY", "MRTA---", "----GAW");
  EXPECT_THAT(rows("colon.fasta"), expected);
  EXPECT_EQ(find("records.fasta").size(), 2);
  EXPECT_EQ(find("msas").size(), 2);
  sources.joins_records = true;
  EXPECT_THAT(rows("records.fasta"), expected);
}

TEST_F(Targets, TakeColabFoldsComplexAsAnInputOrAsTheAlignmentOfARecord) {
  add_msa("job.a3m", "#4,3\t2,1\n>101\t102\nMKTAGSW\n>p\nMRTAGAW\n");
  EXPECT_THAT(sequences_of(only("msas")), ElementsAre("MKTA", "MKTA", "GSW"));
  scratch.write("q.fasta", ">trimer\nMKTA:MKTA:GSW\n");
  EXPECT_THAT(rows("q.fasta"), ElementsAre("MKTAMKTAGSW", "MRTAMRTAGAW"));
  sources.single_sequence = true;
  scratch.write("q.fasta", ">job\nMKTA:GSW\n");
  EXPECT_THAT([&] { find("q.fasta"); }, FailsWith("job.a3m", "4 + 4 + 3", "q.fasta", "(4 + 3"));
}

TEST_F(Targets, GiveAUsersStructureToEachChainThatIsLikeIt) {
  scratch.write("q.fasta", fmt::format(">c\n{0}:WWCWWHWW:{0}\n", ubiquitin_start));
  sources.single_sequence = true;
  sources.templates.structures = {ubiquitin_file.string() + ":A"};
  EXPECT_THAT(covered(only("q.fasta")), ElementsAre(40, 0, 40));
  scratch.write("q.fasta", ">c\nWWCWWHWW\n");
  EXPECT_THAT([&] { find("q.fasta"); }, FailsWith("1ubi_A", "not like the query"));
}

TEST_F(Targets, FindTemplatesForEachChainOrInAMappingThatNamesItsChains) {
  const auto mapping = [](std::string_view more) {
    return fmt::format(
        R"([{{"file": "t.pdb.gz", "auth_chain": "A", "query_indices": [0, 1], "template_indices": [3, 4]{}}}])",
        more);
  };
  scratch.write("q.fasta", ">c\nMKTA:GSW:GSW\n");
  scratch.write("hits/c.json", mapping(""));
  std::filesystem::copy(ubiquitin_file, scratch / "hits/t.pdb.gz");
  sources.single_sequence = true;
  sources.templates.hits = scratch / "hits";
  EXPECT_THAT([&] { find("q.fasta"); }, FailsWith("c.json", "which chain", "c_A.json"));
  scratch.write("hits/c.json", mapping(R"(, "query_chain": "B")"));
  EXPECT_THAT(covered(only("q.fasta")), ElementsAre(0, 2, 2));
  scratch.write("hits/c_A.json", mapping(""));
  EXPECT_THAT(covered(only("q.fasta")), ElementsAre(2, 2, 2));

  sources.templates.hits = scratch / "hits/c_A.json";
  scratch.write("two.fasta", ">a\nMKTA\n>b\nGSW\n");
  EXPECT_THAT([&] { find("two.fasta"); }, FailsWith("c_A.json", "one target"));
}

/// A job of two proteins, H and L, of which the first has these further keys.
std::string dimer_job(std::string_view keys = "") {
  return fmt::format(
      R"({{"name": "ab", "modelSeeds": [7], "dialect": "alphafold3", "sequences": [
           {{"protein": {{"id": "H", "sequence": "MKTA"{}}}}},
           {{"protein": {{"id": "L", "sequence": "GSW"}}}}]}})",
      keys);
}

TEST_F(Targets, FindTheAlignmentsThatAJobLeavesOpenAsForFasta) {
  scratch.write("job.json", dimer_job());
  EXPECT_THAT([&] { find("job.json"); }, FailsWith("chain H of 'ab'", "ab_H.a3m"));
  add_msa("ab.a3m", "#4,3\t1,1\n>101\t102\nMKTAGSW\n>p\nMRTAGAW\n");
  EXPECT_THAT(rows("job.json"), ElementsAre("MKTAGSW", "MRTAGAW"));
  EXPECT_EQ(only("job.json").chains.at(1).id, "L");
  add_msa("ab_L.a3m", ">q\nGSW\n>y\nGSY\n");
  scratch.write("job.json", dimer_job(R"(, "unpairedMsa": ">q\nMKTA\n>x\nMKSA\n")"));
  EXPECT_THAT(rows("job.json"), ElementsAre("MKTAGSW", "MKSA---", "----GSY"));
}

TEST_F(Targets, OfAFolderAreItsJobsAndWhatTheyDoNotReferTo) {
  scratch.write("in/job.json", dimer_job(R"(, "unpairedMsaPath": "./heavy.a3m")"));
  scratch.write("in/heavy.a3m", ">q\nMKTA\n");
  scratch.write("in/other.a3m", ">q\nMKW\n");
  scratch.write("in/q.fasta", ">pep\nMKY\n");
  scratch.write("in/mapping.json", "[]");
  sources.single_sequence = true;
  for (const bool takes_molecules : {false, true}) {
    sources.takes_molecules = takes_molecules;
    std::vector<std::string> names;
    std::ranges::transform(find("in"), std::back_inserter(names), &Target::name);
    EXPECT_THAT(names, ElementsAre("other", "pep", "ab"));
  }
}

TEST_F(Targets, KeepAJobsTemplatesOrSayWhyNot) {
  scratch.write("job.json", dimer_job(fmt::format(R"(, "templates": [{{"mmcifPath": "{}",
      "queryIndices": [0, 1], "templateIndices": [3, 4]}}])",
                                                  ubiquitin_file.string())));
  sources.single_sequence = true;
  EXPECT_THAT(covered(only("job.json")), ElementsAre(2, 0));
  sources.templates.structures = {ubiquitin_file};
  EXPECT_THAT([&] { find("job.json"); }, FailsWith("job.json", "its own templates"));
  sources.templates = {.filter = {.count = 0}};
  EXPECT_THAT([&] { find("job.json"); }, FailsWith("job.json", "no template stack"));
}

using SharedTargets = Targets;

TEST_F(SharedTargets, UseTheHitsThatWereReleasedInTime) {
  const Path lysozyme = shared_file("data/complexes/templates/lysozyme");
  sources.templates.hits = lysozyme / "hits.sto";
  EXPECT_EQ(only(lysozyme / "query.a3m.gz").templates.size(), 6);
  sources.templates.filter.latest_date = "1992-12-31";  // 3lhm alone is older.
  EXPECT_EQ(only(lysozyme / "query.a3m.gz").templates.size(), 1);
}

}  // namespace
}  // namespace pleat::testing
