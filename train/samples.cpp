#include "train/samples.h"

#include <numeric>
#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "loss/fape.h"

namespace pleat {
namespace {

Dataset read_lists(const DataFolder& folder, std::string_view lists) {
  Dataset chains;
  for (const std::string_view list : split(lists, ',')) {
    std::ranges::move(folder.listed(trim(list)), std::back_inserter(chains));
  }
  return chains;
}

}  // namespace

std::vector<Tensor*> Sample::tensors() {
  std::vector<Tensor*> all = batch.tensors();
  all.insert(all.end(), {&dropout_seed, &backbone_clamp});
  return all;
}

void Sample::pin_for(torch::Device device) {
  if (device.is_cuda()) {
    for (Tensor* tensor : tensors()) {
      *tensor = tensor->contiguous().pin_memory();
    }
  }
}

Sample draw_sample(const Dataset& chains, const RunConfig& config, int64_t number, bool pad,
                   const bio::Components& components) {
  const Seed run(config.seed);
  std::vector<size_t> order(chains.size());
  std::iota(order.begin(), order.end(), 0);
  Random(run.at("epoch").at(number / chains.size())).shuffle(order);
  const Example example = chains[order[number % chains.size()]].load();

  // The samples of a step share these two, as in AlphaFold.
  Random step(run.at("step").at(number / config.train.batch_size));
  const int64_t recycles = step.below(config.train.max_recycles + 1);
  const bool is_clamped = step.uniform() < config.train.clamped_fraction;

  FeatureConfig features = config.data.features;
  if (!config.card.model.templates.enabled) {
    features.templates = 0;
  }
  const Sampling sampling{
      .seed = run.at("sample").at(number),
      .passes = recycles + 1,
      .crop_size = config.data.crop_size,
      .drop_templates = true,
      .pad = pad,
      .components = config.card.model.atom_encoder.enabled ? &components : nullptr,
      .move_conformers = true};
  return {.name = example.name,
          .batch = make_batch(example, features, sampling),
          .recycles = recycles,
          .dropout_seed = seed_tensor(sampling.seed.at("dropout")),
          .backbone_clamp = torch::scalar_tensor(is_clamped ? loss::kFapeClamp : INFINITY)};
}

Splits open_splits(const DataConfig& config) {
  if (config.root.empty()) {
    fail("no data: add data.root=FOLDER, a folder with structures/ and msas/");
  }
  const DataFolder folder(config.root);
  Splits splits;
  if (config.valid.empty() ? folder.has("valid.txt") : config.valid != "none") {
    splits.valid = read_lists(folder, config.valid.empty() ? "valid.txt" : config.valid);
  }
  std::set<Path> held_out;
  const auto hold_out = [&](const Dataset& chains) {
    std::ranges::transform(chains, std::inserter(held_out, held_out.end()), &ChainFiles::structure);
  };
  const auto is_held_out = [&](const ChainFiles& chain) {
    return held_out.contains(chain.structure);
  };
  hold_out(splits.valid);

  if (!config.train.empty() || folder.has("train.txt")) {
    splits.train = read_lists(folder, config.train.empty() ? "train.txt" : config.train);
    if (const auto shared = std::ranges::count_if(splits.train, is_held_out); shared > 0) {
      note(
          "{} training chains come from the files of validation chains, whose scores may show fit "
          "alone",
          shared);
    }
    return splits;
  }
  if (folder.has("valid.txt")) {  // Even if this run does not validate on it: `eval` will.
    hold_out(folder.listed("valid.txt"));
  }
  splits.train = folder.all();
  std::erase_if(splits.train, is_held_out);
  if (splits.train.empty()) {
    fail("{}: every chain is for validation, so none is left to train on", config.root);
  }
  return splits;
}

}  // namespace pleat
