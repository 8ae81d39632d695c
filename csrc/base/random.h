#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>
#include <string_view>
#include <utility>

namespace pleat {

/// A place in a tree of random streams: `Seed(7).at(step).at("crop")`. What is drawn there depends
/// on nothing else, so recomputation, resumed runs and any number of workers draw the same.
class Seed {
 public:
  constexpr Seed() = default;
  constexpr explicit Seed(uint64_t value) : value_(value) {}

  constexpr Seed at(uint64_t index) const { return Seed(mix(mix(value_) + index)); }

  constexpr Seed at(std::string_view site) const {
    Seed seed = *this;
    for (const char c : site) {
      seed = seed.at(static_cast<unsigned char>(c));
    }
    return seed;
  }

  constexpr uint64_t value() const { return value_; }

  /// Output `value / kGoldenGamma + 1` of SplitMix64 (Steele, Lea and Flood 2014).
  static constexpr uint64_t mix(uint64_t value) {
    value += kGoldenGamma;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  static constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15;

 private:
  uint64_t value_ = 0;
};

/// The stream at a Seed. Unlike the standard distributions, these draw the same in every library.
class Random {
 public:
  explicit Random(Seed seed) : state_(Seed::mix(seed.value())) {}

  uint64_t bits() { return Seed::mix(state_ += Seed::kGoldenGamma); }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// In [0, count).
  int64_t below(int64_t count) {
    return static_cast<int64_t>(uniform() * static_cast<double>(count));
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::ranges::random_access_range auto&& items) {
    for (auto count = std::ranges::ssize(items); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

 private:
  uint64_t state_;
};

}  // namespace pleat
