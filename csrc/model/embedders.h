#pragma once

#include "data/batch.h"
#include "model/distance_bins.h"
#include "model/evoformer.h"
#include "model/relative_position.h"

namespace pleat {

/// The first MSA and pair representations (Jumper et al. 2021, Algorithm 3).
class InputEmbedderImpl : public torch::nn::Module {
 public:
  InputEmbedderImpl(int64_t msa_channels, int64_t pair_channels, int64_t max_relative_position,
                    int64_t atom_channels, Variant variant);

  /// `pooled_atoms`, [residue, atom channel], joins the target features if there are such channels
  /// (Abramson et al. 2024, Algorithm 2).
  MsaAndPair forward(const Residues& residues, const MsaSample& sample, const Context& context,
                     const Tensor& pooled_atoms = {});

 private:
  Variant variant_;
  int64_t max_relative_position_;
  int64_t type_features_;
  Linear target_;
  Linear msa_;
  Linear left_;
  Linear right_;
  Linear relative_position_;
};
TORCH_MODULE(InputEmbedder);

/// What one pass through the model hands to the next.
struct Recycled {
  Tensor first_row;     ///< [residue, MSA channel]
  Tensor pair;          ///< [residue, residue, channel]
  Tensor beta_carbons;  ///< [residue, 3], Å
};

/// Adds the previous pass to the representations (Algorithm 32). The first pass adds that of zeros.
class RecyclingEmbedderImpl : public torch::nn::Module {
 public:
  RecyclingEmbedderImpl(int64_t msa_channels, int64_t pair_channels, const DistanceBins& bins);

  MsaAndPair forward(const MsaAndPair& input, std::optional<Recycled> previous,
                     const Context& context);

 private:
  DistanceBins bins_;
  LayerNorm first_row_norm_;
  LayerNorm pair_norm_;
  Linear distances_;
};
TORCH_MODULE(RecyclingEmbedder);

/// Updates the pair representation from the rows that are no cluster centre (Algorithm 18).
class ExtraMsaStackImpl : public torch::nn::Module {
 public:
  ExtraMsaStackImpl(const EvoformerConfig& config, int64_t pair_channels, Variant variant);

  Tensor forward(const MsaSample& sample, Tensor pair, const Tensor& pair_mask,
                 const Context& context);

  Linear embedding;
  Evoformer stack;
};
TORCH_MODULE(ExtraMsaStack);

}  // namespace pleat
