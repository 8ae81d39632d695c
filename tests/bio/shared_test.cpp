#include <regex>

#include <nlohmann/json.hpp>

#include "bio/alignment.h"
#include "bio/fasta.h"
#include "bio/structure.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using Json = nlohmann::json;

/// What the readers find, in the terms of expected.json.
Json describe(const std::string& kind, const Path& file) {
  if (kind == "msa") {
    const Alignment alignment = read_alignment(file);
    return {{"query", alignment.query},
            {"depth", alignment.depth()},
            {"length", alignment.length()},
            {"insertions", alignment.insertions}};
  }
  Json items = Json::array();
  if (kind == "fasta") {
    for (const FastaRecord& record : read_fasta(file)) {
      items.push_back({{"name", record.name}, {"chains", record.chains}});
    }
    return {{"records", items}};
  }
  for (const Chain& chain : read_structure(file).chains) {
    items.push_back({{"id", chain.id},
                     {"sequence", chain.sequence},
                     {"resolved_residues", chain.resolved_residues()}});
  }
  return {{"chains", items}};
}

TEST(SharedInputs, GiveTheExpectedResultOrError) {
  const Path folder = testing::shared_file("cases/inputs");
  for (const Json& item : Json::parse(read_text(folder / "expected.json"))) {
    const Path file = folder / item.at("file").get<std::string>();
    SCOPED_TRACE(file);
    try {
      const Json found = describe(item.at("kind"), file);
      ASSERT_TRUE(item.contains("expect"));
      for (const Json& change : Json::diff(item.at("expect"), found)) {
        // A case leaves the id open where the file has none.
        EXPECT_TRUE(change.at("op") == "add" && change.at("path") == "/chains/0/id") << change;
      }
    } catch (const InputError& error) {
      ASSERT_TRUE(item.contains("error")) << error.what();
      EXPECT_TRUE(std::regex_search(error.what(), std::regex(item.at("error").get<std::string>())))
          << error.what();
    }
  }
}

TEST(SharedProteins, HaveTheirAlignmentsQueryAndEachResidueAtItsNumber) {
  const Path root = testing::shared_file("data/proteins");
  int structures = 0;
  int alignments = 0;
  for (const auto& entry : std::filesystem::directory_iterator(root / "structures")) {
    const Path& file = entry.path();
    SCOPED_TRACE(file);
    const Structure structure = read_structure(file);
    ASSERT_EQ(structure.chains.size(), 1);
    const Chain& chain = structure.chains[0];
    for (size_t i = 0; i < chain.numbers.size(); ++i) {
      ASSERT_THAT(chain.numbers[i], ::testing::AnyOf("", std::to_string(i + 1)));
    }
    ++structures;
    if (const Path msa = root / "msas" / (format_stem(file) + ".a3m.gz"); exists(msa)) {
      EXPECT_EQ(read_alignment(msa).query, chain.sequence);
      ++alignments;
    }
  }
  EXPECT_EQ(structures, 652);
  EXPECT_EQ(alignments, 228);
}

}  // namespace
}  // namespace pleat::bio
