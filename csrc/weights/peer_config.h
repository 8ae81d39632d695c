#pragma once

#include "weights/weights.h"

/// A model's settings in the terms of AlphaFold's and OpenFold's configs. A peer can run just the
/// models that differ from the official one in settings that are translated here, so a new option
/// of Pleat's is refused without being listed.
namespace pleat {

struct PeerConfig {
  /// Dotted keys and values that turn the peer's preset into this model.
  std::string json;
  /// A setting that the peer has no counterpart of, or nothing.
  std::string unknown;
  /// Settings that differ although the peer has one for them all, or nothing.
  std::string conflict;
  std::string preset;  ///< Both peers name them alike
};

PeerConfig alphafold_config(const ModelCard& card);
PeerConfig openfold_config(const ModelCard& card);

/// Pleat's keys, each with a key of OpenFold's that has the same value.
std::vector<std::pair<std::string, std::string>> openfold_keys();

}  // namespace pleat
