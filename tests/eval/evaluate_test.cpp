#include "eval/evaluate.h"

#include "eval/targets.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

TEST(Validation, SharedBetweenRanksAddsUpToTheWhole) {
  const Scratch scratch;
  const Dataset chains = read_test_set(source_file("examples/demo/data"),
                                       scratch.write("ids.txt", "1ejg_A\n1lcd_A\n1ubi_A\n"))
                             .chains;
  const Weights weights = read_weights(source_file("tests/parity/fixture/params.npz"));
  Predictor predictor(build_model(weights, torch::kCPU),
                      {.recycles = 0, .features = {.msa_rows = 4, .extra_rows = 4}}, {}, Seed());
  const Scores whole = evaluate(predictor, chains).mean();

  std::vector<double> totals = Evaluation().totals();
  for (int rank = 0; rank < 2; ++rank) {
    const Evaluation part = evaluate(predictor, chains, rank, 2);
    EXPECT_EQ(part.targets.size(), 2 - rank);
    std::ranges::transform(totals, part.totals(), totals.begin(), std::plus());
  }
  const Scores shared = Evaluation::mean_of(totals);
  for (const auto& [name, score] : Scores::kColumns) {
    EXPECT_NEAR((shared.*score).value(), (whole.*score).value(), 1e-9) << name;
  }
}

}  // namespace
}  // namespace pleat::testing
