// The atom encoder against OpenFold3 and Protenix. tools/peers/atom_fixture.py writes the fixture.

#include "tests/model/atom_inputs.h"
#include "tests/support/support.h"
#include "weights/npz.h"

namespace pleat {
namespace {

using testing::largest_error;

constexpr double kTolerance = 1e-4;

testing::AtomInputs read_inputs(const TensorFile& fixture, bool trunk) {
  const auto input = [&](const std::string& name) { return fixture.at("input/" + name); };
  testing::AtomInputs inputs{{input("position"), input("element"), input("charge"), input("name"),
                              input("mask"), input("space"), input("token")},
                             input("token").max().item<int64_t>() + 1};
  if (trunk) {
    inputs.trunk = {input("trunk_single").requires_grad_(), input("trunk_pair").requires_grad_()};
    inputs.noisy_positions = input("noisy_positions").requires_grad_();
  }
  return inputs;
}

AtomEncoder load_encoder(const TensorFile& fixture, const std::string& ends, bool trunk) {
  const AtomEncoderConfig config{
      .token_channels = 10,
      .transformer = {
          .channels = 12, .pair_channels = 6, .blocks = 2, .heads = 2, .window = {8, 24, ends}}};
  AtomEncoder encoder(config, trunk ? Trunk<int64_t>{7, 5} : Trunk<int64_t>{});
  for (const auto& parameter : encoder->named_parameters()) {
    parameter->detach().copy_(fixture.at("parameter/" + parameter.key(), parameter->sizes()));
  }
  return encoder;
}

class AtomParity : public ::testing::TestWithParam<std::tuple<std::string, bool, Kernels>> {};

TEST_P(AtomParity, OutputsAndGradientsMatchThePeer) {
  const auto [peer, trunk, kernels] = GetParam();
  const TensorFile fixture = read_npz(testing::source_file(
      fmt::format("tests/model/atom_fixture/{}{}.npz", peer, trunk ? "_trunk" : "")));
  AtomEncoder encoder = load_encoder(fixture, peer == "protenix" ? "padded" : "shifted", trunk);
  const testing::AtomInputs inputs = read_inputs(fixture, trunk);
  const Context context{.kernels = kernels};
  const AtomConditioning conditioning = encoder->condition(inputs.atoms, inputs.trunk, context);
  const auto [tokens, atoms] =
      encoder(inputs.atoms, inputs.tokens, conditioning, inputs.noisy_positions, context);

  Tensor loss = torch::zeros({});
  const NamedTensors outputs{{"tokens", tokens},
                             {"atoms", atoms},
                             {"single", conditioning.single},
                             {"pair", conditioning.pair.slice(0, 1, -2)}};  // No masked pairs
  for (const auto& [name, output] : outputs) {
    EXPECT_LT(largest_error(output, fixture.at("output/" + name)), kTolerance) << name;
    loss = loss + (output * fixture.at("upstream/" + name)).sum();
  }
  loss.backward();

  const auto parameters = encoder->named_parameters();
  for (const auto& [key, expected] : fixture.tensors) {
    if (key.starts_with("gradient/")) {
      const std::string name = key.substr(key.find('/') + 1);
      const Tensor& variable =
          parameters.contains(name) ? parameters[name] : fixture.at("input/" + name);
      EXPECT_LT(largest_error(variable.grad(), expected), kTolerance) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Peers, AtomParity,
    ::testing::Combine(::testing::Values("openfold3", "protenix"), ::testing::Bool(),
                       ::testing::Values(Kernels::kReference, Kernels::kFused)));

}  // namespace
}  // namespace pleat
