#include "data/dataset.h"

#include "data/cache.h"
#include "data/survey.h"
#include "tests/support/chains.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

Dataset chains_in(const Path& root, const Path& list = {}) {
  const Layout layout(root);
  Dataset found;
  survey(layout, list.empty() ? layout.all() : layout.listed(list), {},
         [&](const Finding& finding) { found.push_back(finding.files); });
  return found;
}

class Data : public ::testing::Test {
 protected:
  Path write(const Path& file, std::string_view text) const {
    return scratch.write("data" / file, text);
  }
  Dataset chains(const Path& list = {}) const { return chains_in(scratch / "data", list); }
  Example load() const { return chains().at(0).load(); }

  /// "id sequence depth" for each chain.
  static std::vector<std::string> outline(const Dataset& dataset) {
    std::vector<std::string> found;
    for (const ChainFiles& files : dataset) {
      const Example example = files.load();
      found.push_back(fmt::format("{} {} {}", example.name, example.structure.value().sequence,
                                  example.alignment.depth()));
    }
    return found;
  }

  static std::map<Path, fs::file_time_type> cache_dates() {
    std::map<Path, fs::file_time_type> dates;
    for (const fs::directory_entry& entry : fs::directory_iterator(chain_cache())) {
      dates[entry.path()] = entry.last_write_time();
    }
    return dates;
  }

  Scratch scratch;
};

TEST_F(Data, AChainIsParsedOnceUntilAFileChanges) {
  write("structures/a.cif", toy_mmcif({{"KSV"}}));
  EXPECT_EQ(load().alignment.depth(), 1);
  const auto written = cache_dates();
  EXPECT_EQ(load().structure.value().sequence, "KSV");
  EXPECT_EQ(cache_dates(), written);

  const Path msa = write("msas/a.a3m", toy_a3m({"KSV", "AAA"}));
  EXPECT_EQ(load().alignment.row(1)[0], bio::residue_types("A")[0]);

  // The same size and the same date, as `cp -p` can leave them.
  const auto date = fs::last_write_time(msa);
  write("msas/a.a3m", toy_a3m({"KSV", "WWW"}));
  fs::last_write_time(msa, date);
  EXPECT_EQ(load().alignment.row(1)[0], bio::residue_types("W")[0]);

  write("structures/a.cif", toy_mmcif({{"KSG"}}));
  EXPECT_THAT([&] { load(); }, FailsWith("msas/a.a3m", "structures/a.cif", "does not match"));
  write("msas/a.a3m", toy_a3m({"KSG"}));
  EXPECT_EQ(load().alignment.query, "KSG");
}

TEST_F(Data, ATemplateStructureThatAppearsOrChangesIsNoticed) {
  write("structures/a.cif", toy_mmcif({{"KSV"}}));
  write("templates/a.json", R"([{"file": "t.cif", "auth_chain": "A",
                                 "query_indices": [0, 1, 2], "template_indices": [0, 1, 2]}])");
  EXPECT_THAT([&] { load(); }, FailsWith("t.cif", "no such file"));
  for (const std::string sequence : {"GAK", "VVS"}) {
    write("mmcif/t.cif", toy_mmcif({{sequence}}));
    EXPECT_EQ(load().templates.at(0).types, bio::residue_types(sequence));
  }
  write("mmcif/t.cif", "spoilt");
  EXPECT_THAT(chains().at(0).fault, ::testing::HasSubstr("t.cif"));
}

TEST_F(Data, ADamagedCacheIsMadeAgain) {
  write("structures/a.cif", toy_mmcif({{"KSV"}}));
  write("msas/a.a3m", toy_a3m({"KSV", "AAA"}));
  load();
  for (const uintmax_t size : {2000, 60, 5, 0}) {
    for (const auto& [file, date] : cache_dates()) {
      fs::resize_file(file, size);
    }
    EXPECT_THAT(outline(chains()), ElementsAre("a KSV 2"));
  }
}

TEST_F(Data, ACacheThatCannotBeWrittenIsNoFaultOfAChain) {
  write("structures/a.cif", toy_mmcif({{"KSV"}}));
  scratch.write("cache/chains", "a file where the folder should be");
  EXPECT_THROW(chains(), fs::filesystem_error);
}

TEST_F(Data, ListsAreReadAsPeopleSaveThem) {
  write("structures/1abc_A.cif", toy_mmcif({{"KSV"}}));
  write("structures/2XYZ.cif", toy_mmcif({{"GAK"}}));
  for (const std::string_view list : {
           "\xEF\xBB\xBF# mine\r\n 1ABC_A \r\n\r\n2xyz_a\r\n1abc_A",
           "1abc_A  # the first\r2XYZ_A\r2xyz_a\r",
           "\"1abc_A\",\n,\n\"2xyz:A\",\n",
           "1abc_A, 2xyz.A\n",
           "structures/1abc_A.cif\n2xyz_A\n",
       }) {
    write("ids.txt", list);
    EXPECT_THAT(outline(chains("ids.txt")), ElementsAre("1abc_A KSV 1", "2XYZ_A GAK 1")) << list;
  }
  write("structures/my model, v2.cif", toy_mmcif({{"VVS"}}));
  write("ids.txt", "my model, v2\n");
  EXPECT_THAT(outline(chains("ids.txt")), ElementsAre("my model, v2 VVS 1"));
}

TEST_F(Data, AnIdThatNamesNothingOrTwoFilesFailsToLoad) {
  write("structures/2xyz.cif", toy_mmcif({{"GAK"}}));
  write("ids.txt", "2xyz_A\n9zzz_A\n");
  EXPECT_THAT([&] { chains("ids.txt").at(1).load(); }, FailsWith("ids.txt:2", "9zzz_A"));
  write("ids.txt", "2xyz_B\n");
  EXPECT_THAT([&] { chains("ids.txt").at(0).load(); }, FailsWith("2xyz.cif", "none of its chains"));
  write("structures/2xyz.mmcif", toy_mmcif({{"GAK"}}));
  EXPECT_THAT([&] { load(); }, FailsWith("2xyz.cif", "2xyz.mmcif", "remove one"));
}

TEST_F(Data, AWholeEntryGivesEachAlignedChainAndEachOtherSequenceOnce) {
  write("structures/1two.cif", toy_mmcif({{"KSV", "A"}, {"KSV", "B"}}));
  write("structures/2one.cif", toy_mmcif({{"GAK", "A"}}));
  write("structures/3mix.cif", toy_mmcif({{"KSV", "A"}, {"KSV", "B"}, {"GAK", "C"}, {"GAK", "D"}}));
  write("msas/2one_A.a3m", toy_a3m({"GAK", "AAA"}));
  write("msas/3mix_B.a3m", toy_a3m({"KSV", "AAA"}));
  EXPECT_THAT(outline(chains()),
              ElementsAre("1two KSV 1", "2one_A GAK 2", "3mix_B KSV 2", "3mix_C GAK 1"));
  write("ids.txt", "3MIX\n3mix_D\n");
  EXPECT_THAT(outline(chains("ids.txt")),
              ElementsAre("3mix_B KSV 2", "3mix_C GAK 1", "3mix_D GAK 1"));
}

TEST_F(Data, AMirrorOfThePdbIsReadInItsDividedLayout) {
  write("structures/ab/1abc.cif", toy_mmcif({{"KSV"}}));
  write("structures/xy/2xyz.cif", toy_mmcif({{"GAK"}}));
  EXPECT_THAT(outline(chains()), ElementsAre("1abc KSV 1", "2xyz GAK 1"));
}

TEST_F(Data, OpenProteinSetsChainsShareTheMergedAlignmentsOfTheirDuplicate) {
  for (const auto& [structures, alignments, inner] :
       {std::tuple<Path, Path, Path>{"mmcif_files", "pdb", "a3m"},
        {"pdb_data/mmcif_files", "alignment_data/alignment_dir_roda", "a3m"},
        {"pdb_data/mmcif_files", "alignment_data/alignments", ""},
        {"mmcifs", "alignments", ""}}) {
    fs::remove_all(scratch / "data");
    write(structures / "1abc.cif", toy_mmcif({{"KSV", "A"}, {"GAK", "a"}}));
    write(structures / "2xyz.cif", toy_mmcif({{"GAK", "A"}, {"GAK", "B"}}));
    write("duplicate_pdb_chains.txt", "1abc_A\n1abc_a 2xyz_A 2xyz_B\n");
    write(alignments / "1abc_A" / inner / "uniref90_hits.a3m", toy_a3m({"KSV"}));
    const Path shared = alignments / "2xyz_B";
    write(shared / inner / "bfd_uniclust_hits.a3m", toy_a3m({"GAK", "AAA", "CCC"}));
    write(shared / inner / "mgnify_hits.a3m", toy_a3m({"GAK", "CCC", "DDD"}));
    write(shared / inner / "hmm_output.sto", "hits for templates");
    write(shared / (inner.empty() ? "" : "hhr") / "pdb70_hits.hhr", "hits for templates");
    EXPECT_THAT(outline(chains()),
                ElementsAre("1abc_A KSV 1", "1abc_a GAK 4", "2xyz_A GAK 4", "2xyz_B GAK 4"))
        << alignments;
  }
}

TEST_F(Data, OpenProteinSetsDistillationSetIsReadNestedOrFlattened) {
  write("A0A1/cif/A0A1_model_5_unrelaxed.cif", toy_mmcif({{"KSV"}}));
  write("A0A1/a3m/uniclust30.a3m", toy_a3m({"KSV", "AAA"}));
  write("A0A2/pdb/A0A2.cif", toy_mmcif({{"GAK"}}));
  EXPECT_THAT(outline(chains()), ElementsAre("A0A1 KSV 2", "A0A2 GAK 1"));

  fs::remove_all(scratch / "data");
  write("data/A0A1.cif", toy_mmcif({{"KSV"}}));
  EXPECT_THAT([&] { chains(); }, FailsWith("no structures/"));
  write("alignments/A0A1/uniclust30.a3m", toy_a3m({"KSV", "AAA"}));
  EXPECT_THAT(outline(chains()), ElementsAre("A0A1 KSV 2"));
}

TEST(SharedComplexes, GiveTheEntitiesThatTheirReadmeLists) {
  const Scratch scratch;
  std::vector<std::string> found;
  for (const ChainFiles& files : chains_in(shared_file("data/complexes"))) {
    found.push_back(files.fault.empty()
                        ? fmt::format("{} {}", files.id, files.load().alignment.length())
                        : files.id + " fails");
  }
  // The query of 3l4q_A is only a part of the chain.
  EXPECT_THAT(found, ElementsAre("102m_A 154", "1k6p 99", "2q2k_A 70", "3l4q_A fails", "3l4q_C 170",
                                 "3o5r 128", "4i6p 88", "5zng_A 137", "5zng_C 77", "5zyh_A 237",
                                 "7pzb_A 244"));
}

}  // namespace
}  // namespace pleat::testing
