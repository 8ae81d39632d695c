#include "data/chain_templates.h"

#include "data/cache.h"
#include "data/survey.h"
#include "tests/support/chains.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Sequences = std::vector<std::string>;

const std::string kOwn = "KSVGAKKSVVGA";
const std::string kOlder = "KSVGAAASVVGA";
const std::string kNewer = "KSVGAGGSVVGA";
const std::string kPartner = "KSVGAVVSVVGA";

/// HHsearch's results, with hits that are a name and a sequence as long as kOwn.
std::string hhr(const std::vector<std::pair<std::string, std::string>>& hits) {
  std::string text = "Query query\n No Hit\n";
  for (const auto& [name, sequence] : hits) {
    text += fmt::format(">{0}\nAligned_cols=12\nQ query 1 {1} 12 (12)\nT {0} 1 {2} 12 (12)\n", name,
                        kOwn, sequence);
  }
  return text;
}

class DataTemplates : public ::testing::Test {
 protected:
  void write(const Path& file, std::string_view text) const { scratch.write("data" / file, text); }

  void write_entry(const Path& file, const std::vector<ToyChain>& chains, int year) const {
    write(file, toy_mmcif(chains, fmt::format("_database_PDB_rev.date {}-01-01", year)));
  }

  void write_pdb(const Path& folder) const {
    write_entry(folder / "1own.cif", {{kOwn}, {kPartner, "B", 2}}, 2005);
    write_entry(folder / "2old.cif", {{kOlder}}, 2000);
    write_entry(folder / "3new.cif", {{kNewer}}, 2010);
  }

  Finding find(const TemplateRules& rules = {}, Unit unit = Unit::kChain) const {
    const Layout layout(scratch / "data", unit, rules);
    std::vector<Finding> found;
    survey(layout, layout.all(), {}, [&](const Finding& finding) { found.push_back(finding); });
    return found.at(0);
  }

  Sequences templates(const TemplateRules& rules = {}, Unit unit = Unit::kChain) const {
    Sequences sequences;
    for (const bio::Template& laid : find(rules, unit).files.load().templates) {
      EXPECT_FLOAT_EQ(laid.residues.at(10).positions[bio::kCA][0], 38);
      std::ranges::transform(laid.types, std::back_inserter(sequences.emplace_back()),
                             [](bio::Token type) { return bio::kLetters[type]; });
    }
    return sequences;
  }

  const std::string all_hits =
      hhr({{"1OWN_A", kOwn}, {"1OWN_B", kPartner}, {"3NEW_A", kNewer}, {"2OLD_A", kOlder}});
  Scratch scratch;
};

TEST_F(DataTemplates, AChainSeesOnlyOlderEntriesUnlessTheRulesSayOtherwise) {
  write_entry("structures/1own.cif", {{kOwn}}, 2005);
  write_pdb("mmcif");
  write("templates/1own.hhr", all_hits);
  EXPECT_THAT(templates(), ElementsAre(kOlder));
  EXPECT_THAT(
      find().templates.describe(),
      ElementsAre("1 templates for 1 of the 1 chains that list some; left out: 2 by date, 1 "
                  "as duplicates, 0 as too short; 0 skipped"));
  EXPECT_THAT(templates({.filter = false}), ElementsAre(kOwn, kPartner, kNewer, kOlder));
  EXPECT_THAT(templates({.latest_date = "1999-12-31"}), IsEmpty());
  EXPECT_THAT(templates({.read_hits = false}), IsEmpty());

  write("structures/1own.cif", toy_mmcif({{kOwn}}));  // With no date
  EXPECT_THAT(templates(), ElementsAre(kNewer, kOlder));
}

TEST_F(DataTemplates, AMappingComesBeforeHitsAndIsFilteredToo) {
  write_entry("structures/1own.cif", {{kOwn}}, 2005);
  write_pdb("mmcif");
  write("mmcif/renamed.cif", toy_mmcif({{kOwn, "Z"}}));
  write("templates/1own.hhr", all_hits);
  write("templates/1own.json", R"([{"file": "renamed.cif"}])");
  EXPECT_THAT(templates(), IsEmpty());
  EXPECT_THAT(templates({.filter = false}), ElementsAre(kOwn));
}

TEST_F(DataTemplates, HitsWithNoStructuresAreOneLineAndAreUsedOnceThoseCome) {
  write_entry("structures/1own.cif", {{kOwn}}, 2005);
  write("templates/1own.hhr", "not even read");
  EXPECT_THAT(templates(), IsEmpty());
  EXPECT_THAT(find().templates.describe(), ElementsAre(HasSubstr("no structures in mmcif/")));

  write_entry("mmcif/3new.cif", {{kNewer}}, 2010);
  EXPECT_THAT(find().files.fault, HasSubstr("1own.hhr"));
  write("templates/1own.hhr", hhr({{"2OLD_A", kOlder}}));
  EXPECT_THAT(find().templates.reasons, ElementsAre(HasSubstr("2OLD_A: there is no 2old.cif")));

  write_entry("mmcif/2old.cif", {{kOlder}}, 2000);
  EXPECT_EQ(find().templates.used, 1);
  EXPECT_THAT(templates(), ElementsAre(kOlder));
  write_entry("mmcif/2old.cif", {{kOlder}}, 2020);
  EXPECT_THAT(templates(), IsEmpty());
}

TEST_F(DataTemplates, OpenProteinSetsHitsLeadIntoItsOwnEntries) {
  write_pdb("mmcif_files");
  write("pdb/1own_A/a3m/uniref90_hits.a3m", toy_a3m({kOwn}));
  write("pdb/1own_A/hhr/pdb70_hits.hhr", all_hits);
  EXPECT_THAT(templates(), ElementsAre(kOlder));
  EXPECT_THAT(templates({}, Unit::kEntry), ElementsAre(kOlder + std::string(12, 'A')));

  write("pdb/1own_A/hhr/pdb70_hits.hhr", "spoilt");
  EXPECT_THAT(templates(), IsEmpty());
  EXPECT_THAT(find().templates.reasons, ElementsAre(HasSubstr("pdb70_hits.hhr")));
}

TEST_F(DataTemplates, AStructureIsParsedOnceForAllChains) {
  write_entry("structures/1own.cif", {{kOwn}}, 2005);
  write_pdb("mmcif");
  write("templates/1own.hhr", all_hits);
  templates();
  std::map<Path, fs::file_time_type> written;
  for (const fs::directory_entry& entry : fs::directory_iterator(chain_cache())) {
    if (entry.file_size() > 0 && read_file(entry).starts_with("pleat chain ")) {
      fs::last_write_time(entry, written[entry] = entry.last_write_time() - std::chrono::hours(1));
    }
  }
  write_entry("structures/0two.cif", {{kOwn}}, 2020);
  write("templates/0two.hhr", all_hits);
  EXPECT_THAT(templates(), ElementsAre(kPartner, kNewer, kOlder));
  ASSERT_THAT(written, ::testing::Not(IsEmpty()));
  for (const auto& [file, time] : written) {
    EXPECT_EQ(fs::last_write_time(file), time) << file;
  }
}

}  // namespace
}  // namespace pleat::testing
