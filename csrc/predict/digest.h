#pragma once

#include <functional>

#include "base/random.h"
#include "bio/structure.h"

namespace pleat {

/// 64 bits that tell whether some input is what it was before. They are no guard against forgery.
class Digest {
 public:
  /// Text, or numbers in a row.
  Digest& add(const std::ranges::contiguous_range auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    state_ = state_.at(
        std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    return *this;
  }

  /// Residues with no atoms make no difference.
  Digest& add_atoms(std::span<const bio::ResidueAtoms> residues);
  /// Its bytes as they are on disk, neither inflated nor parsed. A missing file has none.
  Digest& add_file(const Path& file);

  uint64_t value() const { return state_.value(); }

 private:
  Seed state_;
};

}  // namespace pleat
