#pragma once

#include "data/batch.h"
#include "model/heads.h"

/// The cross-entropy of each auxiliary head (Jumper et al. 2021, Supplement 1.9.6 to 1.9.10).
namespace pleat::loss {

Tensor distogram(const DistanceLogits& predicted, const Atoms& true_beta_carbons);

Tensor masked_msa(const Tensor& logits, const MsaSample& sample);

/// Against the lDDT that each of `alpha_carbons` ([residue, 3]) achieved.
Tensor plddt(const Tensor& logits, const Tensor& alpha_carbons, const Atoms& true_alpha_carbons);

/// Against the error of each alpha carbon in each frame of `backbone` ([residue]).
Tensor pae(const DistanceLogits& predicted, const Rigid& backbone, const MaskedFrames& truth);

/// Against whether the experiment shows each atom that the residues have.
Tensor experimentally_resolved(const Tensor& logits, const Residues& residues,
                               const Atoms& true_atom37);

}  // namespace pleat::loss
