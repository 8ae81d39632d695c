#include "rna/train.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/line_log.h"
#include "base/log.h"
#include "base/random.h"
#include "rna/accuracy.h"
#include "rna/constraints.h"
#include "rna/likelihood.h"
#include "rna/parameter_file.h"

namespace pleat::rna {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Round, round, method, objective, f_measure, rmse)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Adam, steps, mean, square)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Constraints, centre, rivals)

namespace {

constexpr int kFormatVersion = 1;

/// All that a run needs to go on. The folder's other files are written from it.
struct State {
  int version = kFormatVersion;
  uint64_t data = 0;  ///< A fingerprint
  std::vector<Round> rounds;
  Vector theta;
  Vector best_theta;
  Adam adam;
  Constraints constraints;

  const Round& best() const { return *std::ranges::max_element(rounds, {}, &Round::f_measure); }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, version, data, rounds, theta, best_theta, adam,
                                   constraints)

/// Of the data but for the measurements' structures. Some states of format version 1 have only
/// this.
uint64_t partial_fingerprint(const Problem& problem) {
  Seed seed;
  for (const auto* records : {&problem.records.training, &problem.records.validation}) {
    for (const Record& record : *records) {
      seed = seed.at(record.sequence.letters).at(fmt::to_string(fmt::join(record.structure, " ")));
    }
  }
  for (const Measurement& measurement : problem.measurements) {
    seed = seed.at(measurement.record.sequence.letters).at(fmt::to_string(measurement.energy));
  }
  return seed.value();
}

uint64_t fingerprint(const Problem& problem) {
  Seed seed = Seed(partial_fingerprint(problem)).at(problem.records.training.size());
  for (const Measurement& measurement : problem.measurements) {
    for (const Record& record : {measurement.record, measurement.reference.value_or(Record())}) {
      seed = seed.at(record.sequence.with_nick(record.sequence.letters))
                 .at(dot_bracket(record.structure));
    }
  }
  return seed.value();
}

/// Checks that the folder of `file` is unused, or that its run was started with `config`.
void check_settings(TrainConfig config, const Path& file) {
  if (!std::filesystem::exists(file)) {
    require_unused(file.parent_path());
    return;
  }
  TrainConfig saved;
  Settings(saved).read(file);
  // These leave the rounds so far as they are. The data is compared by its content.
  saved.threads = config.threads;
  saved.constraints.rounds = config.constraints.rounds;
  saved.data.structures = config.data.structures;
  saved.data.measurements = config.data.measurements;
  if (const auto keys = Settings(config).differences(Settings(saved)); !keys.empty()) {
    fail("{}: the run was started with another {}; choose a new folder", file.string(),
         fmt::join(keys, ", "));
  }
}

State load_state(const Problem& problem, const Path& file) {
  State state{.data = fingerprint(problem), .theta = Vector(problem.tying.size())};
  if (!std::filesystem::exists(file)) {
    return state;
  }
  State saved;
  try {
    saved = nlohmann::json::parse(read_file(file));
  } catch (const nlohmann::json::exception& error) {
    fail("{}: damaged: {}", file.string(), error.what());
  }
  if (saved.data != state.data && saved.data != partial_fingerprint(problem)) {
    fail("{}: the run was started with other data; choose a new folder", file.string());
  }
  if (saved.version != kFormatVersion || saved.theta.size() != state.theta.size() ||
      saved.best_theta.size() != state.theta.size() || saved.rounds.empty()) {
    fail("{}: not a state that this version of Pleat wrote", file.string());
  }
  note("resuming after round {}", saved.rounds.back().round);
  saved.data = state.data;
  return saved;
}

void write_best(const Problem& problem, const State& state, const Path& file) {
  Parameters best = problem.tying.rounded(state.best_theta);
  best.credit = fmt::format(
      "Learned by pleat rna train (method {}) for dangles {}, starting from the following.\n{}",
      problem.config.method, problem.config.dangles, best.credit);
  write_file(file, format_parameters(best));
}

/// A line of metrics.jsonl.
std::string describe(const Problem& problem, const Round& round) {
  nlohmann::json row = round;
  if (problem.measurements.empty()) {
    row["rmse"] = nullptr;
  }
  return row.dump();
}

/// Moves θ on by one round, and says how it did.
Round advance(const Problem& problem, int64_t epochs, State& state) {
  Round round{.round = std::ssize(state.rounds), .method = "start"};
  if (round.round > epochs) {
    if (state.constraints.centre.empty()) {
      state.theta = state.constraints.centre = state.best_theta;
    }
    state.constraints.generate(problem, state.theta);
    const QuadraticProgram program = state.constraints.program(problem);
    state.theta = program.solve(state.theta);
    round.method = "constraints";
    round.objective = program.value(state.theta);
  } else if (round.round > 0) {
    round.method = "likelihood";
    round.objective = likelihood_epoch(problem, round.round, state.theta, state.adam);
  }
  const Model model = problem.model(problem.tying.rounded(state.theta));
  round.f_measure =
      mean(evaluate(problem.records.validation, model, problem.config.threads)).f_measure;
  if (!problem.measurements.empty()) {
    round.rmse = root_mean_square_error(problem.measurements, model);
  }
  return round;
}

}  // namespace

Round train(TrainConfig config, const Path& folder,
            const std::function<void(const Round&)>& report) {
  const Problem problem(config);
  const Path config_file = folder / "config.yaml";
  const Path state_file = folder / "state.json";
  check_settings(config, config_file);
  LineLog metrics(folder / "metrics.jsonl", "run");
  State state = load_state(problem, state_file);

  // Only now is it certain that the run may go on.
  write_file(config_file, Settings(config).yaml());
  metrics.truncate(0);
  for (const Round& round : state.rounds) {
    metrics.append(describe(problem, round));
  }
  note("{} free parameters; {} sequences to train on, {} to validate on, {} measurements",
       problem.tying.size(), problem.records.training.size(), problem.records.validation.size(),
       problem.measurements.size());

  const int64_t epochs = config.method == "constraints" ? 0 : config.likelihood.epochs;
  const int64_t rounds = config.method == "likelihood" ? 0 : config.constraints.rounds;
  while (std::ssize(state.rounds) <= epochs + rounds) {
    state.rounds.push_back(advance(problem, epochs, state));
    if (&state.best() == &state.rounds.back()) {
      state.best_theta = state.theta;
    }
    // The state comes last: a run that ends in between repeats the round, with the same results.
    write_best(problem, state, folder / "best.par");
    metrics.append(describe(problem, state.rounds.back()));
    write_file(state_file, nlohmann::json(state).dump());
    report(state.rounds.back());
  }
  return state.best();
}

}  // namespace pleat::rna
