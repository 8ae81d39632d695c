#pragma once

#include "data/batch.h"
#include "runtime/context.h"

namespace pleat::loss {

/// Flat-bottomed penalties on stereochemistry (Jumper et al. 2021, Supplement 1.9.11).
struct Violations {
  Tensor bond_c_n;
  Tensor angle_ca_c_n;
  Tensor angle_c_n_ca;
  Tensor clash_between;
  Tensor within_residue;

  Tensor sum() const {
    return bond_c_n + angle_ca_c_n + angle_c_n_ca + clash_between + within_residue;
  }
};

Violations violations(const Atoms& atom14, const Residues& residues, Kernels kernels);

}  // namespace pleat::loss
