#pragma once

#include <bit>
#include <iterator>

#include "bio/structure.h"

/// Small questions about atoms and chains that several scores ask.
namespace pleat::metrics {

inline float squared_distance(const bio::Vec3& a, const bio::Vec3& b) {
  const bio::Vec3 offset{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

/// The atom37 slots that a residue fills, for a range-based loop.
class PresentSlots {
 public:
  explicit PresentSlots(const bio::ResidueAtoms& atoms) : left_(atoms.present.to_ullong()) {}

  PresentSlots begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t) const { return left_ == 0; }
  int operator*() const { return std::countr_zero(left_); }
  void operator++() { left_ &= left_ - 1; }

 private:
  uint64_t left_;
};

/// Whether the chain has no break between residue `i`, from 1, and the one before.
inline bool follows_previous(const bio::Chain& chain, size_t i) {
  return chain.residue_index.empty() || chain.residue_index[i] == chain.residue_index[i - 1] + 1;
}

}  // namespace pleat::metrics
