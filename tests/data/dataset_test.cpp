#include "data/dataset.h"

#include "data/prefetcher.h"
#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

class Data : public ::testing::Test {
 protected:
  /// Writes a structure file and returns its sequence.
  std::string write_chain(const Path& file, uint64_t seed) {
    const bio::Chain chain = bench::synthetic_example(12, 1, 0, Seed(seed)).structure.value();
    scratch.write("data" / file, bio::to_mmcif("test", chain, std::vector<float>(12)));
    return chain.sequence;
  }
  Example load() const { return DataFolder(scratch / "data").all().at(0).load(); }
  Path cache_file() const { return *fs::directory_iterator(scratch / "cache/chains"); }

  Scratch scratch;
};

TEST_F(Data, AChainIsParsedOnceUntilAFileChanges) {
  const std::string sequence = write_chain("structures/a.cif", 1);
  EXPECT_EQ(load().alignment.depth(), 1);
  const auto written = fs::last_write_time(cache_file());
  EXPECT_EQ(load().structure.value().sequence, sequence);
  EXPECT_EQ(fs::last_write_time(cache_file()), written);

  const Path msa = scratch.write("data/msas/a.a3m", ">q\n" + sequence + "\n>b\nAAAAAAAAAAAA\n");
  EXPECT_EQ(load().alignment.row(1)[0], bio::residue_types("A")[0]);

  // The same size and the same date, as `cp -p` can leave them.
  const auto date = fs::last_write_time(msa);
  scratch.write("data/msas/a.a3m", ">q\n" + sequence + "\n>b\nWWWWWWWWWWWW\n");
  fs::last_write_time(msa, date);
  EXPECT_EQ(load().alignment.row(1)[0], bio::residue_types("W")[0]);
}

TEST_F(Data, AChangedTemplateStructureIsNoticed) {
  write_chain("structures/a.cif", 1);
  scratch.write(
      "data/templates/a.json",
      R"([{"file": "t.cif", "auth_chain": "A", "query_indices": [0, 1, 2], "template_indices": [0, 1, 2]}])");
  for (const uint64_t seed : {2, 3}) {
    const std::string sequence = write_chain("mmcif/t.cif", seed);
    const std::vector<bio::Token> types = load().templates.at(0).types;
    EXPECT_THAT(std::span(types).first(3),
                ::testing::ElementsAreArray(bio::residue_types(sequence.substr(0, 3))));
  }
}

TEST_F(Data, ADamagedCacheIsMadeAgain) {
  const std::string sequence = write_chain("structures/a.cif", 1);
  load();
  for (const uintmax_t size : {200, 5, 0}) {
    fs::resize_file(cache_file(), size);
    EXPECT_EQ(load().alignment.query, sequence);
  }
}

TEST_F(Data, AnAlignmentOfAnotherSequenceNamesBothFiles) {
  write_chain("structures/a.cif", 1);
  scratch.write("data/msas/a.a3m", ">q\nWWWWWWWWWWWW\n");
  EXPECT_THAT([&] { load(); }, FailsWith("msas/a.a3m", "structures/a.cif", "does not match"));
}

TEST_F(Data, ListsAreReadAsPeopleSaveThem) {
  write_chain("structures/1abc_A.cif", 1);
  write_chain("structures/2XYZ.cif", 2);
  scratch.write("data/ids.txt", "\xEF\xBB\xBF# mine\r\n 1ABC_A \r\n\r\n2xyz_a\r\n1abc_A");
  const DataFolder folder(scratch / "data");
  const Dataset chains = folder.listed("ids.txt");
  ASSERT_EQ(chains.size(), 2);
  EXPECT_EQ(chains[0].id, "1abc_A");
  EXPECT_EQ(chains[1].load().structure.value().id, "A");

  scratch.write("data/ids.txt", "1abc_A\n9zzz_A\n");
  EXPECT_THAT([&] { folder.listed("ids.txt"); }, FailsWith("ids.txt:2", "9zzz_A"));
  scratch.write("data/ids.txt", "2xyz_B\n");
  EXPECT_THAT([&] { folder.listed("ids.txt").at(0).load(); },
              FailsWith("2XYZ.cif", "none of its chains"));
}

TEST(Prefetcher, ItemsAndErrorsArriveInOrder) {
  const auto make = [](int64_t index) {
    if (index == 7) {
      fail("item seven");
    }
    return index * index;
  };
  Prefetcher<int64_t> items(make, 4, 100, 3);
  for (const int64_t expected : {16, 25, 36}) {
    EXPECT_EQ(items.next(), expected);
  }
  EXPECT_THAT([&] { items.next(); }, FailsWith("item seven"));
}

}  // namespace
}  // namespace pleat::testing
