#pragma once

#include "runtime/execution.h"
#include "tests/torch_support/tensors.h"
#include "weights/npz.h"
#include "weights/weights.h"

namespace pleat::testing {

/// DeepMind's frames, [..., 7]: a quaternion (w, x, y, z), then a translation.
Rigid from_quaternions(const Tensor& frames);

struct Reference {
  bool is_shared;
  Kernels kernels;

  friend void PrintTo(const Reference& reference, std::ostream* out) {
    *out << (reference.kernels == Kernels::kFused ? "fused" : "reference");
  }
};

/// A model with the weights of a folder of DeepMind's numbers: the checkout's small fixture, or the
/// shared one. It runs on the device that PLEAT_TEST_DEVICE names, or the CPU.
class Parity : public ::testing::TestWithParam<Reference> {
 protected:
  Parity();

  Path file(const char* name) const;

  Execution execution;
  Weights weights;
  AlphaFold model{nullptr};
  Batch batch;
};

}  // namespace pleat::testing
