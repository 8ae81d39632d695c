#include "geometry/residue_tables.h"
#include "tests/torch_support/tensors.h"
#include "tests/train/blind_device.h"
#include "tools/bench/synthetic.h"
#include "train/backpropagator.h"
#include "train/gradient_sum.h"

namespace pleat::testing {
namespace {

/// Padded to one shape, whatever its length.
Sample padded_sample(int64_t length, int64_t recycles) {
  const Seed seed(length);
  return {.batch = make_batch(bench::synthetic_example(length, length, 1, seed),
                              {.msa_rows = 4, .extra_rows = 6, .templates = 2},
                              {.seed = seed, .passes = recycles + 1, .crop_size = 12, .pad = true}),
          .recycles = recycles,
          .dropout_seed = seed_tensor(seed),
          .backbone_clamp = torch::scalar_tensor(length)};
}

TEST(BlindDevice, CatchesReadsAndCopiesFromTheHost) {
  const BlindDevice device;
  const Tensor values = torch::ones({3}, torch::kMeta);
  EXPECT_ANY_THROW(values.sum().item<float>());
  EXPECT_ANY_THROW(values.nonzero());
  EXPECT_THAT(BlindDevice::operations_on_the_host(), ::testing::IsEmpty());
  values.copy_(torch::ones({3}));
  EXPECT_THAT(BlindDevice::operations_on_the_host(), ::testing::Contains("aten::copy_"));
}

TEST(Step, NeverWaitsForTheDeviceOrCopiesFromTheHost) {
  ModelConfig config = tiny_config();
  config.atom_encoder.enabled = true;
  AlphaFold model(config);
  for (const Tensor& parameter : model->parameters()) {  // Module::to refuses this device.
    parameter.unsafeGetTensorImpl()->shallow_copy_from(
        parameter.detach().to(torch::kMeta).getIntrusivePtr());
  }
  residue_tables(torch::kMeta);  // The first step copies these, before any graph is recorded.
  Sample sample = padded_sample(10, 1);
  sample.batch.atoms = standard_atom_features(sample.batch.residues);
  for (Tensor* tensor : sample.tensors()) {
    *tensor = tensor->to(torch::kMeta);
  }

  const BlindDevice device;
  Optimizer optimizer(*model, {});
  const Execution execution{torch::kMeta,
                            {.kernels = Kernels::kReference, .dtype = torch::kBFloat16}};
  for (const double activation_gib : {0, 1}) {
    EXPECT_EQ(Backpropagator(model, {}, execution, activation_gib)(sample).size(0), 11);
    optimizer.step(1, 1);
  }
  EXPECT_THAT(BlindDevice::operations_on_the_host(), ::testing::IsEmpty());
}

/// Notes each tensor as it is when its sum starts.
struct WatchedSums : TensorSums {
  void start(const Tensor& tensor) override { started.emplace_back(tensor, tensor.clone()); }
  void finish() override {}
  std::vector<std::pair<Tensor, Tensor>> started;
};

TEST(Step, GradientsAreSummedDuringTheBackwardPassAndOnlyOnceTheyAreFinal) {
  for (const double activation_gib : {0, 1}) {
    ModelConfig config = tiny_config();
    config.evoformer.blocks = 3;
    const AlphaFold model = random_model(config);
    const Optimizer optimizer(*model.ptr(), {});
    WatchedSums sums;
    GradientSum sum(model, optimizer.parameters(), sums);
    Backpropagator backpropagate(model, {}, {}, activation_gib);
    backpropagate(padded_sample(9, 0));
    EXPECT_THAT(sums.started, ::testing::IsEmpty());
    sum.overlap_next_pass();
    backpropagate(padded_sample(10, 1));
    EXPECT_EQ(sums.started.size(), 3);
    sum.finish();

    Tensors seen;
    for (const auto& [tensor, at_start] : sums.started) {
      seen.insert(seen.begin(), at_start);
    }
    EXPECT_TRUE(torch::cat(seen).equal(optimizer.parameters().gradients));
  }
}

/// Replays by calling the function again, which reads the same tensors, as a CUDA graph would.
struct CallingRecorder : GraphRecorder {
  explicit CallingRecorder(int& count) : recordings(count) {}
  void warm_up(const Work& work) override { work(); }
  Work record(const Work& work) override {
    ++recordings;
    return work;
  }
  int& recordings;
};

TEST(Step, AReplayedStepEqualsAPlainOneOnEachNewSample) {
  AlphaFold plain_model = random_model(tiny_config());
  AlphaFold replayed_model = random_model(tiny_config());
  int recordings = 0;
  Backpropagator plain(plain_model, {}, {}, 1);
  Backpropagator replayed(replayed_model, {}, {}, 1, std::make_unique<CallingRecorder>(recordings));
  for (int64_t length = 8; length < 15; ++length) {
    const Sample sample = padded_sample(length, length % 2);
    EXPECT_TRUE(plain(sample).equal(replayed(sample))) << length;
  }
  EXPECT_EQ(recordings, 2);
  const NamedTensors expected = take_gradients(*plain_model);
  for (const auto& [name, gradient] : take_gradients(*replayed_model)) {
    EXPECT_TRUE(gradient.equal(expected.at(name))) << name;
  }
}

}  // namespace
}  // namespace pleat::testing
