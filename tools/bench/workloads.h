#pragma once

#include "model/alphafold.h"
#include "tools/bench/cases.h"

namespace pleat::bench {

struct Widths {
  int64_t pair = 128;
  int64_t msa = 256;
  int64_t single = 384;
};

/// The official model with these widths, or those of --width, and as many heads as before.
ModelConfig model_config(const Options& options, Widths widths = {});

// One module at the official widths, forward and backward.
Workload triangle_attention(const Options& options);
Workload triangle_multiplication(const Options& options);
Workload evoformer_block(const Options& options);
Workload template_block(const Options& options);
Workload structure_module(const Options& options);
Workload atom_encoder(const Options& options);

// The diffusion module at the official widths: a training pass with its losses, and a sampling run.
Workload diffusion(const Options& options);
Workload diffusion_sampling(const Options& options);

// The whole model.
Workload step_small(const Options& options);
Workload step_wide(const Options& options);
Workload step_full(const Options& options);
Workload predict(const Options& options);
Workload predict_complex(const Options& options);

/// One training sample from the cache.
Workload sample(const Options& options);

}  // namespace pleat::bench
