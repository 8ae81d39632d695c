#pragma once

#include <torch/nn/module.h>

#include "base/random.h"
#include "data/example.h"

/// Made-up weights and chains, for benchmarks and tests.
namespace pleat::bench {

/// Gives every parameter a random value of a sensible size, those that start at zero included.
void randomize(torch::nn::Module& module, Seed seed);

/// A random walk of ideal residues, with `depth` related sequences and `templates` other walks.
Example synthetic_example(int64_t residues, int64_t depth, int64_t templates, Seed seed);

}  // namespace pleat::bench
