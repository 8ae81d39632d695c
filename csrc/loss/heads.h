#pragma once

#include "data/batch.h"
#include "model/heads.h"

/// The cross-entropy of each auxiliary head (Jumper et al. 2021, Supplement 1.9.6 to 1.9.10).
namespace pleat::loss {

Tensor distogram(const DistanceLogits& predicted, const Atoms& true_beta_carbons);

Tensor masked_msa(const Tensor& logits, const MsaSample& sample);

/// Against the `lddt` that each residue or atom achieved.
Tensor plddt(const Tensor& logits, const Tensor& lddt, const Tensor& mask);

/// Against the error of each origin of `frames` ([residue]) that `scored` keeps, in each of them.
Tensor pae(const DistanceLogits& predicted, const Rigid& frames, const MaskedFrames& truth,
           const Tensor& scored);

/// Against whether the experiment shows each atom that the residues have.
Tensor experimentally_resolved(const Tensor& logits, const Residues& residues,
                               const Atoms& true_atom37);

}  // namespace pleat::loss
