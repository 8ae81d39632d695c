#include "tests/parity/reference.h"

#include "predict/alphafold_features.h"

namespace pleat::testing {

Rigid from_quaternions(const Tensor& frames) {
  const Tensor exact = frames.to(torch::kFloat64);
  const Tensor rotation = quaternion_rotation(exact.narrow(-1, 1, 3) / exact.narrow(-1, 0, 1));
  return {rotation.to(torch::kFloat32), frames.narrow(-1, 4, 3)};
}

Parity::Parity() : weights(read_weights(file("params.npz"))) {
  const char* device = std::getenv("PLEAT_TEST_DEVICE");
  execution = start_execution({.device = device != nullptr ? device : "cpu"}, Job::kInference);
  execution.context.kernels = GetParam().kernels;
  weights.card.model.structure_module.layers = GetParam().is_shared ? 3 : 4;
  model = build_model(weights, execution.device);
  batch = from_alphafold_features(read_npz(file("features.npz"))).to(execution.device);
}

Path Parity::file(const char* name) const {
  return (GetParam().is_shared ? shared_file("reference/alphafold2/monomer_ptm")
                               : source_file("tests/parity/fixture")) /
         name;
}

INSTANTIATE_TEST_SUITE_P(Fixture, Parity,
                         ::testing::Values(Reference{false, Kernels::kFused},
                                           Reference{false, Kernels::kReference}),
                         ::testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Shared, Parity,
                         ::testing::Values(Reference{true, Kernels::kFused},
                                           Reference{true, Kernels::kReference}),
                         ::testing::PrintToStringParamName());

}  // namespace pleat::testing
