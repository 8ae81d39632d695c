#include "tests/model/atom_inputs.h"
#include "tests/support/support.h"

namespace pleat {
namespace {

using testing::AtomInputs;
using testing::largest_error;

constexpr Trunk<int64_t> kTrunk{7, 5};
constexpr int64_t kHeads = 2;

/// Narrow, with the official windows.
AtomEncoderConfig small_config(const std::string& ends = "shifted") {
  return {.token_channels = 10,
          .transformer = {.channels = 8,
                          .pair_channels = 4,
                          .blocks = 2,
                          .heads = kHeads,
                          .window = {.ends = ends}}};
}

AtomEncoder random_encoder(const std::string& ends = "shifted") {
  torch::manual_seed(1);
  AtomEncoder encoder(small_config(ends), kTrunk);
  for (const Tensor& parameter : encoder->parameters()) {
    parameter.detach().normal_(0, parameter.dim() == 1 ? 1 : 1 / std::sqrt(parameter.size(1)));
  }
  return encoder;
}

/// The padding after `count` atoms holds random values too. The last token has no atoms.
AtomInputs random_inputs(int64_t count, int64_t padding = 0) {
  const int64_t total = count + padding;
  const Tensor real = torch::arange(total) < count;
  const Tensor token = torch::arange(total).floor_divide(5) * real;
  const int64_t tokens = ((count - 1) / 5) + 2;
  return {{.position = 2 * torch::randn({total, 3}),
           .element = torch::randint(kElements, {total}, torch::kInt64),
           .charge = torch::randn({total}).round(),
           .name = torch::randint(kAtomNameCharacters, {total, 4}, torch::kInt64),
           .mask = real.to(torch::kFloat32),
           .space = token.floor_divide(2),
           .token = token},
          tokens,
          {torch::randn({tokens, kTrunk.single}), torch::randn({tokens, tokens, kTrunk.pair})},
          torch::randn({total, 3})};
}

/// The paper's algorithms over all pairs of the first `count` atoms, in float64.
class DenseEncoder {
 public:
  DenseEncoder(const AtomEncoder& encoder, const AtomInputs& inputs, int64_t count,
               const std::string& ends)
      : parameters_(encoder->named_parameters()), inputs_(inputs), count_(count) {
    visible_ = torch::zeros({count, count}, torch::kBool);
    for (int64_t query = 0; query < count; ++query) {
      int64_t first = (query / 32 * 32) - 48;
      if (ends == "shifted") {
        first = std::max<int64_t>(0, std::min(first, count - 128));
      }
      visible_[query].slice(0, std::max<int64_t>(first, 0), first + 128) = true;
    }
  }

  /// [token, channel]
  Tensor tokens() const {
    const Tensor single = embed_single();
    const Tensor biases = project("transformer.pair_bias", embed_pair(single));
    Tensor state = single + linear("noisy_positions", real(inputs_.noisy_positions));
    for (int block = 0; const Tensor& bias : biases.split(kHeads, -1)) {
      const std::string name = fmt::format("transformer.blocks.{}.", block++);
      state = state + attention(name + "attention.", state, single, bias);
      state = state + transition(name + "transition.", state, single);
    }
    const Tensor members = one_hot(real(inputs_.atoms.token), inputs_.tokens, torch::kFloat64).t();
    return members.mm(linear("output", state).relu()) / members.sum(1, true).clamp_min(1);
  }

 private:
  Tensor real(const Tensor& values) const {
    const Tensor kept = values.slice(0, 0, count_);
    return kept.is_floating_point() ? kept.to(torch::kFloat64) : kept;
  }

  Tensor parameter(const std::string& name) const {
    return parameters_.contains(name) ? parameters_[name].to(torch::kFloat64) : Tensor();
  }

  Tensor linear(const std::string& name, const Tensor& x) const {
    return torch::linear(x, parameter(name + ".weight"), parameter(name + ".bias"));
  }

  static Tensor norm(const Tensor& x) {
    return torch::layer_norm(x.to(torch::kFloat64), x.size(-1));
  }

  Tensor project(const std::string& name, const Tensor& x) const {
    return linear(name + ".projection", norm(x) * parameter(name + ".scale"));
  }

  Tensor embed_single() const {
    const AtomFeatures& atoms = inputs_.atoms;
    const Tensor features =
        torch::column_stack({real(atoms.position), real(atoms.charge).asinh(), real(atoms.mask),
                             torch::one_hot(real(atoms.element), kElements),
                             torch::one_hot(real(atoms.name), kAtomNameCharacters).flatten(1)});
    return linear("reference", features) +
           project("trunk_single", inputs_.trunk.single).index({real(atoms.token)});
  }

  Tensor embed_pair(const Tensor& single) const {
    const Tensor position = real(inputs_.atoms.position);
    const Tensor space = real(inputs_.atoms.space);
    const Tensor token = real(inputs_.atoms.token);
    const Tensor offset = position.unsqueeze(1) - position;
    const Tensor valid = (space.unsqueeze(1) == space).unsqueeze(-1);
    const Tensor features =
        torch::cat({offset, 1 / (1 + offset.square().sum(-1, true)), valid}, -1);
    const Tensor pair =
        linear("pair.geometry", features) * valid +
        project("pair.trunk", inputs_.trunk.pair).index({token.unsqueeze(1), token}) +
        linear("pair.rows", single.relu()).unsqueeze(1) + linear("pair.columns", single.relu());
    const Tensor hidden = linear("pair.hidden.1", linear("pair.hidden.0", pair.relu()).relu());
    return pair + linear("pair.output", hidden.relu());
  }

  Tensor adaptive_norm(const std::string& name, const Tensor& x, const Tensor& single) const {
    const Tensor steering = norm(single) * parameter(name + ".conditioning_scale");
    return linear(name + ".gate", steering).sigmoid() * norm(x) +
           linear(name + ".offset", steering);
  }

  Tensor attention(const std::string& name, const Tensor& x, const Tensor& single,
                   const Tensor& bias) const {
    const Tensor queries = adaptive_norm(name + "query_norm", x, single);
    const Tensor keys = adaptive_norm(name + "key_norm", x, single);
    const auto heads = [&](const char* layer, const Tensor& source) {
      return linear(name + layer, source).view({count_, kHeads, -1}).transpose(0, 1);
    };
    const Tensor logits = bias.permute({2, 0, 1}).masked_fill(~visible_, -1e30);
    const Tensor attended = torch::scaled_dot_product_attention(
        heads("query", queries), heads("key", keys), heads("value", keys), logits);
    const Tensor gated = (heads("gate", queries).sigmoid() * attended).transpose(0, 1).flatten(1);
    return linear(name + "branch_gate", single).sigmoid() * linear(name + "output", gated);
  }

  Tensor transition(const std::string& name, const Tensor& x, const Tensor& single) const {
    const Tensor normed = adaptive_norm(name + "norm", x, single);
    const Tensor hidden =
        torch::silu(linear(name + "gate", normed)) * linear(name + "expand", normed);
    return linear(name + "branch_gate", single).sigmoid() * linear(name + "contract", hidden);
  }

  torch::OrderedDict<std::string, Tensor> parameters_;
  AtomInputs inputs_;
  int64_t count_;
  Tensor visible_;  ///< [query, key]
};

/// `tokens`, then the gradients of all parameters, as one vector.
Tensor with_gradients(const Tensor& tokens, AtomEncoder& encoder) {
  encoder->zero_grad();
  tokens.square().sum().backward();
  std::vector<Tensor> parts{tokens.flatten()};
  for (const Tensor& parameter : encoder->parameters()) {
    parts.push_back(parameter.grad().flatten());
  }
  return torch::cat(parts);
}

class AtomWindowing : public ::testing::TestWithParam<std::tuple<int, int, std::string>> {};

TEST_P(AtomWindowing, EqualsDenseMaskedAttention) {
  const auto [count, padding, ends] = GetParam();
  AtomEncoder encoder = random_encoder(ends);
  const AtomInputs inputs = random_inputs(count, padding);
  const Tensor windowed = inputs.encode(encoder, {}).tokens;
  const Tensor dense = DenseEncoder(encoder, inputs, count, ends).tokens();
  EXPECT_LT(largest_error(windowed, dense), 1e-5);
  EXPECT_LT(largest_error(with_gradients(windowed, encoder), with_gradients(dense, encoder)), 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Sizes, AtomWindowing,
                         ::testing::Combine(::testing::Values(1, 31, 33, 127, 500),
                                            ::testing::Values(0, 200),
                                            ::testing::Values("shifted", "padded")));

TEST(AtomEncoder, RecomputationChangesNoResult) {
  AtomEncoder encoder = random_encoder();
  const AtomInputs inputs = random_inputs(150);
  int64_t budget = 0;
  const Tensor kept = with_gradients(inputs.encode(encoder, {}).tokens, encoder);
  const Tensor recomputed = inputs.encode(encoder, {.activation_budget = &budget}).tokens;
  EXPECT_LT(largest_error(with_gradients(recomputed, encoder), kept), 1e-5);
}

TEST(AtomEncoder, FollowsFloat32InBfloat16) {
  AtomEncoder encoder = random_encoder();
  const AtomInputs inputs = random_inputs(150, 20);
  const Tensor exact = with_gradients(inputs.encode(encoder, {}).tokens, encoder);
  const Tensor rounded = inputs.encode(encoder, {.dtype = torch::kBFloat16}).tokens;
  EXPECT_EQ(rounded.scalar_type(), torch::kBFloat16);
  EXPECT_LT(largest_error(with_gradients(rounded, encoder), exact), 0.05);
}

TEST(AtomEncoder, RefusesSizesThatDoNotFit) {
  AtomEncoderConfig config = small_config();
  config.transformer.heads = 3;
  EXPECT_THAT([&] { return AtomEncoder(config); }, testing::FailsWith("channels (8)", "heads (3)"));
  config = small_config();
  config.transformer.window.keys = 16;
  EXPECT_THAT([&] { return AtomEncoder(config); }, testing::FailsWith("keys (16)", "queries (32)"));
}

}  // namespace
}  // namespace pleat
