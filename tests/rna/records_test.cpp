#include "rna/records.h"

#include "rna/accuracy.h"
#include "rna/measurements.h"
#include "tests/rna/support.h"

namespace pleat::rna {
namespace {

class Records : public ::testing::Test {
 protected:
  std::vector<Record> read(const Path& name, std::string_view text) const {
    return read_records(scratch.write(name, text));
  }
  auto reading(const Path& name, std::string_view text) const {
    return [=, this] { read(name, text); };
  }

  Scratch scratch;
};

Structure structure_of(std::string_view symbols) {
  return parse_structure(symbols, {std::string(symbols.size(), 'N')}, "test");
}

TEST_F(Records, EveryFormatGivesTheSameHairpin) {
  for (const auto& [name, text] : std::initializer_list<std::pair<Path, std::string_view>>{
           {"a.dbn", ">x\nGUAAAAC\n((...))\n"},
           {"wrapped.fa", ">x note\r\ngta\r\naa ac\r\n((.\r\n..))\r\n"},
           {"rnafold.txt", "GUAAAAC\n((...)) ( -1.20)\n"},
           {"a.bpseq", "Filename: a\n1 G 7\n2 u 6\n3 A 0\n4 A 0\n5 A 0\n6 A 2\n7 C 1\n"},
           {"a.CT",
            "# note\n7 ENERGY = 0\n1 G 0 2 7 1\n2 T 1 3 6 2\n3 A 2 4 0 3\n4 A 3 5 0 4\n"
            "5 A 4 6 0 5\n6 A 5 7 2 6\n7 C 6 0 1 7\n"}}) {
    const Record record = read(name, text).at(0);
    EXPECT_EQ(record.sequence.letters, "GUAAAAC") << name;
    EXPECT_EQ(record.structure, (Structure{6, 5, -1, -1, -1, 1, 0})) << name;
  }
}

TEST_F(Records, ACtFileMayHoldTwoStrandsAndSeveralStructures) {
  const auto records = read("a.ct", "2 duplex\n1 G 0 0 2 1\n2 C 0 0 1 1\n1 base\n1 A 0 0 0 1\n");
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].sequence.nick, 1);
  EXPECT_EQ(records[1].name, "a.2");
}

TEST_F(Records, AFolderIsOneSetInTheOrderOfItsNames) {
  scratch.write("set/c.dbn", ">c\nG\n.\n");
  scratch.write("set/a.bpseq", "1 A 0\n");
  scratch.write("set/b.CT", "1 b\n1 C 0 0 0 1\n");
  scratch.write("set/._a.bpseq", "macOS");
  scratch.write("set/README", "Prose.");
  std::string seen;
  for (const Record& record : read_records(scratch / "set")) {
    seen += record.name + record.sequence.letters;
  }
  EXPECT_EQ(seen, "aAbCcG");

  scratch.write("set/a.ct", "1 a\n1 A 0 0 0 1\n");
  EXPECT_THAT([&] { read_records(scratch / "set"); }, FailsWith("a.ct", "a.bpseq", "twice"));
  scratch.write("other/README", "Prose.");
  EXPECT_THAT([&] { read_records(scratch / "other"); }, FailsWith("other", "no .ct"));
}

TEST_F(Records, UnknownLettersGetANote) {
  ::testing::internal::CaptureStderr();
  read("a.fa", ">x\nGARAC\n>y\nGAAAC\n");
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("as N, in 1 of 2"));
}

TEST_F(Records, FaultsNameTheRecordOrLine) {
  EXPECT_THAT(reading("a.dbn", ">x\nA\n>y\nGAAAC\n((..)\n"),
              FailsWith("a.dbn:3", "'y'", "unbalanced", "position 1"));
  EXPECT_THAT(reading("a.dbn", ">x\nGAAAC\n(..))\n"), FailsWith("'x'", "position 5 closes"));
  EXPECT_THAT(reading("a.dbn", ">x\nGAAAC\n(..)\n"), FailsWith("'x'", "5 bases", "structure 4"));
  EXPECT_THAT(reading("a.dbn", ">x\nGA&AC\n(&..)\n"), FailsWith("'x'", "'&'"));
  EXPECT_THAT(reading("a.fa", ">x\nGA-AC\n"), FailsWith("'x'", "'-' after base 2"));
  EXPECT_THAT(reading("a.fa", ">x\nMKVLHEDA\n"), FailsWith("'x'", "protein"));
  EXPECT_THAT(reading("a.fa", ">x\n>y\nA\n"), FailsWith("'x'", "no sequence"));
  EXPECT_THAT(reading("a.fa", "ACGU\nACGU\n"), FailsWith("a.fa:2", "'>'"));
  EXPECT_THAT(reading("a.ct", "2 x\n1 G 0 2 0 1\n"), FailsWith("a.ct:1", "2 bases", "1 rows"));
  EXPECT_THAT(reading("a.bpseq", "1 G 2\n2 C 0\n"), FailsWith("a.bpseq:1", "unbalanced"));
  EXPECT_THAT(reading("a.bpseq", "1 G 0\n3 C 0\n"), FailsWith("a.bpseq:2", "base 2"));
  EXPECT_THAT(reading("a.bpseq", "1 G 9\n"), FailsWith("a.bpseq:1", "pair with 9"));
}

TEST_F(Records, AMeasurementMayBeRelativeToAFoldedStrand) {
  const auto measurements = read_measurements(
      scratch.write("a.tsv",
                    "id\t\"sequence\"\tstructure\tdG37\tsequence0\tstructure0\n"
                    "plain\tCCGG&CCGG\t((((&))))\t-4.6\t\t\n"
                    "purine\tCCGGP&CCGG\t((((.&))))\t-5\t\t\n"
                    "purine0\tCCGG&CCGG\t((((&))))\t-5\tGGGAPACCC\t(((...)))\n"
                    "relative\tCCGG&CCGG\t((((&))))\t-3.6\tGGGAAACCC\t(((...)))\n"));
  // ViennaRNA gives -4.9 for the duplex and -0.9 for the hairpin.
  ASSERT_EQ(measurements.size(), 2);
  EXPECT_NEAR(root_mean_square_error(measurements, turner()), std::sqrt((0.09 + 0.16) / 2), 1e-9);
  const Path bad = scratch.write("b.tsv", "id\tsequence\tstructure\tdg37\nx\tA\t.\t-1,5\n");
  EXPECT_THAT([&] { read_measurements(bad); }, FailsWith("b.tsv:2", "'-1,5'"));
  const Path half =
      scratch.write("c.tsv", "id\tsequence\tstructure\tdg37\tstructure0\nx\tA\t.\t-1\t.\n");
  EXPECT_THAT([&] { read_measurements(half); }, FailsWith("c.tsv:2", "sequence0"));
}

TEST_F(Records, MeasurementsKeepTheirColumnsUnderARowIndex) {
  // Commas stand for tabs: pandas, R, R with col.names = NA, and rows that end in a tab.
  for (std::string text : {",id,sequence,structure,dg37,sequence0\n0,x,G&C,(&),-1.5,\n",
                           R"("id","sequence","structure","dg37","sequence0")"
                           "\r\n"
                           R"-("1","x","G&C","(&)",-1.5,NA)-",
                           "\"\",id,sequence,structure,dg37\r1,x,G&C,(&),-1.5\r",
                           "id,sequence,structure,dg37\nx,G&C,(&),-1.5,\n"}) {
    std::ranges::replace(text, ',', '\t');
    const Measurement measurement = read_measurements(scratch.write("a.tsv", text)).at(0);
    EXPECT_EQ(measurement.record.name, "x") << text;
    EXPECT_EQ(measurement.record.sequence.letters, "GC") << text;
    EXPECT_EQ(measurement.energy, -1.5) << text;
    EXPECT_FALSE(measurement.reference) << text;
  }
}

TEST(Structure, APseudoknotLosesItsSmallerHelix) {
  EXPECT_EQ(dot_bracket(without_pseudoknots(structure_of("((.[[[.)).<>]]]"))), "...(((....())))");
  EXPECT_EQ(dot_bracket(without_pseudoknots(structure_of("(((.AA.))).aa()"))), "(((....)))...()");
}

TEST(Structure, TheFoldablePartHasNoOddPairsOrTightHairpins) {
  EXPECT_EQ(dot_bracket(foldable_part({"GAGGAACCAC"}, structure_of("((((..))))"))), "(.(....).)");
}

TEST(Accuracy, CountsExactPairs) {
  const Accuracy accuracy = compare(structure_of("(.(....)..)"), structure_of("((((...))))"));
  EXPECT_DOUBLE_EQ(accuracy.sensitivity, 0.25);
  EXPECT_DOUBLE_EQ(accuracy.precision, 0.5);
  EXPECT_DOUBLE_EQ(accuracy.f_measure, 1.0 / 3);
  EXPECT_EQ(compare(structure_of("....."), structure_of("(...)")).f_measure, 0);
  EXPECT_EQ(compare(structure_of("....."), structure_of(".....")).f_measure, 1);
}

TEST(SharedRecords, DatabaseFilesKeepTheirPseudoknotsStrandsAndLetters) {
  const auto read = [](const Path& name) {
    return read_records(shared_file("data/rna/formats" / name)).at(0);
  };
  const Record knotted = read("PDB_00716.ct");
  EXPECT_EQ(knotted.sequence.size(), 74);
  EXPECT_NE(without_pseudoknots(knotted.structure), knotted.structure);
  EXPECT_EQ(read("PDB_01087.ct").sequence.nick, 7);
  EXPECT_GT(read("ASE_00048.bpseq").sequence.unknown_letters(), 0);
}

}  // namespace
}  // namespace pleat::rna
