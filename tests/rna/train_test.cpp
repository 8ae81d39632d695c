#include "rna/train.h"

#include "rna/accuracy.h"
#include "rna/constraints.h"
#include "rna/likelihood.h"
#include "tests/rna/support.h"

namespace pleat::rna {
namespace {

/// The known structures are those of a model with even stacks and cheap hairpins.
class Training : public ::testing::Test {
 protected:
  Training() {
    Model truth = turner();
    for (int entry = kStack.begin; entry < kStack.end(); ++entry) {
      truth.parameters.values[entry] = -150;
    }
    for (int size = kSmallestHairpin; size <= kLargestLoop; ++size) {
      truth.parameters.values[kHairpinSize(size)] -= 200;
    }
    const Weights<MinPlus> weights(truth);
    std::string text;
    for (int i = 0; i < 120; ++i) {
      const Sequence sequence = random_sequence(40, Seed(i));
      text += fmt::format(">{} split={}\n{}\n{}\n", i, i < 30 ? "validation" : "train",
                          sequence.letters, dot_bracket(fold(sequence, weights).structure));
    }
    config.data.structures = scratch.write("known.dbn", text);
    config.data.measurements = scratch.write(
        "melting.tsv", "id\tsequence\tstructure\tdg37\na\tCCGG&CCGG\t((((&))))\t-0.4\n");
    config.threads = 1;
    config.detail = "coarse";
    config.likelihood = {
        .epochs = 3, .batch_size = 8, .learning_rate = 0.1, .tau = 1, .prior_width = 1};
    config.constraints = {
        .rounds = 4, .lambda = 0.1, .ridge = 0.05, .rare_below = 5, .loss = {0.1, 0.1}};
  }

  Round run(const Path& folder) const {
    return train(config, scratch / folder, [](const Round&) {});
  }

  Scratch scratch;
  TrainConfig config;
};

Vector random_theta(const Problem& problem, double width) {
  Random random(Seed(1));
  Vector theta(problem.tying.size());
  std::ranges::generate(theta, [&] { return width * random.normal(); });
  problem.clamp(theta);
  return theta;
}

TEST_F(Training, TheLikelihoodsGradientEqualsFiniteDifferences) {
  config.detail = "full";
  config.likelihood.loss = {0.1, 0.2, 1};
  const Problem problem(config);
  const std::vector<size_t> batch{0, 1, 2, 3};
  const Vector theta = random_theta(problem, 0.1);
  const Vector gradient = likelihood_objective(problem, theta, batch).gradient;
  for (int trial = 0; trial < 5; ++trial) {
    constexpr double kStep = 1e-6;
    Random random{Seed(trial)};
    Vector up = theta;
    Vector down = theta;
    double slope = 0;
    for (size_t i = 0; i < theta.size(); ++i) {
      const double direction = random.normal();
      up[i] += kStep * direction;
      down[i] -= kStep * direction;
      slope += direction * gradient[i];
    }
    const double rise = likelihood_objective(problem, up, batch).value -
                        likelihood_objective(problem, down, batch).value;
    EXPECT_NEAR(rise / (2 * kStep), slope, 1e-6);
  }
}

TEST_F(Training, AnyThetaGivesSymmetricTablesThatAFileHolds) {
  for (const char* detail : {"coarse", "fine", "full"}) {
    config.detail = detail;
    const Problem problem(config);
    const Model model{problem.tying.rounded(random_theta(problem, 1))};
    const Model saved{parse_parameters(format_parameters(model.parameters), "text")};
    for (const Record& record : problem.records.training) {
      EXPECT_EQ(free_energy(record.sequence, record.structure, saved),
                free_energy(record.sequence, record.structure, model));
    }
    EXPECT_EQ(energy_of("GUAGCAGAGCC&GGUCCCCGGC", "((.((..((.(&))).))..))", model),
              energy_of("GGUCCCCGGC&GUAGCAGAGCC", "(((.((..((&)).))..)).)", model));
  }
}

TEST(QuadraticProgram, FindsTheMinimumOfAClosedForm) {
  // max(0, 3 - x)² + (x - 1)² is least at x = 2, y stops at its bound, and z is fixed.
  const QuadraticProgram program{.penalties = {{{{{0, -1}, {2, 1}}, 2}, 1, true},
                                               {{{{0, 1}}, -1}, 1, false},
                                               {{{{0, 1}}, -5}, 1, true},
                                               {{{{1, 1}}, -7}, 1, false}},
                                 .centre = {0, 0, 0},
                                 .lowest = {-4, -4, 1},
                                 .highest = {4, 4, 1}};
  EXPECT_THAT(program.solve({0, 0, 1}),
              ::testing::Pointwise(::testing::DoubleNear(0.01), Vector{2, 4, 1}));
}

TEST_F(Training, EveryMethodLearnsTheHiddenModel) {
  const std::vector<Record> validation = Problem(config).records.validation;
  const double before = mean(evaluate(validation, turner(), 1)).f_measure;
  for (const char* method : {"likelihood", "constraints", "both"}) {
    config.method = method;
    const Round best = run(method);
    EXPECT_GT(best.f_measure, before + 0.15) << method;
    EXPECT_LT(best.rmse, 2) << method;  // Turner 1999 is off by 4.5.
    const Model saved{load_parameters(scratch / method / "best.par")};
    EXPECT_EQ(mean(evaluate(validation, saved, 1)).f_measure, best.f_measure) << method;
  }
}

TEST_F(Training, ParametersStayWithinTheBound) {
  config.bound = 0.2;
  for (const char* method : {"likelihood", "constraints"}) {
    config.method = method;
    run(method);
    const Parameters learned = load_parameters(scratch / method / "best.par");
    EXPECT_EQ(learned.values[kStack(1, 1)], -340 + 20) << method;
  }
}

TEST_F(Training, AnEntryOfTwoParametersMayMoveByTwiceTheBound) {
  config.bound = 0.2;
  const Problem problem(config);
  Vector theta(problem.tying.size(), 5);
  problem.clamp(theta);
  const int entry = kHairpinMismatch(0, 1, 1);  // One for its pair, and one for its two bases
  EXPECT_EQ(problem.tying.rounded(theta).values[entry], turner().parameters.values[entry] + 40);
}

TEST_F(Training, WithBothMethodsConstraintsLeaveRareFeaturesAlone) {
  config.constraints.rare_below = 20;  // Of 90 structures
  for (const std::string method : {"both", "constraints"}) {
    config.method = method;
    const Problem problem(config);
    Constraints constraints{.centre = random_theta(problem, 0.1)};
    constraints.generate(problem, constraints.centre);
    const Vector theta = constraints.program(problem).solve(constraints.centre);
    const auto moves = [&](int entry) {
      const int index = problem.tying.project(Terms{{entry, 1}}).at(0).index;
      return theta[index] != constraints.centre[index];
    };
    // Most structures stack a CG pair on another, few a GU pair on another, and none is a duplex.
    EXPECT_TRUE(moves(kStack(0, 1))) << method;
    EXPECT_EQ(moves(kStack(2, 3)), method == "constraints");
    EXPECT_EQ(moves(kDuplexInitiation), method == "constraints");
  }
}

TEST_F(Training, NeitherInterruptionsNorThreadsChangeTheResult) {
  config.method = "both";
  run("straight");
  config.threads = 3;
  struct Interruption {};
  for (const int last : {1, 4}) {
    const auto interrupt = [&](const Round& round) {
      if (round.round == last) {
        throw Interruption();
      }
    };
    EXPECT_THROW(train(config, scratch / "resumed", interrupt), Interruption);
  }
  run("resumed");
  for (const char* file : {"state.json", "metrics.jsonl", "best.par"}) {
    EXPECT_TRUE(read_file(scratch / "resumed" / file) == read_file(scratch / "straight" / file));
  }
}

TEST_F(Training, ARunRefusesOtherSettingsAndOtherData) {
  config.likelihood.epochs = 1;
  run("run");
  config.likelihood.tau = 2;
  EXPECT_THAT([&] { run("run"); }, FailsWith("likelihood.tau"));
  config.likelihood.tau = 1;
  const std::string settings = read_file(scratch / "run/config.yaml");
  config.data.measurements.clear();
  EXPECT_THAT([&] { run("run"); }, FailsWith("other data"));
  for (const std::string row : {"CCGG&CCGG\t(((.&.)))\t-0.4", "CCGGC&CGG\t(((..&)))\t-0.4",
                                "CCGG&CCGG\t((((&))))\t-0.4\tAAA\t..."}) {
    config.data.measurements = scratch.write(
        "other.tsv", "id\tsequence\tstructure\tdg37\tsequence0\tstructure0\na\t" + row);
    EXPECT_THAT([&] { run("run"); }, FailsWith("other data")) << row;
  }
  EXPECT_EQ(read_file(scratch / "run/config.yaml"), settings);
}

TEST_F(Training, TwoRunsCannotShareAFolder) {
  config.likelihood.epochs = 1;
  train(config, scratch / "run",
        [&](const Round&) { EXPECT_THAT([&] { run("run"); }, FailsWith("another run")); });
}

}  // namespace
}  // namespace pleat::rna
