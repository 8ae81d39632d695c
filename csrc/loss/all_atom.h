#pragma once

#include "loss/total.h"

namespace pleat {

/// The loss of a model with the diffusion head (Abramson et al. 2024, Supplement 5.3), whose trunk
/// gave `outputs`. A short rollout decides which of the truth's identical molecules and atoms is
/// which, and is what the confidence head judges. The denoiser then sees noisy copies of that
/// truth.
Loss all_atom_loss(AlphaFoldImpl& model, const Outputs& outputs, const Batch& batch,
                   const LossConfig& config, Seed seed, const Context& context);

}  // namespace pleat
