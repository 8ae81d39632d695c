#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "rna/parameters.h"

namespace pleat::rna {

/// RT at 37 °C in kcal/mol, with ViennaRNA's gas constant.
inline constexpr double kThermalEnergy = 310.15 * 1.98717e-3;

/// A row of values, and the weight that it enters a sum with.
template <typename Value>
struct Tap {
  const Value* row;
  Value weight;
};

/// accumulate() may read this many values past the end of a tap's row.
inline constexpr int kOverrun = 64;

/// Finds the least energy. Energies are whole numbers, which floats add exactly.
struct MinPlus {
  using Value = float;
  static constexpr Value kZero = std::numeric_limits<Value>::infinity();
  static constexpr Value kOne = 0;

  static Value of(double energy) {
    return energy >= kForbidden ? kZero : static_cast<Value>(std::trunc(energy));
  }
  static Value plus(Value a, Value b) { return std::min(a, b); }
  static Value times(Value a, auto... others) { return (a + ... + others); }
  /// Whether `value` can change any sum that `other` is in.
  static bool matters(Value value, Value other) { return value < other; }
  /// out[j] = plus(out[j], times(tap.weight, tap.row[j])) for every tap, and every j < count.
  static void accumulate(Value* out, int count, std::span<const Tap<Value>> taps);
};

/// Adds up Boltzmann weights, in double (vectorised) or long double.
template <typename Number>
struct SumProduct {
  using Value = Number;
  static constexpr Value kZero = 0;
  static constexpr Value kOne = 1;

  static Value of(double energy) {
    return std::exp(static_cast<Value>(-energy / (kPerKcal * kThermalEnergy)));
  }
  static Value plus(Value a, Value b) { return a + b; }
  static Value times(Value a, auto... others) { return (a * ... * others); }
  static bool matters(Value /*value*/, Value /*other*/) { return true; }
  static void accumulate(Value* out, int count, std::span<const Tap<Value>> taps);
  static Value dot(const Value* a, const Value* b, int count);
};

/// A model's values as elements of a semiring, made once for many sequences.
template <typename Semiring>
class Weights {
 public:
  using Value = typename Semiring::Value;

  /// A sum, for Loops.
  struct Product {
    const Weights* weights;
    Value value = Semiring::kOne;

    void add(int entry) { value = Semiring::times(value, weights->values_[entry]); }
    void add(int entry, double count) {
      const double energy = weights->model_.parameters.values[entry] * count;
      value = Semiring::times(value, Semiring::of(energy));
    }
    void add_if(bool condition, int entry) {
      value = Semiring::times(value, weights->values_[condition ? entry : weights->one_]);
    }
  };

  explicit Weights(const Model& model)
      : model_(model), one_(static_cast<int>(model.parameters.values.size())) {
    values_.reserve(one_ + 1);
    for (const double energy : model.parameters.values) {
      values_.push_back(Semiring::of(energy));
    }
    values_.push_back(Semiring::kOne);
  }

  explicit Weights(Model&&) = delete;  // The model must outlive its weights.

  const Model& model() const { return model_; }
  Value operator[](int entry) const { return values_[entry]; }
  Product product() const { return {this}; }

 private:
  const Model& model_;
  int one_;
  std::vector<Value> values_;
};

}  // namespace pleat::rna
