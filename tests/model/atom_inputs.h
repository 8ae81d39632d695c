#pragma once

#include "model/atom_encoder.h"

namespace pleat::testing {

/// All that an atom encoder reads.
struct AtomInputs {
  AtomFeatures atoms;
  int64_t tokens;
  Trunk<Tensor> trunk;
  Tensor noisy_positions;

  EncodedAtoms encode(AtomEncoder& encoder, const Context& context) const {
    const AtomConditioning conditioning = encoder->condition(atoms, trunk, context);
    return encoder(atoms, tokens, conditioning, noisy_positions, context);
  }
};

/// The largest error, as a share of the largest expected value.
inline double largest_error(const Tensor& actual, const Tensor& expected) {
  const Tensor scale = expected.abs().max().clamp_min(1e-3);
  return ((actual.view(expected.sizes()) - expected).abs().max() / scale).item<double>();
}

}  // namespace pleat::testing
