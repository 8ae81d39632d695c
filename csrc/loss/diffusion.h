#pragma once

#include "geometry/atoms.h"
#include "runtime/context.h"

/// The losses of denoised atoms (Abramson et al. 2024, Supplement 3.7.1). `denoised` is
/// [sample, atom, 3] in Å, and the truth may lie in any frame.
namespace pleat::loss {

struct DiffusionTruth {
  Atoms atoms;           ///< [atom]; the mask is 0 where unresolved
  Tensor is_nucleotide;  ///< [atom]
  Tensor is_ligand;      ///< [atom]
  Tensor bonds;          ///< [bond, 2], int64: atoms; padding names one atom twice

  /// [atom]: 1, or 6 in a nucleotide and 11 in a ligand (equation 4); 0 where unresolved.
  Tensor weights() const;
};

/// [sample], Å²: the weighted mean squared error of a coordinate, once the truth is superposed on
/// each sample (equations 2 and 3).
Tensor aligned_squared_error(const Tensor& denoised, const DiffusionTruth& truth);

/// [sample], Å²: the mean squared error in length of the bonds between resolved atoms (equation 5).
Tensor bond_squared_error(const Tensor& denoised, const DiffusionTruth& truth);

/// The weight of squared errors at noise levels t: (t² + σ²) / (t σ)², which gives the network's
/// raw output the same weight at every level (Karras et al. 2022). Equation 6 misprints t + σ.
Tensor noise_level_weight(const Tensor& levels, double data_deviation);

/// The terms of equation 6, as means over the samples.
struct DiffusionLosses {
  Tensor mse;   ///< With the noise levels' weights
  Tensor bond;  ///< Likewise
  Tensor smooth_lddt;
};

/// levels: [sample], Å.
DiffusionLosses diffusion(const Tensor& denoised, const Tensor& levels, double data_deviation,
                          const DiffusionTruth& truth, Kernels kernels);

}  // namespace pleat::loss
