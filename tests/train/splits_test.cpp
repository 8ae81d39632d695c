#include "train/splits.h"

#include <set>

#include <fmt/ranges.h>

#include "bio/assembly_writer.h"
#include "tests/support/chains.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using Arguments = std::vector<std::string>;

class TrainingSets : public ::testing::Test {
 protected:
  void write(const std::string& name, const std::vector<ToyChain>& chains,
             std::string_view items = "", const Path& root = "data") const {
    scratch.write(root / "structures" / (name + ".cif"), toy_mmcif(chains, items));
  }

  Splits open(const Arguments& overrides = {}) const {
    RunConfig config;
    config.data.root = scratch / "data";
    Settings(config).apply(overrides);
    return prepared_splits(config);
  }

  /// The chains of one epoch, in alphabetical order.
  std::string kept(const Arguments& overrides = {}) const {
    const TrainingData train = open(overrides).train;
    std::multiset<std::string> names;
    for (int64_t number = 0; number < std::ssize(train); ++number) {
      names.insert(train.draw(Seed(), number).name);
    }
    return fmt::to_string(fmt::join(names, " "));
  }

  /// How often each chain is drawn.
  std::map<std::string, double> shares(const Arguments& overrides) const {
    const TrainingData train = open(overrides).train;
    std::map<std::string, double> found;
    for (int64_t number = 0; number < kDraws; ++number) {
      found[train.draw(Seed(), number).name] += 1.0 / kDraws;
    }
    return found;
  }

  /// Matches a share within four standard errors.
  static auto Drawn(const char* name, double share) {
    return Pair(name, DoubleNear(share, 4 * std::sqrt(share * (1 - share) / kDraws)));
  }

  static constexpr int64_t kDraws = 2000;
  Scratch scratch;
};

TEST_F(TrainingSets, EachEpochIsTheSeedsShuffleOfTheListWhateverWasDrawnBefore) {
  const Arguments listed{"c", "a", "e", "b", "d"};
  for (const std::string& name : listed) {
    write(name, {{"KSV"}});
  }
  scratch.write("data/train.txt", fmt::to_string(fmt::join(listed, "\n")));
  const TrainingData train = open().train;
  for (const auto& [seed, epoch] : {std::pair{0, 4}, {0, 0}, {1, 0}, {0, 1}, {0, 4}}) {
    Arguments expected = listed;
    Random(Seed(seed).at("epoch").at(epoch)).shuffle(expected);
    for (int place = 4; place >= 0; --place) {
      EXPECT_EQ(train.draw(Seed(seed), 5 * epoch + place).name, expected[place]);
    }
  }
}

TEST_F(TrainingSets, FiltersIncludeTheirLimits) {
  constexpr std::string_view kItems =
      "_refine.ls_d_res_high {} _pdbx_audit_revision_history.revision_date {}";
  write("a", {{"KSV"}}, fmt::format(kItems, 2.1, "2018-04-30"));
  write("b", {{"KSVG"}}, fmt::format(kItems, 3.5, "2018-05-01"));
  write("c", {{"AAAAG"}});
  scratch.write("data/msas/b.a3m", toy_a3m({"KSVG"}));
  EXPECT_EQ(kept({"data.min_length=4"}), "b c");
  EXPECT_EQ(kept({"data.max_length=4"}), "a b");
  EXPECT_EQ(kept({"data.min_resolution=2.1"}), "a b");
  EXPECT_EQ(kept({"data.max_resolution=2.1"}), "a c");
  EXPECT_EQ(kept({"data.min_release_date=2018-05-01"}), "b");
  EXPECT_EQ(kept({"data.max_release_date=2018-04-30"}), "a");
  EXPECT_EQ(kept({"data.max_residue_share=0.8"}), "a b c");
  EXPECT_EQ(kept({"data.max_residue_share=0.79"}), "a b");
  EXPECT_EQ(kept({"data.require_alignment=true"}), "b");
  EXPECT_THAT(open({"data.min_length=4", "data.max_resolution=3"}).remarks,
              Contains("data: chains left out: 1 by max_resolution, 1 by min_length"));
  EXPECT_THAT([&] { open({"data.min_length=6"}); }, FailsWith("no chain", "3 by min_length"));
  for (const std::string date : {"2018-4-30", "30/04/2018", "2018-02-30"}) {
    EXPECT_THAT([&] { open({"data.max_release_date=" + date}); },
                FailsWith("data.max_release_date", date));
  }
}

TEST_F(TrainingSets, UnreadableChainsAreSkippedAndCountedUpToALimit) {
  write("a", {{"KSV"}});
  write("b", {{"KSV"}});
  scratch.write("data/msas/b.a3m", toy_a3m({"GAK"}));
  scratch.write("data/structures/c.cif", "<html>");
  scratch.write("data/train.txt", "a\nb\nc\nd\n");
  EXPECT_THAT([&] { open(); }, FailsWith("b.a3m", "3 of 4", "data.max_skipped"));
  const Splits splits = open({"data.max_skipped=0.75"});
  EXPECT_EQ(splits.train.size(), 1);
  EXPECT_THAT(splits.remarks,
              ElementsAre(HasSubstr("skipped 3 of 4"), HasSubstr("b.a3m"), HasSubstr("c.cif"),
                          HasSubstr("train.txt:4"), HasSubstr("1 training chains")));
  scratch.write("data/structures/a.cif", "<html>");
  EXPECT_THAT([&] { open({"data.max_skipped=1"}); }, FailsWith("a.cif", "none is left"));
}

TEST_F(TrainingSets, ValidationHoldsOutWholeFilesAndNoticesItsSequencesElsewhere) {
  write("1abc", {{"KSV", "A"}, {"GAK", "B"}});
  write("2xyz", {{"KSV"}});
  write("3new", {{"VVS"}});
  scratch.write("data/valid.txt", "1abc_A\n");
  EXPECT_EQ(kept(), "2xyz 3new");
  EXPECT_EQ(kept({"data.valid=none"}), "2xyz 3new");
  EXPECT_THAT(open().remarks, Contains(HasSubstr("1 training chains have the file or the seq")));
}

TEST_F(TrainingSets, EachClusterIsDrawnEquallyOftenInEveryFormOfFile) {
  write("1abc", {{"KSV", "A", 1}, {"GAK", "B", 2}});
  write("2xyz", {{"KSG", "C", 1}});
  write("3new", {{"VVS"}});
  for (const std::string_view clusters : {
           "1abc_A 2xyz_C 9zzz_A\n1abc_B\n",                                  // OpenFold
           "9ZZZ_1 1ABC_1 2XYZ_1 AF_AFP1F1_1\n1ABC_2\n",                      // RCSB
           "9zzz_A\t9zzz_A\n9zzz_A\t1abc_A\n1abc_B\t1abc_B\n9zzz_A\t2xyz\n",  // MMseqs2
       }) {
    EXPECT_THAT(shares({"data.clusters=" + scratch.write("clusters", clusters).string()}),
                ElementsAre(Drawn("1abc_A", 1.0 / 6), Drawn("1abc_B", 1.0 / 3),
                            Drawn("2xyz", 1.0 / 6), Drawn("3new", 1.0 / 3)))
        << clusters;
  }
  const Arguments others{"data.clusters=" + scratch.write("clusters", "9zzz_A\n").string()};
  EXPECT_THAT([&] { open(others); }, FailsWith("clusters", "names none"));
}

TEST_F(TrainingSets, LengthWeighsFrom256To512Residues) {
  for (const size_t length : {10, 384, 900}) {
    write(fmt::to_string(length), {{std::string(length, 'A')}});
  }
  EXPECT_THAT(shares({"data.weight_by_length=true"}),
              ElementsAre(Drawn("10", 2.0 / 9), Drawn("384", 3.0 / 9), Drawn("900", 4.0 / 9)));
}

TEST_F(TrainingSets, AreMixedByTheirWeightsAndNotTheirSizes) {
  write("a", {{"KSV"}});
  write("b", {{"KSV"}});
  write("p", {{"GAK"}}, "", "other");
  scratch.write("data/few.txt", "b\n");
  const std::string other = "data.sets.other.root=" + (scratch / "other").string();
  EXPECT_THAT(shares({other, "data.sets.other.weight=3"}),
              ElementsAre(Drawn("a", 0.125), Drawn("b", 0.125), Drawn("p", 0.75)));
  EXPECT_THAT(shares({"data.sets.few.train=few.txt"}),
              ElementsAre(Drawn("a", 0.25), Drawn("b", 0.75)));
  EXPECT_EQ(kept({other, "data.weight=0"}), "p");
  EXPECT_THAT([&] { open({"data.weight=0"}); }, FailsWith("nothing to train on"));
}

TEST_F(TrainingSets, DistillationHidesUnconfidentResiduesAndTeachesNoConfidence) {
  write("sure", {{.sequence = "KSV", .b_factors = {49.9, 50, 90}}}, "_refine.ls_d_res_high 2");
  write("unsure", {{.sequence = "KSV", .b_factors = {10, 20, 30}}});
  const TrainingData train = open({"data.min_confidence=50"}).train;
  ASSERT_EQ(train.size(), 1);
  const Example example = train.draw(Seed(), 0);
  const bio::Chain& chain = example.structure.value();
  EXPECT_EQ(chain.sequence, "KSV");
  EXPECT_TRUE(chain.residues[0].present.none());
  EXPECT_EQ(chain.resolved_residues(), 2);
  EXPECT_EQ(example.resolution, 0);
}

TEST_F(TrainingSets, TheFingerprintFollowsChainsAndWeightsButNotTheirPlace) {
  write("a", {{"KSV"}});
  write("b", {{"GAKV"}});
  std::set<uint64_t> seen{open().fingerprint};
  const auto is_new = [&](const Arguments& overrides = {}) {
    return seen.insert(open(overrides).fingerprint).second;
  };
  fs::copy(scratch / "data", scratch / "copy", fs::copy_options::recursive);
  EXPECT_FALSE(is_new({"data.root=" + (scratch / "copy").string(), "data.max_length=100"}));
  EXPECT_TRUE(is_new({"data.max_length=3"}));
  EXPECT_TRUE(is_new({"data.weight_by_length=true"}));
  write("a", {{"KSS"}});
  EXPECT_TRUE(is_new());
  write("c", {{"KSV"}});
  EXPECT_TRUE(is_new());
}

class Entries : public TrainingSets {
 protected:
  Example first() const { return open({kMultimer}).train.draw(Seed(), 0); }

  static std::string row(const Example& example, int64_t number) {
    std::string letters;
    for (const bio::Token token : example.alignment.row(number)) {
      letters += bio::kLetters[token];
    }
    return letters;
  }

  static constexpr const char* kMultimer = "model.multimer=true";
};

TEST_F(Entries, AreWholeFilesUnlessAListNamesAChain) {
  write("1abc", {{"KSV", "A"}, {"GGAA", "B", 2}, {"KSV", "C"}});
  write("2abc", {{"AKSVG"}});
  EXPECT_EQ(kept({kMultimer}), "1abc 2abc");
  EXPECT_EQ(kept({kMultimer, "data.min_length=6"}), "1abc");
  scratch.write("data/train.txt", "1ABC\n");
  EXPECT_EQ(first().alignment.query, "KSVGGAAKSV");
  EXPECT_EQ(first().chains.at(2).id, "C");
  EXPECT_EQ(first().structure_file.filename(), "1abc.cif");
  scratch.write("data/train.txt", "1abc_B\n");
  EXPECT_EQ(first().alignment.query, "GGAA");
}

TEST_F(Entries, TakeEachEntitysFilesFromAnyOfItsChains) {
  write("1abc", {{"GGKSV", "A"}, {"AV", "a", 2}, {"GGKSV", "C"}, {"SS", "D", 3}});
  scratch.write("data/msas/1abc_C.a3m", toy_a3m({"KSV", "KAV"}));  // Without the tag
  scratch.write("data/msas/1abc_C.uniprot_hits.a3m", ">q\nKSV\n>x OX=9\nSSV\n");
  scratch.write("data/msas/1abc_a/uniprot_hits.a3m", ">q\nAV\n>y OX=9\nAA\n");
  scratch.write("data/msas/1abc_a/bfd.a3m", toy_a3m({"AV", "VV"}));
  const Example example = first();
  ASSERT_EQ(example.alignment.depth(), 4);
  EXPECT_EQ(row(example, 0), "GGKSVAVGGKSVSS");
  EXPECT_EQ(row(example, 1), "--SSVAA--SSV--");
  EXPECT_EQ(row(example, 2), "--KAV----KAV--");
  EXPECT_EQ(row(example, 3), "-----VV-------");
}

TEST_F(Entries, PairTheRowsOfAnAlignmentThatDuplicatesShare) {
  write("1abc", {{"KSV", "A"}, {"AV", "B", 2}});
  scratch.write("data/duplicate_pdb_chains.txt", "9xyz_C 1abc_A\n");
  scratch.write("data/msas/9xyz_C/uniprot_hits.a3m", ">q\nKSV\n>x OX=9\nSSV\n");
  scratch.write("data/msas/1abc_B.a3m", ">q\nAV\n>y OX=9\nAA\n");
  EXPECT_EQ(row(first(), 1), "SSVAA");
}

TEST_F(Entries, OfOneListedChainHaveItsTemplatesCheckedAtTheStart) {
  write("1abc", {{"KSV", "A"}, {"AV", "B", 2}});
  scratch.write("data/train.txt", "1abc_B\n");
  scratch.write("data/templates/1abc_B.json", "[");
  EXPECT_THAT([&] { open({kMultimer}); }, FailsWith("1abc_B.json"));
}

TEST_F(Entries, WithNoProteinNeedNoAlignmentAndAreClusteredByTheirChains) {
  for (const auto& [name, base] : {std::pair{"1rna", "A"}, {"2rna", "C"}, {"3rna", "G"}}) {
    bio::Molecule strand{.id = "R", .kind = bio::MoleculeKind::kRna};
    for (int32_t index = 0; index < 3; ++index) {
      const auto x = static_cast<float>(4 * index);
      strand.residues.push_back(
          {.component = base,
           .letter = *base,
           .index = index,
           .atoms = {
               {"P", {x, 0, 0}, 15}, {"C1'", {x + 1, 2, 0}, 6}, {"O3'", {x + 2.4F, 0, 0}, 8}}});
    }
    std::filesystem::create_directories(scratch / "data/structures");
    bio::write_assembly({{strand}}, scratch / "data/structures" / fmt::format("{}.cif", name),
                        name);
  }
  const std::string clusters = scratch.write("clusters", "1rna_R 2rna_R\n3rna_R\n");
  EXPECT_THAT(
      shares({"model.head=diffusion", "data.require_alignment=true", "data.clusters=" + clusters}),
      ElementsAre(Drawn("1rna", 0.25), Drawn("2rna", 0.25), Drawn("3rna", 0.5)));
}

TEST_F(Entries, WithABadFileAreSkippedUntilItIsMended) {
  write("1abc", {{"KSV", "A"}, {"GGAA", "B", 2}});
  write("2abc", {{"KSV"}});
  scratch.write("data/msas/1abc_B.a3m", toy_a3m({"GGAV"}));
  EXPECT_THAT([&] { open({kMultimer}); }, FailsWith("1abc_B.a3m", "1 of 2 entries", "--multimer"));
  EXPECT_EQ(kept({kMultimer, "data.max_skipped=0.5"}), "2abc");
  scratch.write("data/msas/1abc_B.a3m", toy_a3m({"GGAA", "GGAV"}));
  EXPECT_EQ(kept({kMultimer}), "1abc 2abc");
}

TEST_F(Entries, WeighAsMuchAsTheirChainsTogether) {
  write("1abc", {{"KSV", "A"}, {"GGAA", "B", 2}});
  write("2abc", {{"KSA"}});
  const std::string clusters = scratch.write("clusters", "1abc_A 2abc_A\n1abc_B\n");
  EXPECT_THAT(shares({kMultimer, "data.clusters=" + clusters}),
              ElementsAre(Drawn("1abc", 0.75), Drawn("2abc", 0.25)));
}

}  // namespace
}  // namespace pleat::testing
