#include "train/optimizer.h"

#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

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
  Linear layer = random_layer();
  Optimizer optimizer(*layer, {});
  layer->forward(torch::full({1, 5}, NAN), {}).sum().backward();
  EXPECT_TRUE(optimizer.step(1, 1).isnan().item<bool>());
  EXPECT_TRUE(layer->affine.weight.equal(random_layer()->affine.weight));
  for (const auto& [name, tensor] : optimizer.state()) {
    EXPECT_TRUE(tensor.isfinite().all().item<bool>()) << name;
  }
  EXPECT_EQ(layer->affine.weight.grad().abs().sum().item<double>(), 0);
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
