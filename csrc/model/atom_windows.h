#pragma once

#include "base/config.h"
#include "runtime/context.h"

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

  /// [atom, ...] as [window, query, ...], with the last window padded with zeros.
  Tensor queries(const Tensor& values) const;
  /// [atom, ...] as [window, key, ...]. Keys beyond an end repeat the atom there.
  Tensor keys(const Tensor& values) const;

  /// query, key, value and the result: [sample, atom, head, channel].
  /// bias: [window, head, query, key].
  Tensor attend(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& bias,
                const Context& context) const;

 private:
  int64_t atoms_;
  int64_t queries_;
  Tensor key_atoms_;  ///< [window, key], int64
  Tensor key_mask_;   ///< [window, key]: 0 beyond an end and for masked atoms
};

}  // namespace pleat
