#include "report/page.h"

#include <cmath>

#include "report/plot.h"
#include "report/training_report.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using namespace report;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Page, ShowsMarkupAsTextWhereverItIsGiven) {
  const std::string name = "<i>\"x\"&</i>";
  Page page(name, name);
  page.section(name, name);
  page.add(std::vector<Tile>{{name, name, name}});
  const Plot plot{{name}, {name}, {{Mark::kDots, {{1, 1, name}}}, {Mark::kBars, {{1, 1, name}}}}};
  page.add(std::vector<Figure>{{name, name, plot.svg()}});
  page.add(Table{{name}, {{{name}}}});
  page.listing(name, name);
  EXPECT_THAT(page.html(), AllOf(Not(HasSubstr("<i>")), Not(HasSubstr("\"x\"")),
                                 HasSubstr("&#60;i&#62;&#34;x&#34;&#38;&#60;/i&#62;")));
}

TEST(Plot, PutsAPointOnTheTicksOfItsValues) {
  const Plot plot{.x = {.low = 0, .high = 1},
                  .y = {.low = 1, .high = 1e4, .logarithmic = true},
                  .series = {{Mark::kDots, {{0.4, 100}}}}};
  // The frame spans 48 to 352 across, and 194 to 8 upwards.
  EXPECT_THAT(plot.svg(),
              AllOf(HasSubstr(R"(cx="169.6" cy="101.0")"), HasSubstr("M169.6 8V194"),
                    HasSubstr("M48 101.0H352"), HasSubstr(">0.4<"), HasSubstr(">100<")));
}

TEST(Plot, DrawsFiniteCoordinatesWhateverThePoints) {
  const std::vector<std::vector<Point>> cases{{},
                                              {{0, 0}},
                                              {{1, 5}, {2, 5 + 1e-15}},
                                              {{1, NAN}, {INFINITY, 1}, {2, -3}},
                                              {{1, 1e-320}, {2, 2e-320}},
                                              {{-1e308, 1e-30}, {1e308, 1e30}, {1, 1e38}}};
  for (const std::vector<Point>& points : cases) {
    for (const bool logarithmic : {false, true}) {
      const Plot plot{.y = {.logarithmic = logarithmic}, .series = {{Mark::kLine, points}}};
      EXPECT_THAT(plot.svg(), Not(ContainsRegex("nan|inf")));
    }
  }
}

TEST(TrainingReport, HasACurveForEachNumberAndSkipsNullsAndTornRows) {
  const std::string html = training_report("run", R"({"step":1,"loss":4,"fape":2,"seconds":30}
{"step":2,"loss":3,"fape":null,"seconds":90,"valid_lddt_ca":0.25,"stage":"first"}
{"step":3,"lo)",
                                           "seed: 7");
  EXPECT_THAT(html, AllOf(HasSubstr("<b>loss</b><small>latest 3<"),
                          HasSubstr("<b>fape</b><small>latest 2<"),
                          HasSubstr("<b>seconds_per_step</b><small>latest 60<"),
                          HasSubstr("highest 0.25, step 2"), HasSubstr("1.5 min"),
                          HasSubstr("seed: 7"), Not(HasSubstr("http"))));
  EXPECT_THAT(training_report("run", "", ""), HasSubstr("<span>steps</span><b>0</b>"));
}

TEST(TrainingReport, NamesTheStepOfTheLowestRmsd) {
  EXPECT_THAT(training_report("run", R"({"step":1,"valid_ligand_rmsd":9}
{"step":2,"valid_ligand_rmsd":1.5})",
                              ""),
              HasSubstr("lowest 1.5, step 2"));
}

TEST(TrainingReport, OfALongRunIsSmallAndSmoothAndMissesNoValidation) {
  std::string rows;
  for (int step = 1; step <= 120'000; ++step) {  // The loss alternates round 2.
    rows += fmt::format("{{\"step\":{},\"loss\":{}{}}}\n", step, 1 + step % 2 * 2,
                        step == 77'777 ? ",\"valid_plddt\":61" : "");
  }
  const std::string html = training_report("run", rows, "");
  EXPECT_LT(html.size(), 30'000);
  EXPECT_THAT(html, AllOf(HasSubstr("<b>120000</b>"), HasSubstr("highest 61, step 77777"),
                          ContainsRegex("<b>loss</b><small>latest (2<|2\\.00|1\\.99)")));
}

}  // namespace
}  // namespace pleat::testing
