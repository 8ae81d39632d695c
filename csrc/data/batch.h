#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/atom_features.h"
#include "data/labels.h"
#include "data/token_features.h"

namespace pleat {

struct AtomTruth;
struct WholeTruth;

struct Residues {
  Tensor type;   ///< [residue], int64
  Tensor index;  ///< [residue], int64: the place in the chain
  Tensor mask;   ///< [residue]: 0 for padding
  /// [residue], int64, from 0: AlphaFold's asym_id, entity_id and sym_id. Left out, they describe
  /// one chain. A crop keeps the numbers of the whole complex.
  Tensor chain = zeros();
  Tensor entity = zeros();
  Tensor copy = zeros();

  int64_t count() const { return type.size(0); }
  Tensor zeros() const { return type.defined() ? torch::zeros_like(type) : Tensor(); }
};

/// One-hot token (23), has a deletion, deletion value, cluster profile (23), mean deletion value.
inline constexpr int64_t kMsaFeatures = 49;

/// One draw from the alignment: cluster centres, and the extra rows.
struct MsaSample {
  Tensor features;         ///< [row, residue, 49]
  Tensor mask;             ///< [row, residue]
  Tensor true_tokens;      ///< [row, residue], uint8: before corruption
  Tensor corrupted;        ///< [row, residue]: 1 where the masked-MSA loss applies
  Tensor extra_tokens;     ///< [extra row, residue], uint8
  Tensor extra_deletions;  ///< [extra row, residue, 2]: has a deletion, deletion value
  Tensor extra_mask;       ///< [extra row, residue]
};

struct Templates {
  Tensor mask;  ///< [template]: 0 for padding
  Tensor type;  ///< [template, residue], int64, gaps included
  Atoms atom37;

  int64_t count() const { return mask.defined() ? mask.size(0) : 0; }
};

/// All that the model and the losses read about a chain or a complex.
struct Batch {
  Residues residues;
  /// One for each pass through the model. Passes beyond these read the last again.
  std::vector<MsaSample> msa;
  Templates templates;
  std::optional<Labels> labels;
  std::optional<AtomFeatures> atoms;  ///< For a model with the atom encoder
  /// With the labels of a multimer model. It stays on the host, and is none of tensors().
  std::shared_ptr<const WholeTruth> whole_truth;
  std::optional<TokenFeatures> tokens;  ///< For a model with the diffusion head
  /// That model's labels, which also stay on the host.
  std::shared_ptr<const AtomTruth> atom_truth;

  const MsaSample& msa_for(int64_t pass) const { return msa[std::min(pass, std::ssize(msa) - 1)]; }

  /// Every defined tensor, in a fixed order.
  std::vector<Tensor*> tensors();
  Batch to(torch::Device device) const;
};

}  // namespace pleat
