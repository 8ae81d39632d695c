#include "rna/accuracy.h"
#include "rna/measurements.h"
#include "tests/rna/support.h"

namespace pleat::rna {
namespace {

TEST(Energy, IsViennaRnas) {
  struct Case {
    std::string_view letters;
    std::string_view symbols;
    double without_dangles;
    double with_dangles;
  };
  // From eval_structure of ViennaRNA 2.7.1 with Turner 1999.
  const std::vector<Case> cases{
      {"CCGG&CCGG", "((((&))))", -4.90, -4.90},
      {"AGUCGA&UCGACAA", ".(((((&)))))..", -4.80, -6.70},
      {"GGGAAACCC&GGGAAACCC", "(((...)))&(((...)))", -1.80, -1.80},
      {"GGAGCGGCUUCGGCCGGACG&CGUCAACUCC", "((((((((....))))((((&))))..))))", -14.40, -18.50},
      {"AGGGGACU", ".(....).", 0.20, -1.20},
      {"GGAGAAACACC", "((((...))))", 2.40, 2.40},
      {"GGANGAAACAACC", "((..(...)..))", 4.40, 4.40},
      {"GUAGCAGAGCC&GGUCCCCGGC", "((.((..((.(&))).))..))", 13.30, 13.30},
      {"GGAGAAAACAGAAAUUCCA", "((.(....).(...).)).", 12.50, 7.30},
      {"GAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAC", "(........................................)",
       6.90, 6.90},
      {"GAAGAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAU", "(..(...).................................)",
       13.75, 13.75},
  };
  for (const auto& [letters, symbols, without_dangles, with_dangles] : cases) {
    EXPECT_NEAR(energy_of(letters, symbols, turner(Dangles::kNone)), without_dangles, 1e-9)
        << letters;
    EXPECT_NEAR(energy_of(letters, symbols, turner()), with_dangles, 1e-9) << letters;
  }
  EXPECT_TRUE(std::isinf(energy_of("GGGACCC", "(((.)))", turner())));
}

TEST(ParameterFile, ReadsBackWhatItWrote) {
  const Parameters learned = load_parameters("learned");
  const Parameters again = parse_parameters(format_parameters(learned), "text");
  EXPECT_EQ(again.values, learned.values);
  EXPECT_EQ(again.special_hairpins, learned.special_hairpins);
  EXPECT_THAT(again.credit, ::testing::HasSubstr("Turner"));
}

TEST(ParameterFile, DamageNamesItsLine) {
  const std::string text = format_parameters(load_parameters("turner1999"));
  const auto expect_failure = [&](std::string_view from, std::string_view to, const char* cause) {
    const size_t at = text.find(from);
    const std::string damaged = std::string(text).replace(at, from.size(), to);
    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    EXPECT_THAT([&] { parse_parameters(damaged, "a.par"); },
                FailsWith(fmt::format("a.par:{}:", line), cause));
  };
  expect_failure("## RNAfold", "RNAfold", "expected '## RNAfold");
  expect_failure("-330", "-3x0", "'-3x0'");
  expect_failure("-330", "-3.3", "whole hundredths");
  expect_failure("# stack\n-240", "# stack\n", "48 numbers, not 49");
  expect_failure("# bulge", "# hairpin", "twice");
  expect_failure("# END", "# bulges\n# END", "unknown section");
  expect_failure("GGGGAC", "GGGGA", "6 bases");
  EXPECT_THAT([&] { parse_parameters(text.substr(0, text.size() / 2), "a.par"); },
              FailsWith("a.par:", "cut short"));
  EXPECT_THAT([] { load_parameters("turner"); }, FailsWith("turner1999 and learned"));
}

TEST(SharedParameters, TheBuiltInTurner1999IsViennaRnas) {
  EXPECT_EQ(load_parameters("turner1999").values,
            load_parameters(shared_file("data/rna/params/rna_turner1999.par")).values);
}

TEST(SharedParameters, OlderFilesWithNamedValuesAreRead) {
  const Parameters old =
      load_parameters(shared_file("data/rna/params/rna_andronescu2010_BLstar.par.gz"));
  EXPECT_EQ(old.values[kInteriorMismatch(0, 1, 3)], -50);  // DEF
  EXPECT_EQ(old.values[kMultiClosing], 315);
}

TEST(SharedParameters, TheLearnedOnesBeatTurner1999) {
  const Model learned{load_parameters("learned")};
  const auto f_measure = [](const Path& name, const Model& model) {
    return mean(evaluate(read_records(shared_file("data/rna" / name)), model, 1)).f_measure;
  };
  EXPECT_GT(f_measure("s_full_test.dbn.gz", learned), 0.67);
  EXPECT_GT(f_measure("s_151rfam.dbn", learned), f_measure("s_151rfam.dbn", turner()));
  EXPECT_LT(root_mean_square_error(read_measurements(shared_file("data/rna/t_full.tsv")), learned),
            1.0);
}

}  // namespace
}  // namespace pleat::rna
