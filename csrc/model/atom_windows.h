#pragma once

#include "base/config.h"
#include "runtime/tensor.h"

namespace pleat {

struct AtomWindowConfig {
  int64_t queries = 32;
  int64_t keys = 128;
  /// What becomes of keys that overhang an end of the sequence. AlphaFold 3's code and OpenFold3
  /// shift them inwards; the paper and Protenix pad the sequence.
  std::string ends = "shifted";

  void describe(Settings& settings) {
    settings.add("queries", queries);
    settings.add("keys", keys);
    settings.add("ends", ends, {"shifted", "padded"});
  }
};

/// Sequence-local attention (Abramson et al. 2024, Algorithm 7): the atoms are cut into windows of
/// queries, and each window sees the keys centred on it. No value is read from the device.
class AtomWindows {
 public:
  /// mask: [atom]. The sequence ends at its last unmasked atom, so padding moves no window.
  AtomWindows(const AtomWindowConfig& config, const Tensor& mask);

  /// Turns the atoms along `dim` into [window, query], padding the last window with zeros.
  Tensor queries(const Tensor& values, int64_t dim = 0) const;
  /// Turns the atoms along `dim` into [window, key]. Keys beyond an end repeat the atom there.
  Tensor keys(const Tensor& values, int64_t dim = 0) const;
  /// The inverse of queries().
  Tensor atoms(const Tensor& values, int64_t dim = 0) const;

  /// [window, key]: 0 beyond an end and for masked atoms.
  const Tensor& key_mask() const { return key_mask_; }

 private:
  int64_t atoms_;
  int64_t queries_;
  Tensor key_atoms_;  ///< [window, key], int64
  Tensor key_mask_;
};

}  // namespace pleat
