#include "loss/total.h"
#include "tests/torch_support/tensors.h"
#include "tools/bench/synthetic.h"

namespace pleat::testing {
namespace {

constexpr int64_t kLength = 14;

class Model : public ::testing::Test {
 protected:
  Batch batch(bool pad = false) const {
    return make_batch(example, {.msa_rows = 6, .extra_rows = 5, .templates = 3},
                      {.passes = 2, .crop_size = 19, .pad = pad});
  }

  Loss backpropagate(const Batch& input, const Context& context) {
    Loss loss =
        total_loss(model(input, 1, context), input, torch::scalar_tensor(10), {}, context.kernels);
    loss.total.backward();
    return loss;
  }

  void expect_same_gradients(const NamedTensors& expected, double tolerance) {
    for (const auto& [name, gradient] : take_gradients(*model)) {
      const double scale = std::max(1e-2, expected.at(name).abs().max().item<double>());
      EXPECT_TRUE(near(gradient, expected.at(name), tolerance * scale)) << name;
    }
  }

  AlphaFold model = random_model(tiny_config());
  Example example = bench::synthetic_example(kLength, 9, 2, Seed(2));
};

TEST_F(Model, PaddingChangesNothing) {
  for (const auto& [depth, templates] : {std::pair{9, 2}, {1, 0}}) {
    example = bench::synthetic_example(kLength, depth, templates, Seed(2));
    const Tensor positions = model(batch(), 1, Context()).fold.atom14.positions;
    EXPECT_TRUE(near(model(batch(true), 1, Context()).fold.atom14.positions.slice(0, 0, kLength),
                     positions, 1e-3));

    const Loss plain = backpropagate(batch(), {});
    const NamedTensors gradients = take_gradients(*model);
    const Loss padded = backpropagate(batch(true), {});
    for (size_t term = 0; term < plain.terms.size(); ++term) {
      EXPECT_LT(relative_error(padded.terms[term].value, plain.terms[term].value), 1e-4)
          << plain.terms[term].name;
    }
    expect_same_gradients(gradients, 1e-3);
  }
}

TEST_F(Model, RecomputationWithDropoutGivesTheSameGradients) {
  Context context{.dropout_seed = seed_tensor(Seed(9))};
  const Tensor without_dropout = backpropagate(batch(), {}).total;
  take_gradients(*model);
  const Tensor kept = backpropagate(batch(), context).total;
  const NamedTensors gradients = take_gradients(*model);
  EXPECT_GT(relative_error(kept, without_dropout), 1e-3);

  int64_t budget = 0;
  context.activation_budget = &budget;
  EXPECT_TRUE(backpropagate(batch(), context).total.equal(kept));
  expect_same_gradients(gradients, 1e-6);
}

TEST_F(Model, TheTemplateStackAndAllElseReceiveGradients) {
  int64_t budget = 0;
  backpropagate(batch(), {.activation_budget = &budget});
  int template_parameters = 0;
  for (const auto& [name, gradient] : take_gradients(*model)) {
    template_parameters += name.starts_with("template_pairs.stack.") ? 1 : 0;
    const bool shifts_a_softmax = name.ends_with("row_attention.pair_norm.bias") ||
                                  name.ends_with("attention.pair_bias.bias");
    EXPECT_TRUE(shifts_a_softmax || gradient.abs().sum().item<double>() > 0) << name;
  }
  EXPECT_EQ(template_parameters, 2 * (2 * 10 + 2 * 16 + 6));
}

TEST_F(Model, BFloat16StaysCloseAndLeavesGeometryInFloat32) {
  const Outputs exact = model(batch(), 0, Context());
  const Outputs rounded = model(batch(), 0, Context{.dtype = torch::kBFloat16});
  EXPECT_EQ(rounded.fold.atom14.positions.scalar_type(), torch::kFloat32);
  const double error = relative_error(rounded.representations.pair, exact.representations.pair);
  EXPECT_GT(error, 1e-4);
  EXPECT_LT(error, 3e-2);
}

TEST(PointAttention, IsInvariantUnderRigidMotion) {
  torch::manual_seed(0);
  InvariantPointAttention attention(PointAttentionConfig{.heads = 3}, 16, 8);
  bench::randomize(*attention, Seed());
  const Tensor single = torch::randn({9, 16});
  const Tensor pair = torch::randn({9, 9, 8});
  const Tensor bias = attention->bias(pair, torch::ones({9}), {});
  const Rigid frames{quaternion_rotation(torch::randn({9, 3})), torch::randn({9, 3})};
  const Tensor output = attention->forward(single, pair, bias, frames, {});
  EXPECT_TRUE(
      near(attention->forward(single, pair, bias, some_motion() * frames, {}), output, 1e-5));
  EXPECT_FALSE(
      near(attention->forward(single, pair, bias, {frames.rotation, 2 * frames.translation}, {}),
           output, 1e-2));
}

TEST(TriangleDropout, IsSharedAcrossRowsOrForTheEndingNodeAcrossColumns) {
  torch::manual_seed(0);
  const Tensor pair = torch::randn({7, 7, 16});
  const auto expect_shared_along = [&](int64_t dim, auto layer) {
    bench::randomize(*layer, Seed());
    const Tensor dropped =
        layer->forward(pair, torch::ones({7, 7}), {.dropout_seed = seed_tensor(Seed())}) == pair;
    EXPECT_TRUE(dropped.all(dim).equal(dropped.any(dim)));
    EXPECT_FALSE(dropped.all(1 - dim).equal(dropped.any(1 - dim)));
  };
  const TemplatePairStackConfig config;
  expect_shared_along(0, TriangleAttention(config.triangle_attention, 16, Node::kStarting));
  expect_shared_along(1, TriangleAttention(config.triangle_attention, 16, Node::kEnding));
  expect_shared_along(
      0, TriangleMultiplication(config.triangle_multiplication, 16, ops::Edges::kOutgoing));
  expect_shared_along(
      0, TriangleMultiplication(config.triangle_multiplication, 16, ops::Edges::kIncoming));
}

TEST(Initialization, HasThePapersVariancesAndStartsAtTheOrigin) {
  for (const auto& [init, variance] :
       {std::pair{Init::kLeCun, 1. / 400}, {Init::kRelu, 2. / 400}, {Init::kGlorot, 2. / 700}}) {
    Linear layer(400, 300, init);
    initialize(*layer, Seed());
    EXPECT_NEAR(layer->affine.weight.var().item<double>() / variance, 1, 0.02);
  }
  AlphaFold model(tiny_config());
  initialize(*model, Seed());
  const Batch batch = make_batch(bench::synthetic_example(8, 3, 1, Seed()), {}, {});
  EXPECT_EQ(model(batch, 0, Context()).fold.backbones.translation.abs().max().item<double>(), 0);
}

}  // namespace
}  // namespace pleat::testing
