#pragma once

#include "data/features.h"
#include "model/alphafold.h"
#include "tests/support/support.h"
#include "weights/named_tensors.h"

namespace pleat::testing {

/// Whether the shapes agree and no element differs by more than `tolerance`. With a mask over the
/// leading dimensions, only the elements where it is not 0 count.
::testing::AssertionResult near(const Tensor& actual, const Tensor& expected, double tolerance,
                                const Tensor& mask = {});

/// |actual - expected| / |expected|, by the Euclidean norm.
double relative_error(const Tensor& actual, const Tensor& expected);

/// A model with every part, a few channels wide.
ModelConfig tiny_config();
AlphaFold random_model(const ModelConfig& config);

/// Copies of the gradients that the parameters have, which are then cleared.
NamedTensors take_gradients(torch::nn::Module& module);

/// A rigid motion that is far from the identity.
Rigid some_motion();

}  // namespace pleat::testing
