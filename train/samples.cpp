#include "train/samples.h"

#include "data/all_atom.h"
#include "loss/fape.h"

namespace pleat {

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

Sample draw_sample(const TrainingData& chains, const RunConfig& config, int64_t number, bool pad,
                   const bio::Components& components) {
  const Seed run(config.seed);
  const Example example = chains.draw(run, number);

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
      .move_conformers = true,
      .multimer = config.card.model.multimer,
      .spatial_fraction = config.data.spatial_fraction};
  return {.name = example.name,
          .batch = config.card.model.diffuses()
                       ? make_batch(tokenize(example, components), features, sampling)
                       : make_batch(example, features, sampling),
          .recycles = recycles,
          .dropout_seed = seed_tensor(sampling.seed.at("dropout")),
          .backbone_clamp = torch::scalar_tensor(is_clamped ? loss::kFapeClamp : INFINITY),
          .noise = sampling.seed.at("noise")};
}

}  // namespace pleat
