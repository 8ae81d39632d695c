#include "train/stages.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace pleat {
namespace {

/// Besides those of the loss.
constexpr std::array kStageKeys{"data.crop_size",          "data.msa_rows",
                                "data.extra_rows",         "data.templates",
                                "data.corrupted_fraction", "data.spatial_fraction",
                                "train.max_recycles",      "train.clamped_fraction"};

void apply_stage(const std::string& name, const StageConfig& stage, RunConfig& config) {
  const std::string place = "train.stages." + name;
  for (const auto& [section, changes] :
       {std::pair{"data", &stage.data}, {"loss", &stage.loss}, {"train", &stage.train}}) {
    for (const auto& [field, value] : *changes) {
      const std::string key = fmt::format("{}.{}", section, field);
      if (changes != &stage.loss && !std::ranges::contains(kStageKeys, key)) {
        fail("{}: a stage cannot change {}, only loss.* and {}", place, key,
             fmt::join(kStageKeys, ", "));
      }
      Settings(config).set(key, value, place);
    }
  }
}

}  // namespace

Stages::Stages(const RunConfig& config) {
  std::map<int64_t, std::string> names;
  for (const auto& [name, stage] : config.train.stages) {
    if (const auto [other, is_new] = names.try_emplace(stage.first_step, name); !is_new) {
      fail("train.stages.{} and train.stages.{} have the same first_step", other->second, name);
    }
  }
  RunConfig current = configs_[1] = config;
  for (const auto& [step, name] : names) {
    apply_stage(name, config.train.stages.at(name), current);
    configs_[step] = current;
  }
}

}  // namespace pleat
