#include "loss/fape.h"
#include "predict/predictor.h"
#include "tools/bench/flops.h"
#include "tools/bench/synthetic.h"
#include "tools/bench/workloads.h"
#include "train/backpropagator.h"

namespace pleat::bench {
namespace {

/// A model with random weights, and a chain that fills all its rows and template slots.
struct Setup {
  Setup(ModelConfig config, int64_t own_residues, const FeatureConfig& feature_config,
        const Options& options)
      : features(feature_config) {
    config.heads.pae = config.multimer;
    config.evoformer.blocks = options.blocks.value_or(config.evoformer.blocks);
    model = AlphaFold(config);
    randomize(*model, Seed());
    model->to(options.execution.device);

    const int64_t residues = options.residues.value_or(own_residues);
    example = synthetic_example(residues, features.msa_rows + features.extra_rows,
                                features.templates, Seed());
    forward_flop =
        flops::model(config, {static_cast<double>(residues), static_cast<double>(features.msa_rows),
                              static_cast<double>(features.extra_rows),
                              static_cast<double>(features.templates)});
  }

  FeatureConfig features;
  AlphaFold model{nullptr};
  Example example;
  double forward_flop;
};

/// One step for each number of recycles up to `max_recycles`.
Workload steps(const Setup& setup, int64_t max_recycles, const Options& options) {
  std::vector<Sample> samples;
  for (int64_t recycles = 0; recycles <= max_recycles; ++recycles) {
    samples.push_back({.batch = make_batch(setup.example, setup.features, {.passes = recycles + 1}),
                       .recycles = recycles,
                       .dropout_seed = seed_tensor(Seed(recycles)),
                       .backbone_clamp = torch::scalar_tensor(loss::kFapeClamp)});
    samples.back().pin_for(options.execution.device);
  }
  const auto optimizer = std::make_shared<Optimizer>(*setup.model.ptr(), OptimizerConfig{});
  const bool uses_graphs = options.cuda_graphs && options.execution.device.is_cuda();
  const auto backpropagate = std::make_shared<Backpropagator>(
      setup.model, LossConfig{}, options.execution, options.activation_gib,
      uses_graphs ? make_graph_recorder() : nullptr);
  if (uses_graphs) {  // The first call records nothing, which would leave that to a timed run.
    (*backpropagate)(samples.front());
  }
  const auto run = [=, step = int64_t{0}]() mutable {
    for (const Sample& sample : samples) {
      (*backpropagate)(sample);
      optimizer->step(++step, 1);
    }
  };
  const double passes = flops::kWithBackward + static_cast<double>(max_recycles) / 2;
  return {run, count_parameters(*setup.model), passes * setup.forward_flop, max_recycles + 1};
}

}  // namespace

ModelConfig model_config(const Options& options, Widths widths) {
  if (options.width) {
    widths = {*options.width, 2 * *options.width, 3 * *options.width};
  }
  ModelConfig config{.pair_channels = widths.pair, .single_channels = widths.single};
  config.structure_module.channels = widths.single;
  config.evoformer.msa_channels = widths.msa;
  for (auto* attention : {&config.evoformer.row_attention, &config.evoformer.column_attention}) {
    attention->head_channels = widths.msa / attention->heads;
  }
  for (EvoformerConfig* stack : {&config.extra_msa, &config.evoformer}) {
    stack->triangle_attention.head_channels = widths.pair / stack->triangle_attention.heads;
    stack->triangle_multiplication.channels = widths.pair;
  }
  return config;
}

Workload step_small(const Options& options) {
  ModelConfig config = model_config(options, {.pair = 64, .msa = 64, .single = 128});
  config.templates.enabled = false;
  config.extra_msa.blocks = 1;
  config.evoformer.blocks = 4;
  return steps({config, 64, {.msa_rows = 32, .extra_rows = 64, .templates = 0}, options}, 0,
               options);
}

Workload step_wide(const Options& options) {
  ModelConfig config = model_config(options);
  config.extra_msa.blocks = 1;
  config.evoformer.blocks = 4;
  return steps({config, 128, {.msa_rows = 128, .extra_rows = 512}, options}, 0, options);
}

Workload step_full(const Options& options) {
  return steps({model_config(options), 256, FeatureConfig{}, options}, 3, options);
}

Workload predict(const Options& options) {
  const Setup setup(model_config(options), 256, {.msa_rows = 512, .extra_rows = 1024}, options);
  const Batch batch = make_batch(setup.example, setup.features, {}).to(options.execution.device);
  const auto run = [batch, model = setup.model.ptr(), context = options.execution.context] {
    const torch::NoGradGuard no_gradients;
    model->forward(batch, 0, context);
  };
  return {run, count_parameters(*setup.model), setup.forward_flop};
}

Workload predict_complex(const Options& options) {
  ModelConfig config = model_config(options);
  config.multimer = true;
  config.structure_module.length_unit = 20;
  Setup setup(config, 256, {.msa_rows = 508, .extra_rows = 2048}, options);
  const int64_t length = setup.example.alignment.length();
  setup.example.structure.reset();
  setup.example.chains = {{"A", length / 2, 0}, {"B", length - length / 2, 1}};
  // DeepMind's multimer samples the MSA as it runs, so this times all of a prediction.
  Predictor predictor(setup.model, {.recycles = 0, .features = setup.features}, options.execution,
                      Seed());
  const auto run = [predictor, example = setup.example]() mutable { predictor(example); };
  return {run, count_parameters(*setup.model), setup.forward_flop};
}

}  // namespace pleat::bench
