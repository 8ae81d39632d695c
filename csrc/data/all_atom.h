#pragma once

#include "data/features.h"
#include "data/tokenized_example.h"

/// Batches for a model with the diffusion head.
namespace pleat {

/// The true atoms before cropping, on the host.
struct AtomTruth {
  bio::Tokens tokens;
  std::vector<Column> columns;   ///< One for each token
  std::vector<int64_t> cropped;  ///< The column of each of the batch's tokens
  float resolution;              ///< Å; 0 if unknown
};

/// The crop counts tokens, and has all of a ligand or a modified residue or none of it. There is
/// no padding.
Batch make_batch(const TokenizedExample& example, const FeatureConfig& config,
                 const Sampling& sampling);

/// The places in `tokens.atoms` of the atoms of some tokens, in their order.
std::vector<int64_t> atoms_of(const bio::Tokens& tokens, std::span<const int64_t> columns);

}  // namespace pleat
