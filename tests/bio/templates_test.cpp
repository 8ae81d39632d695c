#include "bio/templates.h"

#include <numeric>

#include <nlohmann/json.hpp>

#include "tests/bio/pdb_text.h"
#include "tests/support/support.h"

namespace pleat::bio {
namespace {

using ::testing::ElementsAre;
using testing::FailsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

/// Reads a valid mapping on a query of four residues, after `changes` to its one entry.
TemplateSet read(std::string_view changes) {
  auto entry = nlohmann::json::parse(R"({"file": "hit.pdb", "auth_chain": "A",
      "template_seqres": "ARN", "query_indices": [1, 3], "template_indices": [0, 2]})");
  entry.merge_patch(nlohmann::json::parse(changes));
  const testing::Scratch scratch;
  scratch.write("mmcif/hit.pdb", testing::seqres("ALA ARG ASN") + testing::trace("ARG ASN", 2, 1));
  return read_templates(scratch.write("hits.json", "[" + entry.dump() + "]"), scratch / "mmcif",
                        "GAGN");
}

auto reading(std::string_view changes) {
  return [changes] { read(changes); };
}

TEST(Templates, LieOnTheQueryWithGapsElsewhere) {
  const TemplateSet set = read("{}");
  const Template& laid = set.templates.at(0);
  EXPECT_THAT(laid.types, ElementsAre(kGap, 0, kGap, 2));
  EXPECT_TRUE(laid.residues[1].present.none());
  EXPECT_FLOAT_EQ(laid.residues[3].positions[kCA][0], 4.8);
  EXPECT_EQ(set.files.at(0).filename(), "hit.pdb");
}

TEST(Templates, RefuseAMappingThatDoesNotFit) {
  EXPECT_THAT(reading(R"({"query_indices": [1, 4]})"), FailsWith("template 1", "0 to 3, not 4"));
  EXPECT_THAT(reading(R"({"template_indices": [-1, 2]})"), FailsWith("0 to 2, not -1"));
  EXPECT_THAT(reading(R"({"template_indices": [0.5, 2]})"), FailsWith("whole numbers"));
  EXPECT_THAT(reading(R"({"query_indices": [1]})"), FailsWith("1 query_indices but 2"));
  EXPECT_THAT(reading(R"({"query_indices": [1, 1]})"), FailsWith("twice"));
  EXPECT_THAT(reading(R"({"template_seqres": "RN"})"), FailsWith("template_seqres", "ARN"));
  EXPECT_THAT(reading(R"({"auth_chain": "B"})"), FailsWith("no protein chain 'B'"));
  EXPECT_THAT(reading(R"({"file": null})"), FailsWith("\"file\""));
  EXPECT_THAT(reading(R"({"file": "other.cif"})"), FailsWith("other.cif", "no such file"));
  EXPECT_THAT(reading(R"({"query_indices": null, "template_indices": null, "queryIndices": [1]})"),
              FailsWith("\"query_indices\""));
}

// Ubiquitin, and the 60 first residues of hen lysozyme.
const std::string kQuery =
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";
const std::string kOther = "KVFGRCELAAAMKRHGLDNYRGYSLGNWVCAAKFESNFNTQATNRNTDGSTDYGILQINS";

std::string mutated(std::string sequence, std::initializer_list<int> positions) {
  for (const int position : positions) {
    sequence[position] = 'W';
  }
  return sequence;
}

/// A trace with no SEQRES, in which the residue at place i is at x = 3.8 i. A '-' is left out.
std::string trace_of(std::string_view sequence, char chain = 'A') {
  std::string text;
  for (int i = 0; i < std::ssize(sequence); ++i) {
    if (sequence[i] != '-') {
      text += testing::trace(residue(aligned_token(sequence[i])).name, i + 1, 3.8 * i, chain);
    }
  }
  return text;
}

/// `date` is like "08-APR-99".
std::string released(std::string_view date) {
  return fmt::format("REVDAT   1   {} 1ABC    0\n", date);
}

/// One alignment of an .hhr file, whose query row starts at `start`, from 0.
std::string hhr_hit(std::string_view name, size_t start, std::string_view query,
                    std::string_view hit, double sum = 10) {
  const auto letters = [](std::string_view row) {
    return row.size() - std::ranges::count(row, '-');
  };
  return fmt::format(
      "No 1\n>{0} a protein\nProbab=9  Aligned_cols={1}  Sum_probs={2}\n\nQ ss_pred CCC\n"
      "Q query {3} {4} {5} (76)\nQ Consensus 1 ~ 1 (76)\n  |+.\nT {0} 1 {6} {7} (99)\n\n",
      name, std::min(letters(query), letters(hit)), sum, start + 1, query, start + letters(query),
      hit, letters(hit));
}

/// A hit that is the query's residues from `start` on.
std::string own_stretch(std::string_view name, size_t start, size_t length, double sum = 10) {
  return hhr_hit(name, start, kQuery.substr(start, length), kQuery.substr(start, length), sum);
}

/// For each query position, the place in its trace of the residue that lies there, or -1.
std::vector<int> places(const Template& laid) {
  std::vector<int> found;
  found.reserve(laid.residues.size());
  for (const ResidueAtoms& atoms : laid.residues) {
    found.push_back(
        atoms.present[kCA] ? static_cast<int>(std::lround(atoms.positions[kCA][0] / 3.8)) : -1);
  }
  return found;
}

/// Those places, from runs of {first query position, first place, length}.
std::vector<int> runs(std::initializer_list<std::array<int, 3>> all,
                      size_t length = kQuery.size()) {
  std::vector<int> expected(length, -1);
  for (const auto& [position, place, count] : all) {
    std::iota(expected.begin() + position, expected.begin() + position + count, place);
  }
  return expected;
}

std::vector<std::string> names(const TemplateSet& set) {
  std::vector<std::string> found;
  found.reserve(set.placements.size());
  for (const Placement& placement : set.placements) {
    found.push_back(format_stem(placement.file) + "_" + placement.chain);
  }
  return found;
}

class Hits : public ::testing::Test {
 protected:
  TemplateSet from(const Path& file, std::string_view text, const TemplateFilter& filter = {}) {
    parsed.clear();
    return read_templates(scratch.write(file, text), scratch / "", query, filter,
                          [&](const Path& structure) {
                            parsed.push_back(structure.filename());
                            return read_structure(structure);
                          });
  }

  TemplateSet hhr(const std::string& hits, const TemplateFilter& filter = {}) {
    return from("hits.hhr", "Query query\nMatch_columns 76\n\n No Hit  Prob\n" + hits, filter);
  }

  TemplateSet sto(const std::string& rows) {
    return from("hits.sto", "# STOCKHOLM 1.0\n" + rows + "//\n");
  }

  TemplateSet own_file(const std::string& text, std::string_view chain = "") {
    const Path file = scratch.write("my model.pdb", text);
    return align_template(read_structure(file), file, chain, query);
  }

  testing::Scratch scratch;
  std::string query = kQuery;
  std::vector<std::string> parsed;
};

TEST_F(Hits, FollowTheGapsOfBothRows) {
  scratch.write("1abc.pdb", trace_of("GGVKSLTWWGKTLEV"));
  const Template laid =
      hhr(hhr_hit("1ABC_A", 4, "VKTLT--GKTITLEV", "VKSLTWWGKT--LEV")).templates.at(0);
  EXPECT_EQ(places(laid), runs({{4, 2, 5}, {9, 9, 3}, {14, 12, 3}}));
  EXPECT_EQ(laid.types[6], aligned_token('S'));
  EXPECT_EQ(laid.types[12], kGap);
}

TEST_F(Hits, AreRankedAndOnlyTheFilesThatAreNeededAreParsedOnce) {
  scratch.write("mmcif/1ABC.pdb", trace_of(kQuery) + trace_of(kQuery, 'B'));
  scratch.write("mmcif/ab/2abc.pdb", trace_of(kQuery));
  scratch.write("mmcif/3abc.pdb", trace_of(kQuery));
  const TemplateSet set = hhr(own_stretch("3abc_A", 0, 30, 1) + own_stretch("1abc_B", 0, 30, 5) +
                                  own_stretch("2abc_A", 0, 30, 7) + own_stretch("1abc_A", 0, 30, 5),
                              {.count = 3});
  EXPECT_THAT(names(set), ElementsAre("2abc_A", "1ABC_B", "1ABC_A"));
  EXPECT_THAT(parsed, ElementsAre("2abc.pdb", "1ABC.pdb"));
}

TEST_F(Hits, ThatAreShortOrDuplicatesAreLeftOutUnparsed) {
  scratch.write("1abc.pdb", trace_of(kQuery));
  const TemplateSet set = hhr(own_stretch("1abc_A", 0, 9) + own_stretch("1abc_A", 1, 73));
  EXPECT_THAT(set.describe(),
              ElementsAre("no templates; 1 left out as duplicates; 1 left out as too short"));
  EXPECT_THAT(parsed, IsEmpty());
  EXPECT_THAT(hhr(own_stretch("1abc_A", 0, 10) + own_stretch("1abc_A", 1, 72)).templates,
              SizeIs(2));
  EXPECT_THAT(hhr(own_stretch("1abc_A", 0, 76), {.keep_duplicates = true}).templates, SizeIs(1));
  query = kQuery + kOther.substr(0, 24);  // Ten residues are now a tenth.
  EXPECT_EQ(hhr(own_stretch("1abc_A", 0, 10)).left_out.as_short, 1);
}

TEST_F(Hits, ThatCannotBeUsedAreSkippedWithALineEach) {
  scratch.write("2bad.cif", "data_x\nloop_");
  scratch.write("3far.pdb", trace_of(kQuery.substr(0, 30)) + testing::trace("GLN", 31, 300));
  scratch.write("4not.pdb", trace_of(kOther));
  scratch.write("5abc.pdb", trace_of(kQuery));
  std::string hits;
  for (const char* name :
       {"1abc_A", "2bad_A", "2bad_B", "3far_A", "4not_A", "../5abc_A", "5abc_A"}) {
    hits += own_stretch(name, 0, 30);
  }
  EXPECT_THAT(
      hhr(hits).describe(),
      ElementsAre(HasSubstr("skipped hit 1abc_A: there is no 1abc.cif"), HasSubstr("2bad.cif"),
                  HasSubstr("2bad.cif"), HasSubstr("residues 30 and 31 of chain A are 190 Å apart"),
                  HasSubstr("another sequence"), HasSubstr("not that of a file"),
                  "templates: 5abc chain A (30 residues)"));
  EXPECT_EQ(std::ranges::count(parsed, "2bad.cif"), 1);
}

TEST_F(Hits, AreFoundInAnotherChainOrWithXForAnyLetter) {
  scratch.write("1abc.pdb", trace_of(std::string(40, 'X')) + trace_of(kQuery, 'B'));
  EXPECT_THAT(names(hhr(own_stretch("1abc_A", 5, 20))), ElementsAre("1abc_B"));
  const TemplateSet set = hhr(hhr_hit("1abc_C", 0, "MQIFVKTLTGKT", "XQIFVKTLTGKT"));
  EXPECT_THAT(names(set), ElementsAre("1abc_B"));
  EXPECT_EQ(set.templates.at(0).types[0], kUnknown);
}

TEST_F(Hits, AreRealignedToAFileWithAnotherVersionOfTheSequence) {
  const std::string in_file = mutated(kQuery, {11, 30}).erase(40, 2);
  scratch.write("1abc.pdb", trace_of(in_file));
  const Template laid = hhr(own_stretch("1abc_A", 10, 50)).templates.at(0);
  EXPECT_EQ(laid.types[30], aligned_token('W'));
  const std::vector<int> found = places(laid);
  EXPECT_EQ(std::ranges::count(found, -1), 28);
  EXPECT_EQ(found[10], 10);
  EXPECT_EQ(found[59], 57);

  scratch.write("1abc.pdb", trace_of(mutated(kQuery, {15, 20, 25, 30, 35, 40})));
  EXPECT_THAT(hhr(own_stretch("1abc_A", 10, 50)).skipped, ElementsAre(HasSubstr("44 of 50")));
}

TEST_F(Hits, LieOnTheRepeatThatTheSearchNames) {
  query = kQuery + kQuery;
  scratch.write("1abc.pdb", trace_of(kQuery));
  EXPECT_EQ(places(hhr(hhr_hit("1abc_A", 76, kQuery, kQuery)).templates.at(0)),
            runs({{76, 0, 76}}, 152));
  query = "GS" + kQuery;
  EXPECT_EQ(places(hhr(own_stretch("1abc_A", 0, 20)).templates.at(0)), runs({{2, 0, 20}}, 78));
}

TEST_F(Hits, OfHmmsearchSkipInsertionsRepeatsAndNucleicAcids) {
  query = "MQIFVKTLTGKTITLE";
  scratch.write("1abc.pdb", trace_of("GQIFVWWKSLGKTIT") + trace_of("GQIFVWWKSLGKTIT", 'B'));
  const std::string rows =
      "#=GS 9rna_A/1-12 DE [subseq from] mol:na length:12\n"
      "9rna_A/1-12 -ACGU..ACG\n1abc_B/2-15 -QIFVwwKSL\n1abc_A/2-15 -QIFVwwKSL\n{}\n"
      "9rna_A/1-12 -UACGU--\n1abc_B/2-15 -GKTIT--\n1abc_A/2-15 -GKTIT--\n{}\n";
  for (const TemplateSet& set :
       {sto(fmt::format(fmt::runtime(rows), "#=GC RF xxxxx..xxx", "#=GC RF xxxxxxxx")),
        sto(fmt::format(fmt::runtime(rows), "", ""))}) {
    EXPECT_THAT(set.describe(),
                ElementsAre("templates: 1abc chain B (12 residues); 1 left out as duplicates"));
    EXPECT_EQ(places(set.templates.at(0)), runs({{1, 1, 4}, {5, 7, 3}, {9, 10, 5}}, 16));
  }
}

TEST_F(Hits, MayBeNone) {
  EXPECT_THAT(hhr("").templates, IsEmpty());
  EXPECT_THAT(from("hits.sto", "").templates, IsEmpty());
}

TEST_F(Hits, OfAnotherQueryOrInADamagedFileAreRefused) {
  const std::string hit = own_stretch("1abc_A", 0, 30);
  const auto in_hhr = [&](const std::string& hits) { return [this, hits] { hhr(hits); }; };
  EXPECT_THAT(in_hhr(hhr_hit("1abc_A", 0, kOther, kOther)),
              FailsWith("hits.hhr:6", "another query"));
  EXPECT_THAT(in_hhr(hit.substr(0, hit.size() - 20)), FailsWith("hits.hhr:13", "truncated"));
  EXPECT_THAT(in_hhr(hit.substr(0, hit.find("T 1abc"))), FailsWith("1abc_A", "truncated"));
  EXPECT_THAT(in_hhr("  1 1abc_A a protein  9.0\n"), FailsWith("no alignments"));
  EXPECT_THAT(in_hhr(hit + "Query next\nMatch_columns 9\n"), FailsWith("second search"));
  EXPECT_THAT([&] { from("hits.hhr", ">query\nMQIF\n"); }, FailsWith("expected HHsearch's"));
  EXPECT_THAT([&] { sto("1abc_A/1-4 MQIF\n"); }, FailsWith("hits.sto:2", "4 positions", "76"));
}

class Filtered : public Hits {
 protected:
  /// Whether a hit and a mapping to the first `length` residues of a file, which must agree, pass.
  bool passes(const std::string& name, const std::string& date, const std::string& sequence,
              const TemplateFilter& filter, size_t length = 40) {
    scratch.write(name + ".pdb", (date.empty() ? "" : released(date)) + trace_of(sequence, 'B'));
    std::vector<int> indices(length);
    std::iota(indices.begin(), indices.end(), 0);
    const nlohmann::json entry{{"file", name + ".pdb"},
                               {"auth_chain", "B"},
                               {"query_indices", indices},
                               {"template_indices", indices}};
    const size_t mapped = from("a.json", "[" + entry.dump() + "]", filter).templates.size();
    const TemplateSet set =
        hhr(hhr_hit(name + "_B", 0, kQuery.substr(0, length), sequence.substr(0, length)), filter);
    EXPECT_EQ(set.templates.size(), mapped);
    EXPECT_THAT(set.skipped, IsEmpty());
    return mapped == 1;
  }

  const std::string homologue = mutated(kQuery, {5, 15, 25});
};

TEST_F(Filtered, ALatestDateIncludesItsDayAndNeedsADate) {
  const TemplateFilter filter{.latest_date = "1999-04-08"};
  EXPECT_TRUE(passes("2xyz", "08-APR-99", homologue, filter));
  EXPECT_FALSE(passes("2xyz", "09-APR-99", homologue, filter));
  EXPECT_FALSE(passes("2xyz", "", homologue, filter));
  EXPECT_TRUE(passes("2xyz", "", homologue, {}));
}

TEST_F(Filtered, AChainSeesOnlyWhatWasReleasedBeforeIt) {
  const TemplateFilter filter{.answer = {{"structures/1abc.cif", "A", "1999-04-08"}}};
  EXPECT_TRUE(passes("2xyz", "07-APR-99", kQuery, filter));
  EXPECT_FALSE(passes("2xyz", "08-APR-99", homologue, filter));
  EXPECT_FALSE(passes("2xyz", "07-APR-99", kQuery, filter, 74));
}

TEST_F(Filtered, WithoutBothDatesAChainSeesOnlyOtherProteins) {
  for (const auto& [own_date, date] : {std::pair{"", "07-APR-99"}, {"1999-04-08", ""}, {"", ""}}) {
    const TemplateFilter filter{.answer = {{"structures/1abc.cif", "A", own_date}}};
    EXPECT_TRUE(passes("2xyz", date, homologue, filter));
    EXPECT_FALSE(passes("2xyz", date, mutated(kQuery, {5}), filter));
  }
}

TEST_F(Filtered, AChainSeesNoChainOfItsOwnEntry) {
  for (const char* own :
       {"structures/1ABC.cif.gz", "structures/1abc_A.pdb", "pdb1abc.ent", "1abc-assembly1.cif"}) {
    EXPECT_FALSE(passes("1abc", "", homologue, {.answer = {{own, "A"}}})) << own;
  }
  EXPECT_TRUE(passes("my_template", "", homologue, {.answer = {{"my_protein.pdb", "A"}}}));
  std::filesystem::create_symlink(scratch / "1abc.pdb", scratch / "linked.pdb");
  EXPECT_FALSE(passes("1abc", "", homologue, {.answer = {{scratch / "linked.pdb", "A"}}}));
}

using OwnFile = Hits;

TEST_F(OwnFile, IsAlignedAcrossMissingLoops) {
  std::string resolved = kQuery;
  resolved.replace(0, 3, "---").replace(39, 8, 8, '-');
  resolved.replace(70, 2, "--");
  EXPECT_EQ(places(own_file(trace_of(resolved)).templates.at(0)),
            runs({{3, 3, 36}, {47, 47, 23}, {72, 72, 4}}));
}

TEST_F(OwnFile, GivesOnlyTheDomainThatItShares) {
  query = std::string(40, 'P') + kQuery;
  const TemplateSet set = own_file(trace_of(mutated(kQuery, {1, 75}) + kOther));
  EXPECT_EQ(places(set.templates.at(0)), runs({{40, 0, 76}}, 116));
}

TEST_F(OwnFile, GivesTheChainThatFitsBestUnlessOneIsNamed) {
  const std::string text =
      trace_of(kOther) + trace_of(kQuery.substr(0, 40), 'B') + trace_of(mutated(kQuery, {9}), 'C');
  EXPECT_THAT(names(own_file(text)), ElementsAre("my model_C"));
  EXPECT_THAT(names(own_file(text, "B")), ElementsAre("my model_B"));
  EXPECT_THAT([&] { own_file(text, "A"); }, FailsWith("my model.pdb", "not like the query"));
  EXPECT_THAT([&] { own_file(text, "D"); }, FailsWith("no protein chain 'D'", "A, B, C"));
}

TEST_F(OwnFile, MayBeNamedInAMappingForOneChainOfAComplex) {
  scratch.write("model.pdb", trace_of(kQuery));
  const std::string mapping =
      R"([{"file": "model.pdb", "query_chain": "A"}, {"file": "none.pdb", "query_chain": "B"}])";
  EXPECT_EQ(places(from("a.json", mapping, {.query_chain = "A"}).templates.at(0)),
            runs({{0, 0, 76}}));
  EXPECT_THAT([&] { from("a.json", mapping); }, FailsWith("template 2", "none.pdb"));
}

}  // namespace
}  // namespace pleat::bio
