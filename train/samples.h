#pragma once

#include "train/splits.h"

namespace pleat {

/// A batch, and the other draws that one forward and backward pass needs.
struct Sample {
  std::string name;
  Batch batch;
  int64_t recycles;
  Tensor dropout_seed;
  Tensor backbone_clamp;  ///< A scalar in Å, or infinity
  Seed noise;             ///< Of the diffusion head

  std::vector<Tensor*> tensors();
  /// If `device` is a GPU, moves to memory from which it copies without holding the host up.
  void pin_for(torch::Device device);
};

/// Sample `number` of a run, counted over all steps from 0. It depends on nothing but its
/// arguments.
Sample draw_sample(const TrainingData& chains, const RunConfig& config, int64_t number, bool pad,
                   const bio::Components& components = {});

}  // namespace pleat
