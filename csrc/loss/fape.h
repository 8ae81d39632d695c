#pragma once

#include "data/labels.h"
#include "model/structure_module.h"

/// The frame-aligned point error (Jumper et al. 2021, Algorithm 28), in units of 10 Å.
namespace pleat::loss {

inline constexpr double kFapeClamp = 10;  ///< Å

/// The error of each layer's alpha carbons in its backbone frames: [layer]. `clamp` is a scalar in
/// Å, infinite for the unclamped loss.
Tensor backbone_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& clamp,
                     Kernels kernels);

/// The same for a complex, as AlphaFold-Multimer splits it (Evans et al. 2021, section 2.5). Each
/// is a mean over its own pairs, or 0 if there is none. chain: [residue]. These wait for the
/// device.
Tensor intra_chain_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& chain,
                        const Tensor& clamp, Kernels kernels);
/// In units of 20 Å, and clamped at three times `clamp`.
Tensor interface_fape(const Rigid& backbones, const MaskedFrames& truth, const Tensor& chain,
                      const Tensor& clamp, Kernels kernels);

/// The clamped error of all atoms in all rigid groups, after renaming symmetric side chains.
Tensor sidechain_fape(const Fold& fold, const Labels& labels, const Tensor& types, Kernels kernels);

}  // namespace pleat::loss
