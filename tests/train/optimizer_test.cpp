#include "train/optimizer.h"

#include <torch/nn/utils/clip_grad.h>
#include <torch/optim/adam.h>
#include <torch/optim/adamw.h>

#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"
#include "train/selection.h"

namespace pleat::testing {
namespace {

Linear random_layer() {
  Linear layer(5, 3);
  bench::randomize(*layer, Seed());
  return layer;
}

TEST(Optimizer, EqualsLibTorchsClippingAndAdamOnTheMeanGradient) {
  torch::manual_seed(0);
  Linear ours = random_layer();
  Linear theirs = random_layer();
  Linear averaged = random_layer();
  const OptimizerConfig config{
      .learning_rate = 0.01, .warmup_steps = 0, .clip_norm = 2, .average_decay = 0.2};
  Optimizer optimizer(*ours, config);
  optimizer.share_average(*averaged);
  torch::optim::Adam adam(theirs->parameters(), torch::optim::AdamOptions(0.01).eps(1e-6));
  Tensor average = theirs->affine.weight.detach().clone();

  for (int64_t step = 1; step <= 6; ++step) {
    adam.zero_grad();
    for (int sample = 0; sample < 2; ++sample) {
      const Tensor input = torch::randn({4, 5}) * (step % 2 == 0 ? 3 : 0.1);  // Clipped, or not.
      ours->forward(input, {}).square().mean().backward();
      (theirs->forward(input, {}).square().mean() / 2).backward();
    }
    const double norm = torch::nn::utils::clip_grad_norm_(theirs->parameters(), 2);
    adam.step();
    average.lerp_(theirs->affine.weight.detach(), step == 1 ? 0.9 : step == 2 ? 9. / 11 : 0.8);
    EXPECT_NEAR(optimizer.step(step, 2).item<double>(), norm, 1e-5 * norm);
    EXPECT_TRUE(near(ours->affine.weight, theirs->affine.weight, 1e-6));
    EXPECT_TRUE(near(averaged->affine.weight, average, 1e-6));
  }
}

TEST(Optimizer, AGradientThatIsNotFiniteChangesNothing) {
  for (const char* method : {"adam", "soap"}) {
    Linear layer = random_layer();
    Optimizer optimizer(*layer, {.optimizer = method, .weight_decay = 1});
    layer->forward(torch::full({1, 5}, NAN), {}).sum().backward();
    EXPECT_TRUE(optimizer.step(20, 1).isnan().item<bool>());
    EXPECT_TRUE(layer->affine.weight.equal(random_layer()->affine.weight));
    for (const auto& [name, tensor] : optimizer.state()) {
      EXPECT_TRUE(tensor.isfinite().all().item<bool>()) << name;
    }
    EXPECT_EQ(layer->affine.weight.grad().abs().sum().item<double>(), 0);
  }
}

TEST(Optimizer, GroupsAndWeightDecayEqualLibTorchsAdamW) {
  torch::manual_seed(0);
  Linear ours = random_layer();
  Linear theirs = random_layer();
  Optimizer optimizer(*ours, {.learning_rate = 0.01,
                              .warmup_steps = 0,
                              .weight_decay = 0.5,
                              .clip_norm = 1e9,
                              .groups = {{"slow", {"weight", 0.2}}}});
  using torch::optim::AdamWOptions;
  torch::optim::AdamW matrix({theirs->affine.weight},
                             AdamWOptions(0.002).eps(1e-6).weight_decay(0.5));
  torch::optim::AdamW bias({theirs->affine.bias}, AdamWOptions(0.01).eps(1e-6).weight_decay(0));
  for (int64_t step = 1; step <= 5; ++step) {
    const Tensor input = torch::randn({4, 5});
    theirs->zero_grad();
    ours->forward(input, {}).square().mean().backward();
    theirs->forward(input, {}).square().mean().backward();
    optimizer.step(step, 1);
    matrix.step();
    bias.step();
  }
  EXPECT_TRUE(near(ours->affine.weight, theirs->affine.weight, 1e-6));
  EXPECT_TRUE(near(ours->affine.bias, theirs->affine.bias, 1e-6));
}

TEST(Optimizer, AnAdapterLearnsAsASeparateLowRankBranchWould) {
  torch::manual_seed(0);
  Linear layer = random_layer();
  const ops::Affine base = random_layer()->affine;
  Optimizer optimizer(*layer, {.learning_rate = 0.01,
                               .warmup_steps = 0,
                               .clip_norm = 0.5,
                               .freeze = "*",
                               .lora = {.parameters = "*", .rank = 2, .alpha = 6}});
  EXPECT_EQ(optimizer.count_learned(), 2 * (5 + 3));
  const Tensor up = optimizer.state().at("trainer/lora/weight/up").clone().requires_grad_();
  const Tensor down = optimizer.state().at("trainer/lora/weight/down").clone().requires_grad_();
  const auto branched = [&](const Tensor& x) {
    return torch::linear(x, base.weight, base.bias) + 3 * torch::linear(torch::linear(x, down), up);
  };
  torch::optim::Adam adam({up, down}, torch::optim::AdamOptions(0.01).eps(1e-6));
  for (int64_t step = 1; step <= 10; ++step) {
    const Tensor input = torch::randn({4, 5});
    adam.zero_grad();
    layer->forward(input, {}).square().mean().backward();
    branched(input).square().mean().backward();
    torch::nn::utils::clip_grad_norm_({up, down}, 0.5);
    optimizer.step(step, 1);
    adam.step();
  }
  const Tensor input = torch::randn({4, 5});
  EXPECT_TRUE(near(layer->forward(input, {}), branched(input), 1e-5));
  EXPECT_FALSE(near(layer->affine.weight, base.weight, 1e-2));
}

/// The eigenvectors of the gradients' covariance are known when the gradients are drawn from it.
TEST(Optimizer, SoapFindsTheBasisInWhichGradientsAreUncorrelated) {
  torch::manual_seed(0);
  const Tensor outputs = std::get<0>(torch::linalg_qr(torch::randn({3, 3})));
  const Tensor inputs = std::get<0>(torch::linalg_qr(torch::randn({5, 5})));
  const Tensor spread = torch::logspace(0, -2, 3).outer(torch::logspace(0, -2, 5));
  Linear layer = random_layer();
  Optimizer optimizer(*layer, {.optimizer = "soap",
                               .warmup_steps = 0,
                               .beta1 = 0,
                               .beta2 = 0.99,
                               .epsilon = 1e-12,
                               .clip_norm = 1e9});
  const Tensor weight = layer->affine.weight.detach();
  Tensor squares = torch::zeros({3, 5});
  for (int64_t step = 1; step <= 1200; ++step) {
    const Tensor before = weight.clone();
    layer->affine.weight.grad().copy_(outputs.mm(spread * torch::randn({3, 5})).mm(inputs.t()));
    optimizer.step(step, 1);
    squares += (step > 1000 ? 1. / 200 : 0) * outputs.t().mm(weight - before).mm(inputs).square();
  }
  const NamedTensors state = optimizer.state();
  EXPECT_TRUE(
      near(state.at("trainer/eigenvectors_0/weight").t().mm(outputs).abs(), torch::eye(3), 0.05));
  EXPECT_TRUE(
      near(state.at("trainer/eigenvectors_1/weight").t().mm(inputs).abs(), torch::eye(5), 0.1));
  // Gradients that differ 10,000-fold all move their direction by about the learning rate.
  EXPECT_TRUE(near(squares.sqrt(), torch::full({3, 5}, 1e-3), 4e-4));
}

TEST(Optimizer, PatternsChooseModulesAndWildcardsAndTheLastWins) {
  const AlphaFold model(tiny_config());
  const auto chosen = [&](const char* patterns) {
    return select_parameters(*model, patterns, "key");
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(chosen(" Heads.PAE ,"), ElementsAre("heads.pae.bias", "heads.pae.weight"));
  EXPECT_THAT(chosen("heads.pae, !*.bias"), ElementsAre("heads.pae.weight"));
  EXPECT_THAT(chosen("*, !*, single_p*.bias"), ElementsAre("single_projection.bias"));
  EXPECT_THAT([&] { chosen("heads.pa"); },
              FailsWith("key", "'heads.pa'", "heads.pae, heads.plddt"));
}

TEST(Optimizer, TheDefaultScheduleIsAlphaFolds) {
  const OptimizerConfig official;
  EXPECT_DOUBLE_EQ(official.rate_at(250), 2.5e-4);
  EXPECT_DOUBLE_EQ(official.rate_at(50'000), 1e-3);
  EXPECT_DOUBLE_EQ(official.rate_at(50'001), 9.5e-4);
  const OptimizerConfig ramp{
      .warmup_steps = 0, .final_rate_factor = 0, .decay_start = 10, .decay_steps = 10};
  EXPECT_DOUBLE_EQ(ramp.rate_at(1), 1e-3);
  EXPECT_DOUBLE_EQ(ramp.rate_at(15), 5e-4);
}

}  // namespace
}  // namespace pleat::testing
