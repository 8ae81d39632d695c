#include "rna/constraints.h"

namespace pleat::rna {
namespace {

/// ΔG(known) - ΔG(rival) + loss(rival), which should not be positive.
Affine violation(const Problem& problem, size_t example, const std::string& rival) {
  const Record& record = problem.records.training[example];
  const Structure structure = parse_structure(rival, record.sequence, record.place);
  Terms counts = problem.known[example];
  for (const auto [entry, count] : problem.features(example, structure)) {
    counts.push_back({entry, -count});
  }
  Affine difference = problem.affine(counts);
  difference.offset += problem.margin(example, problem.config.constraints.loss).loss(structure);
  return difference;
}

/// How many known structures each free parameter appears in.
std::vector<int64_t> coverage(const Problem& problem) {
  std::vector<int64_t> structures(problem.tying.size());
  for (const Terms& known : problem.known) {
    for (const Term& term : problem.tying.project(known)) {
      ++structures[term.index];
    }
  }
  return structures;
}

}  // namespace

void Constraints::generate(const Problem& problem, const Vector& theta) {
  const ConstraintConfig& config = problem.config.constraints;
  const Model model = problem.model(problem.tying.rounded(theta));
  const Weights<MinPlus> weights(model);
  rivals.resize(problem.known.size());
  parallel_for(rivals.size(), problem.config.threads, [&](size_t i) {
    const Record& record = problem.records.training[i];
    const Structure predicted =
        fold(record.sequence, weights, problem.margin(i, config.loss)).structure;
    if (predicted == record.structure) {
      return;
    }
    std::string rival = dot_bracket(predicted);
    if (!std::ranges::contains(rivals[i], rival)) {
      rivals[i].push_back(std::move(rival));
    }
  });
}

QuadraticProgram Constraints::program(const Problem& problem) const {
  const ConstraintConfig& config = problem.config.constraints;
  QuadraticProgram program{.ridge = config.ridge, .centre = centre};
  const Vector weights = problem.sequence_weights(config.loss);
  for (size_t i = 0; i < rivals.size(); ++i) {
    for (const std::string& rival : rivals[i]) {
      const double share = weights[i] / static_cast<double>(rivals.size() * rivals[i].size());
      program.penalties.push_back(
          {violation(problem, i, rival), (1 - config.lambda) * share, true});
    }
  }
  for (const Affine& error : problem.errors) {
    const double share = 1 / static_cast<double>(problem.errors.size());
    program.penalties.push_back({error, config.lambda * share, false});
  }

  const std::vector<int64_t> structures = coverage(problem);
  for (int i = 0; i < problem.tying.size(); ++i) {
    const bool is_fixed = problem.config.method == "both" && structures[i] < config.rare_below;
    const auto [low, high] = problem.tying.limits(i, problem.config.bound);
    program.lowest.push_back(is_fixed ? centre[i] : low);
    program.highest.push_back(is_fixed ? centre[i] : high);
  }
  return program;
}

}  // namespace pleat::rna
