#pragma once

#include <cstdint>
#include <optional>

namespace pleat::metrics {

/// How many of some checks passed.
struct Tally {
  int64_t passed = 0;
  int64_t checks = 0;

  Tally& operator+=(const Tally& other) {
    passed += other.passed;
    checks += other.checks;
    return *this;
  }
  friend Tally operator+(Tally first, const Tally& second) { return first += second; }

  /// Nothing if nothing was checked.
  std::optional<double> share() const {
    return checks > 0 ? std::optional(static_cast<double>(passed) / static_cast<double>(checks))
                      : std::nullopt;
  }
};

}  // namespace pleat::metrics
