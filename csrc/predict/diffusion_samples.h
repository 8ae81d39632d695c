#pragma once

#include "data/all_atom.h"
#include "predict/predictor.h"

namespace pleat {

/// Draws `config.samples` structures from the diffusion head of a model whose trunk gave `outputs`
/// for `batch`, the whole `example`. The confidence head ranks them, and the best comes first.
std::vector<Prediction> sample_molecules(AlphaFoldImpl& model, const TokenizedExample& example,
                                         const bio::Components& components, const Batch& batch,
                                         const Outputs& outputs, const PredictConfig& config,
                                         Seed seed, const Context& context);

}  // namespace pleat
