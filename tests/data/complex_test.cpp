#include "data/complex.h"

#include <nlohmann/json.hpp>

#include "tests/torch_support/tensors.h"
#include "weights/npz.h"

namespace pleat::testing {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> rows_of(const Example& example) {
  std::vector<std::string> rows(example.alignment.depth());
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const bio::Token token : example.alignment.row(row)) {
      rows[row] += bio::kLetters[token];
    }
  }
  return rows;
}

class Complexes : public ::testing::Test {
 protected:
  Example read(std::string_view text) { return read_example("x", scratch.write("x.a3m", text)); }
  auto reading(std::string_view text) {
    return [this, text] { read(text); };
  }

  Scratch scratch;
};

TEST_F(Complexes, KeepTheUsersOrderOfChainsAndShareRowsAmongCopies) {
  const Example first = read(">q\nMK\n>sp|P00001|A_HUMAN\nMR\n>other\nLK\n");
  const Example second = read(">q\nGSV\n>sp|P00002|B_HUMAN\nGTV\n>other\nASV\n");
  const Example complex = join_chains("x", std::array{first, second, first});
  EXPECT_THAT(rows_of(complex), ElementsAre("MKGSVMK", "MRGTVMR", "LK---LK", "--ASV--"));
  const Residues residues = make_batch(complex, {}, {.multimer = true}).residues;
  EXPECT_TRUE(residues.index.equal(torch::tensor({0, 1, 0, 1, 2, 0, 1})));
  EXPECT_TRUE(residues.chain.equal(torch::tensor({0, 0, 1, 1, 1, 2, 2})));
  EXPECT_TRUE(residues.entity.equal(torch::tensor({0, 0, 1, 1, 1, 0, 0})));
  EXPECT_TRUE(residues.copy.equal(torch::tensor({0, 0, 0, 0, 0, 1, 1})));
}

TEST_F(Complexes, PairTheParaloguesOfASpeciesByTheirLikenessToTheQuery) {
  const Example first = read(
      ">q\nMKV\n>tr|A0A001|A0A001_MOUSE/1-3 x OX=10090\nAAV\n>tr|A0A002|A0A002_MOUSE\nMAV\n"
      ">tr|A0A003|A0A003_MOUSE\nAAA\n>a TaxID=7\nMKA\n>b BOX=8\nMKC\n");
  const Example second = read(
      "# STOCKHOLM 1.0\n#=GS u DE x TaxID=10090\n#=GS v DE n=1 TaxID=1 RepID=Q1_MOUSE\n"
      "q GS\nu GT\nv TT\nUniRef100_Q2_7/ AS\nUniRef100_Q3_8 CS\n//\n");
  EXPECT_THAT(rows_of(join_chains("x", std::array{first, second})),
              ElementsAre("MKVGS", "MAVGT", "AAVTT", "MKAAS", "AAA--", "MKC--", "---CS"));
}

TEST_F(Complexes, ComeFromColabFoldsA3mWithItsPairsAndCopies) {
  const Example complex = read(
      "#2,3\t2,1\n>101\t102\nMKGSV\n>a\tb\nMRggGTV\n>101\nMK---\n>c\nLK---\n>102\n--GSV\n"
      ">d\n--ASV\n");
  EXPECT_THAT(rows_of(complex), ElementsAre("MKMKGSV", "MRMRGTV", "LKLK---", "----ASV"));
  EXPECT_EQ(complex.alignment.deletions[7 + 4], 2);
  EXPECT_EQ(complex.chains.at(2).id, "C");
  EXPECT_THAT(rows_of(read("#2,1\t1,1\r\n>101\r\nMK-\r\n>c\r\nLK-\r\n>102\r\n--V\r\n")),
              ElementsAre("MKV", "LK-"));
  EXPECT_THAT(rows_of(read("#2\t2\n>101\nMK\n>a\nLK\n>101\nMK\n")), ElementsAre("MKMK", "LKLK"));
  EXPECT_TRUE(read("#2\t1\n>101\nMK\n").chains.empty());
}

TEST_F(Complexes, RefuseAFirstLineThatDoesNotFitTheRows) {
  EXPECT_THAT(reading("#2,2\t1,1\n>q\nMKV\n"), FailsWith("x.a3m:2:", "3 columns", "declares 4"));
  EXPECT_THAT(reading("#2,1\t1\n>q\nMKV\n"), FailsWith("x.a3m:1:", "copies"));
  EXPECT_THAT(reading("#2,1\t1,0\n>q\nMKV\n"), FailsWith("x.a3m:1:", "copies"));
  EXPECT_THAT(reading("#2,1\t1,1\n>q\nMK-\n"), FailsWith("chain 2"));
  EXPECT_THAT(reading("#2,1\t1,1\n>q\nM-V\n"), FailsWith("x.a3m:2:", "gaps"));
  EXPECT_THAT(reading("#2\t99999999\n>q\nMK\n"), FailsWith("too long"));
}

Path reference(const Path& name) { return shared_file("reference/alphafold2" / name); }

template <typename Value>
std::vector<Value> to_vector(const Tensor& tensor) {
  const Tensor values = tensor.to(torch::kInt64).contiguous();
  return std::vector<Value>(values.data_ptr<int64_t>(),
                            values.data_ptr<int64_t>() + values.numel());
}

void expect_merged_features(const Example& complex, const TensorFile& expected) {
  const bio::Alignment& alignment = complex.alignment;
  const int64_t depth = alignment.depth();
  ASSERT_EQ(depth, expected.at("num_alignments").item<int64_t>());
  EXPECT_EQ(alignment.tokens, to_vector<bio::Token>(expected.at("msa").slice(0, 0, depth)));
  EXPECT_EQ(alignment.deletions,
            to_vector<uint16_t>(expected.at("deletion_matrix").slice(0, 0, depth)));
  const Batch batch = make_batch(complex, {}, {.multimer = true});
  for (const auto& [name, actual] : std::map<std::string, Tensor>{
           {"aatype", batch.residues.type},
           {"residue_index", batch.residues.index},
           {"seq_mask", batch.residues.mask},
           {"asym_id", batch.residues.chain + 1},
           {"entity_id", batch.residues.entity + 1},
           {"sym_id", batch.residues.copy + 1},
           {"template_aatype", batch.templates.type},
           {"template_all_atom_mask", batch.templates.atom37.mask},
           {"template_all_atom_positions", batch.templates.atom37.positions}}) {
    EXPECT_TRUE(near(actual, expected.at(name), 0)) << name;
  }
}

/// Given the recorded order of rows and the recorded replacements.
void expect_recorded_sample(const Example& complex, const TensorFile& expected, int64_t pass) {
  const auto sampled = [&](const std::string& name) {
    return expected.at("sampled/" + name)[pass];
  };
  const int64_t length = complex.alignment.length();
  const Tensor order = sampled("row_order").slice(0, 0, complex.alignment.depth());
  const MsaPlan plan{to_vector<int64_t>(order), 13, 47, 0.15, /*multimer=*/true};
  const Tensor drawn = (sampled("bert_mask") > 0) | (sampled("msa") != sampled("true_msa"));
  const Centres centres{to_vector<bio::Token>(sampled("msa")), to_vector<bool>(drawn)};
  const MsaSample sample = make_msa_sample(complex, plan, centres, {0, length, length});
  EXPECT_TRUE(near(sample.features, sampled("msa_feat"), 2e-6));
  EXPECT_TRUE(near(sample.mask, sampled("msa_mask"), 0));
  EXPECT_TRUE(near(sample.true_tokens, sampled("true_msa"), 0));
  EXPECT_TRUE(near(sample.corrupted, sampled("bert_mask"), 0));
  EXPECT_TRUE(near(sample.extra_mask, sampled("extra_msa_mask"), 0));
  const Tensor extra = torch::cat(
      {one_hot(sample.extra_tokens, bio::kTokens, torch::kFloat32), sample.extra_deletions}, -1);
  EXPECT_TRUE(near(extra, sampled("extra_msa_feat"), 1e-6));
}

Example raw_chain(const Path& alignment, const Path& mapping) {
  Example chain = read_example("", reference(alignment));
  chain.templates =
      bio::read_templates(mapping, reference("monomer_ptm/raw"), chain.alignment.query).templates;
  return chain;
}

TEST(SharedComplexFeatures, OfAHeterodimerAreTheOfficialPipelines) {
  const Scratch scratch;
  std::map<std::string, nlohmann::json> mappings;
  for (const nlohmann::json& entry :
       nlohmann::json::parse(read_text(reference("multimer_v3/raw/templates.json")))) {
    mappings[entry["query_chain"].get<std::string>()].push_back(entry);
  }
  std::vector<Example> chains;
  std::vector<bio::Alignment> pairing;
  for (const auto& [id, mapping] : mappings) {
    const std::string stem = "multimer_v3/raw/" + id;
    chains.push_back(raw_chain(stem + ".a3m", scratch.write("templates.json", mapping.dump())));
    pairing.push_back(read_example("", reference(stem + "_pairing.a3m")).alignment);
  }
  const Example complex = join_chains("3g5o", chains, pairing);
  const TensorFile expected = read_npz(reference("multimer_v3/features.npz"));
  expect_merged_features(complex, expected);
  for (const int64_t pass : {0, 1, 2}) {
    expect_recorded_sample(complex, expected, pass);
  }
}

TEST(SharedComplexFeatures, OfAHomodimerAreTheOfficialPipelines) {
  const Example chain =
      raw_chain("monomer_ptm/raw/query.a3m", reference("monomer_ptm/raw/templates.json"));
  const Example complex = join_chains("2q2k", std::array{chain, chain});
  const TensorFile expected = read_npz(reference("multimer_v3/homodimer_features.npz"));
  expect_merged_features(complex, expected);
  expect_recorded_sample(complex, expected, 0);
}

}  // namespace
}  // namespace pleat::testing
