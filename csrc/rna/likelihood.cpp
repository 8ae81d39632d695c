#include "rna/likelihood.h"

#include <numeric>

#include "base/random.h"

namespace pleat::rna {
namespace {

void add_structures(const Problem& problem, const Vector& theta, std::span<const size_t> batch,
                    Objective& objective) {
  const LossConfig& loss = problem.config.likelihood.loss;
  const Model model = problem.model(problem.tying.parameters(theta));
  const Weights<SumProduct<double>> weights(model);
  std::vector<Ensemble> ensembles(batch.size());
  parallel_for(batch.size(), problem.config.threads, [&](size_t i) {
    ensembles[i] = ensemble(problem.records.training[batch[i]].sequence, weights,
                            {.counts = true, .margin = problem.margin(batch[i], loss)});
  });

  // -ln P(y | x) = (ΔG(y) - ΔG of the ensemble) / RT; its gradient is known minus expected counts.
  const Vector sequence_weights = problem.sequence_weights(loss);
  Vector counts(model.parameters.values.size());
  for (size_t i = 0; i < batch.size(); ++i) {
    const double weight =
        sequence_weights[batch[i]] / kThermalEnergy / static_cast<double>(batch.size());
    const Terms& known = problem.known[batch[i]];
    objective.value +=
        weight * (dot(known, model.parameters.values) / kPerKcal - ensembles[i].energy);
    for (const auto [entry, count] : known) {
      counts[entry] += weight * count;
    }
    for (size_t entry = 0; entry < counts.size(); ++entry) {
      counts[entry] -= weight * ensembles[i].counts[entry];
    }
  }
  problem.tying.project(counts, objective.gradient);
}

}  // namespace

Objective likelihood_objective(const Problem& problem, const Vector& theta,
                               std::span<const size_t> batch) {
  const LikelihoodConfig& config = problem.config.likelihood;
  Objective objective{.gradient = Vector(theta.size())};
  add_structures(problem, theta, batch, objective);

  const double share = 1 / static_cast<double>(problem.known.size());
  for (const Affine& error : problem.errors) {
    const double value = error(theta);
    objective.value += share * config.tau * value * value;
    for (const auto [index, slope] : error.slope) {
      objective.gradient[index] += share * config.tau * 2 * value * slope;
    }
  }
  const double precision = share / (config.prior_width * config.prior_width);
  for (size_t i = 0; i < theta.size(); ++i) {
    objective.value += precision * theta[i] * theta[i] / 2;
    objective.gradient[i] += precision * theta[i];
  }
  return objective;
}

void Adam::step(Vector& theta, const Vector& gradient, double rate) {
  constexpr double kMeanDecay = 0.9;
  constexpr double kSquareDecay = 0.99;
  // Far above the usual value, so that one sighting of a rare loop does not throw its energy about.
  constexpr double kEpsilon = 0.01;
  mean.resize(theta.size());
  square.resize(theta.size());
  ++steps;
  const double mean_bias = 1 - std::pow(kMeanDecay, steps);
  const double square_bias = 1 - std::pow(kSquareDecay, steps);
  for (size_t i = 0; i < theta.size(); ++i) {
    mean[i] = std::lerp(gradient[i], mean[i], kMeanDecay);
    square[i] = std::lerp(gradient[i] * gradient[i], square[i], kSquareDecay);
    theta[i] -= rate * mean[i] / mean_bias / (std::sqrt(square[i] / square_bias) + kEpsilon);
  }
}

double likelihood_epoch(const Problem& problem, int64_t epoch, Vector& theta, Adam& adam) {
  const LikelihoodConfig& config = problem.config.likelihood;
  std::vector<size_t> order(problem.known.size());
  std::iota(order.begin(), order.end(), 0);
  Random(Seed(problem.config.seed).at("order").at(epoch)).shuffle(order);

  const size_t batches = (order.size() + config.batch_size - 1) / config.batch_size;
  const double all_steps = static_cast<double>(batches) * static_cast<double>(config.epochs);
  double total = 0;
  for (size_t b = 0; b < batches; ++b) {
    const std::span batch(order.data() + b * order.size() / batches,
                          order.data() + (b + 1) * order.size() / batches);
    // Longest first, so that no thread is left with a long sequence at the end.
    std::ranges::stable_sort(batch, std::greater(),
                             [&](size_t i) { return problem.records.training[i].sequence.size(); });
    const Objective objective = likelihood_objective(problem, theta, batch);
    const double rate = config.learning_rate * (1 - static_cast<double>(adam.steps) / all_steps);
    adam.step(theta, objective.gradient, rate);
    problem.clamp(theta);
    total += objective.value;
  }
  return total / static_cast<double>(batches);
}

}  // namespace pleat::rna
