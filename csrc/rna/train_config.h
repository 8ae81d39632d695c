#pragma once

#include "base/config.h"
#include "base/parallel.h"

/// docs/rna.md gives the objectives that these settings appear in. Energies are in kcal/mol.
namespace pleat::rna {

struct DataConfig {
  Path structures;
  Path measurements;  ///< Optional
  int64_t longest = 1000;
  double validation_share = 0.2;  ///< Held out at random if no record is marked

  void describe(Settings& settings) {
    settings.add("structures", structures);
    settings.add("measurements", measurements);
    settings.add("longest", longest);
    settings.add("validation_share", validation_share, kBelowOne);
  }
};

/// How much a wrong structure counts.
struct LossConfig {
  double false_pair = 0;
  double missed_pair = 0;
  double length_power = 0;  ///< A sequence's weight falls with this power of its length.

  void describe(Settings& settings) {
    settings.add("false_pair", false_pair, {0, 10});
    settings.add("missed_pair", missed_pair, {0, 10});
    settings.add("length_power", length_power, {0, 4});
  }
};

struct LikelihoodConfig {
  int64_t epochs = 5;
  int64_t batch_size = 16;
  double learning_rate = 0.03;
  double tau = 4;
  double prior_width = 0.25;
  LossConfig loss;

  void describe(Settings& settings) {
    settings.add("epochs", epochs);
    settings.add("batch_size", batch_size);
    settings.add("learning_rate", learning_rate, kPositive);
    settings.add("tau", tau);
    settings.add("prior_width", prior_width, kPositive);
    settings.add("loss", loss);
  }
};

struct ConstraintConfig {
  int64_t rounds = 16;
  double lambda = 0.99;
  double ridge = 0.001;
  int64_t rare_below = 200;  ///< With both methods, what fewer structures have stays fixed.
  LossConfig loss;

  void describe(Settings& settings) {
    settings.add("rounds", rounds);
    settings.add("lambda", lambda, kBelowOne);
    settings.add("ridge", ridge);
    settings.add("rare_below", rare_below);
    settings.add("loss", loss);
  }
};

struct TrainConfig {
  int64_t seed = 0;
  int64_t threads = 0;
  std::string method = "likelihood";
  std::string detail = "fine";
  std::string dangles = "2";
  double bound = 10;
  DataConfig data;
  LikelihoodConfig likelihood;
  ConstraintConfig constraints;

  void describe(Settings& settings) {
    settings.add("seed", seed, {0});
    settings.add("threads", threads, {0, kMostThreads});
    settings.add("method", method, {"constraints", "likelihood", "both"});
    settings.add("detail", detail, {"coarse", "fine", "full"});
    settings.add("dangles", dangles, {"0", "2"});
    settings.add("bound", bound, {kPositive.low, 10});
    settings.add("data", data);
    settings.add("likelihood", likelihood);
    settings.add("constraints", constraints);
  }
};

}  // namespace pleat::rna
