#include "rna/problem.h"

#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "base/random.h"

namespace pleat::rna {
namespace {

Problem::Split read_split(const TrainConfig& config) {
  const DataConfig& data = config.data;
  if (data.structures.empty()) {
    fail("set data.structures to a file or folder of known structures");
  }
  std::vector<Record> records = read_records(data.structures);
  require_structures(records);
  const bool is_marked = std::ranges::any_of(records, &Record::validation);
  const size_t too_long = std::erase_if(
      records, [&](const Record& record) { return record.sequence.size() > data.longest; });
  if (too_long > 0) {
    note("leaving out {} sequences that are longer than data.longest", too_long);
  }
  require_foldable(records);

  Problem::Split split;
  const Seed seed = Seed(config.seed).at("validation");
  for (Record& record : records) {
    // Drawing by the letters keeps the copies of a sequence on one side.
    if (is_marked ? record.validation
                  : Random(seed.at(record.sequence.letters)).uniform() < data.validation_share) {
      split.validation.push_back(std::move(record));
    } else {
      record.structure = foldable_part(record.sequence, record.structure);
      split.training.push_back(std::move(record));
    }
  }
  if (split.training.empty() || split.validation.empty()) {
    fail("{}: {} sequences are left to train on and {} to validate on, and both need some",
         data.structures.string(), split.training.size(), split.validation.size());
  }
  return split;
}

Detail parse_detail(std::string_view name) {
  return name == "coarse" ? Detail::kCoarse : name == "fine" ? Detail::kFine : Detail::kFull;
}

}  // namespace

Problem::Problem(const TrainConfig& train_config)
    : config(train_config),
      records(read_split(config)),
      tying(parse_detail(config.detail), records.training),
      start(model(tying.parameters(Vector(tying.size())))) {
  if (!config.data.measurements.empty()) {
    measurements = read_measurements(config.data.measurements);
  }
  for (const Measurement& measurement : measurements) {
    errors.push_back({tying.project(measurement.features(start)),
                      measurement.predict(start) - measurement.energy});
  }
  for (size_t i = 0; i < records.training.size(); ++i) {
    known.push_back(features(i, records.training[i].structure));
  }
}

Model Problem::model(Parameters parameters) const {
  return {std::move(parameters), config.dangles == "0" ? Dangles::kNone : Dangles::kBoth};
}

Affine Problem::affine(const Terms& counts) const {
  return {tying.project(counts), tying.base_energy(counts)};
}

Terms Problem::features(size_t example, const Structure& structure) const {
  return count_features(records.training[example].sequence, structure, start);
}

Margin Problem::margin(size_t example, const LossConfig& loss) const {
  return {&records.training[example].structure, loss.false_pair, loss.missed_pair};
}

Vector Problem::sequence_weights(const LossConfig& loss) const {
  // Shorter sequences than this would outweigh all others.
  constexpr int kShortest = 50;
  Vector weights;
  for (const Record& record : records.training) {
    weights.push_back(std::pow(std::max(record.sequence.size(), kShortest), -loss.length_power));
  }
  const double mean =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(weights.size());
  for (double& weight : weights) {
    weight /= mean;
  }
  return weights;
}

void Problem::clamp(Vector& theta) const {
  for (int i = 0; i < tying.size(); ++i) {
    const auto [low, high] = tying.limits(i, config.bound);
    theta[i] = std::clamp(theta[i], low, high);
  }
}

}  // namespace pleat::rna
