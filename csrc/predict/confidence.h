#pragma once

#include "geometry/atoms.h"
#include "model/heads.h"

/// What the heads' logits say about a prediction.
namespace pleat {

/// [residue], from 0 to 100.
Tensor expected_plddt(const Tensor& logits);

struct AlignedError {
  Tensor pae;   ///< [aligned residue, scored residue], Å
  Tensor ptm;   ///< A scalar from 0 to 1 (Jumper et al. 2021, Supplement 1.9.7)
  Tensor iptm;  ///< The same over pairs from different chains (Evans et al. 2021); 0 for one chain
  double largest;  ///< Å: the most that a PAE can be
};

/// chain: [residue]. If `has_frame`, [residue], is given, the TM-scores align only on those.
AlignedError expected_aligned_error(const DistanceLogits& pae, const Tensor& chain,
                                    const Tensor& has_frame = {});

/// [residue, residue]: the probability of a distance below `limit` Å.
Tensor contact_probabilities(const DistanceLogits& distogram, double limit);

/// [residue], from 0 to 100: the lDDT that `beta_carbons` can expect if the true distances follow
/// the distogram (Senior et al. 2020).
Tensor distogram_lddt(const DistanceLogits& distogram, const Atoms& beta_carbons);

}  // namespace pleat
