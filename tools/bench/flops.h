#pragma once

#include "model/alphafold.h"
#include "model/diffusion_module.h"

/// The floating-point operations in the matrix products of a forward pass. The backward pass has
/// twice as many.
namespace pleat::bench::flops {

inline constexpr double kWithBackward = 3;

struct Sizes {
  double residues;
  double msa_rows = 0;
  double extra_rows = 0;
  double templates = 0;
};

struct DiffusionSizes {
  int64_t atoms;
  int64_t tokens;
  int64_t levels;      ///< Of noise, for each of which the tokens' conditioning is computed
  int64_t denoisings;  ///< Samples times steps
};

double triangle_attention(const AttentionConfig& config, int64_t channels, double residues);
double triangle_multiplication(const TriangleMultiplicationConfig& config, int64_t channels,
                               double residues);
double evoformer_block(const EvoformerConfig& config, int64_t pair_channels, Queries queries,
                       double rows, double residues);
double template_block(const TemplatePairStackConfig& config, double residues);
double structure_module(const StructureModuleConfig& config, int64_t pair_channels,
                        double residues);
/// Without the embeddings of the features and the trunk.
double atom_encoder(const AtomEncoderConfig& config, double atoms);
/// Of the transformers and the conditioning's transitions.
double diffusion(const DiffusionConfig& config, const DiffusionSizes& sizes);

/// Of the stacks and the structure module. Embedders and heads add little, and are left out.
double model(const ModelConfig& config, const Sizes& sizes);

}  // namespace pleat::bench::flops
