#pragma once

#include "train/adapter.h"

namespace pleat {

/// Parameters that learn at a rate of their own.
struct GroupConfig {
  std::string parameters;
  double rate_factor = 1;

  void describe(Settings& settings) {
    settings.add("parameters", parameters);
    settings.add("rate_factor", rate_factor);
  }
};

/// The defaults are AlphaFold's (Jumper et al. 2021, Supplement 1.11.3 and 1.11.7).
struct OptimizerConfig {
  std::string optimizer = "adam";
  double learning_rate = 1e-3;
  int64_t warmup_steps = 1000;
  /// After `decay_start` steps the rate falls in a line, over `decay_steps`, to this share of
  /// itself.
  double final_rate_factor = 0.95;
  int64_t decay_start = 50'000;
  int64_t decay_steps = 1;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-6;
  double weight_decay = 0;  ///< Of matrices, decoupled as in AdamW
  double clip_norm = 0.1;   ///< Of the batch's mean gradient
  double average_decay = 0.999;
  std::string freeze;
  LoraConfig lora;
  std::map<std::string, GroupConfig> groups;

  /// Steps count from 1.
  double rate_at(int64_t step) const {
    const auto share = [](int64_t done, int64_t whole) {
      return done >= whole ? 1
                           : std::max(0.0, static_cast<double>(done) / static_cast<double>(whole));
    };
    return learning_rate * share(step, warmup_steps) *
           std::lerp(1.0, final_rate_factor, share(step - decay_start, decay_steps));
  }

  /// Starts low, or the average would hold on to the initial weights for thousands of steps.
  double average_decay_at(int64_t step) const {
    return std::min(average_decay, static_cast<double>(step) / static_cast<double>(step + 9));
  }

  void describe(Settings& settings) {
    settings.add("optimizer", optimizer, {"adam", "soap"});
    settings.add("learning_rate", learning_rate);
    settings.add("warmup_steps", warmup_steps, kNotNegative);
    settings.add("final_rate_factor", final_rate_factor, kProbability);
    settings.add("decay_start", decay_start, kNotNegative);
    settings.add("decay_steps", decay_steps);
    settings.add("beta1", beta1, kBelowOne);
    settings.add("beta2", beta2, kBelowOne);
    settings.add("epsilon", epsilon, kPositive);
    settings.add("weight_decay", weight_decay);
    settings.add("clip_norm", clip_norm, kPositive);
    settings.add("average_decay", average_decay, kBelowOne);
    settings.add("freeze", freeze);
    settings.add("lora", lora);
    settings.add("groups", groups);
  }
};

}  // namespace pleat
