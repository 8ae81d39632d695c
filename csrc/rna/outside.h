#pragma once

#include "rna/inside.h"

namespace pleat::rna {

/// Inside's recursions in reverse, from the first row to the last. Each member holds the derivative
/// of ln Z by the Inside member of the same name, so that their product is a probability.
template <typename Value>
class Outside {
 public:
  using Semiring = SumProduct<Value>;

  /// Counts need an Inside that kept its convolutions.
  Outside(const Inside<Semiring>& inside, const EnsembleRequest& request, Ensemble& result)
      : inside_(inside),
        loops_(inside.loops),
        length_(inside.length),
        counts_(result.counts),
        closed_(length_, 0),
        some_(length_, 0),
        suffix_(length_ + 1),
        outer_(kLoopKinds, Band<Value>(length_, 0)),
        several_(length_),
        split_(length_ + kOverrun),
        single_(length_ + 1),
        trailing_(length_ + 1),
        around_(length_),
        inner_(length_),
        hairpins_(length_) {
    counts_.assign(request.counts ? inside.weights.model().parameters.values.size() : 0, 0);
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      shapes_[kind].resize(inside.shapes[kind].size());
    }
    suffix_[0] = 1 / inside.suffix[0];
    for (int i = 0; i < length_; ++i) {
      from_exterior_loop(i);
      if (i > 0) {
        from_multiloops(i);
        from_interior_loops(i);
      }
      open_pairs(i);
      for (const int j : inside.partners(i)) {
        const auto probability = static_cast<double>(closed_[i][j] * inside.closed[i][j]);
        in_range_ &= std::isfinite(probability);
        if (request.pairs_above && probability > *request.pairs_above) {
          result.pairs.push_back({i, j, probability});
        }
      }
    }
    count_sizes();
  }

  /// Whether nothing overflowed.
  bool in_range() const {
    return in_range_ && std::ranges::all_of(counts_, [](double x) { return std::isfinite(x); });
  }

 private:
  /// A sum, for Loops, that adds a loop's probability to the counts of its terms.
  struct Tally {
    double* counts;
    double probability;

    void add(int entry, double count = 1) const {
      if (counts != nullptr) {
        counts[entry] += count * probability;
      }
    }
    void add_if(bool condition, int entry) const { add(entry, static_cast<double>(condition)); }
  };

  Tally tally(Value probability) const {
    return {counts_.empty() ? nullptr : counts_.data(), static_cast<double>(probability)};
  }

  void from_exterior_loop(int i) {
    suffix_[i + 1] += suffix_[i] * inside_.shifts[1];
    for (const int j : inside_.partners(i)) {
      const Value stem = suffix_[i] * inside_.exterior_stem(i, j);
      suffix_[j + 1] += stem * inside_.closed[i][j];
      closed_[i][j] += stem * inside_.suffix[j + 1];
      loops_.exterior_stem(i, j, tally(stem * inside_.suffix[j + 1] * inside_.closed[i][j]));
    }
  }

  void from_multiloops(int i) {
    const Value unpaired = inside_.multi_unpaired;
    const int count = length_ - i;
    Value unpaired_count = Semiring::dot(some_[i] + i, inside_.some[i + 1] + i, count) +
                           Semiring::dot(&several_[i], inside_.several[i + 1] + i, count);
    for (int j = length_ - 1; j >= i; --j) {
      trailing_[j] = unpaired * trailing_[j + 1] + single_[j + 1];
      single_[j] = unpaired * single_[j + 1] + some_[i][j];
      split_[j] = some_[i][j] + several_[j];
      some_[i + 1][j] += unpaired * some_[i][j];
      several_[j] *= unpaired;
    }
    for (const int k : inside_.inner_partners(i)) {
      const Value weight = inside_.multi_stem(i, k);
      const Value stem = weight * inside_.closed[i][k];
      const int rest = length_ - k - 1;
      const Value around =
          single_[k] + Semiring::dot(&split_[k + 1], inside_.some[k + 1] + k + 1, rest);
      const Tap<Value> tap{&split_[k + 1], stem};
      Semiring::accumulate(some_[k + 1] + k + 1, rest, {&tap, 1});
      closed_[i][k] += around * weight;
      loops_.multi_stem(i, k, tally(around * stem));
      unpaired_count += stem * trailing_[k];
    }
    tally(unpaired * unpaired_count).add(kMultiUnpaired);
  }

  /// From the loops that are not small, in which (k, l) is the inner pair.
  [[gnu::flatten]] void from_interior_loops(int k) {
    const int count = length_ - k;
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      taps_.resize(shapes_[kind].size());
      auto tap = taps_.begin();
      for (const auto& [shape, weight] : inside_.shapes[kind]) {
        *tap++ = {outer_[kind][k - 1 - shape.left] + k + 1 + shape.right, weight};
      }
      std::fill_n(&around_[k], count, 0);
      Semiring::accumulate(&around_[k], count, taps_);
      std::fill_n(&inner_[k], count, 0);
      for (const int l : inside_.inner_partners(k)) {
        const Value closure = inside_.closure(kind, l, k);
        closed_[k][l] += around_[l] * closure;
        inner_[l] = closure * inside_.closed[k][l];
        loops_.interior_closure(kind, l, k, tally(around_[l] * inner_[l]));
      }
      for (size_t s = 0; s < taps_.size() && !counts_.empty(); ++s) {
        shapes_[kind][s] += taps_[s].weight * Semiring::dot(taps_[s].row, &inner_[k], count);
      }
    }
  }

  /// Passes row i, which is now complete, on to the loops that its pairs close.
  [[gnu::flatten]] void open_pairs(int i) {
    for (Band<Value>& band : outer_) {
      std::fill(band[i] + i, band[i] + length_, 0);
    }
    for (const int j : inside_.partners(i)) {
      const Value around = closed_[i][j] * inside_.pair(i, j);
      const Value multiloop = around * inside_.multi_closure(i, j);
      several_[j - 1] += multiloop;
      inside_.for_small_loops(i, j, [&](Shape shape, int k, int l, Value weight) {
        closed_[k][l] += around * weight;
        loops_.small_interior(i, j, shape, tally(around * weight * inside_.closed[k][l]));
      });
      for (int kind = 0; kind < kLoopKinds; ++kind) {
        outer_[kind][i][j] = around * inside_.closure(kind, i, j);
      }
      if (!counts_.empty()) {
        count_closures(i, j, around * inside_.hairpin(i, j), multiloop);
      }
    }
  }

  void count_closures(int i, int j, Value hairpin, Value multiloop) {
    if (inside_.is_plain_hairpin(j - i - 1)) {
      loops_.hairpin_closure(i, j, tally(hairpin));
      hairpins_[j - i - 1] += hairpin;
    } else {
      loops_.hairpin(i, j, tally(hairpin));
    }
    loops_.multi_closure(i, j, tally(multiloop * inside_.several[i + 1][j - 1]));
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      const Value probability = outer_[kind][i][j] * inside_.convolutions[kind][i][j];
      loops_.interior_closure(kind, i, j, tally(probability));
    }
  }

  void count_sizes() {
    for (int size = 0; size < length_; ++size) {
      Loops::hairpin_size(size, tally(hairpins_[size]));
    }
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      for (size_t s = 0; s < shapes_[kind].size(); ++s) {
        loops_.interior_shape(inside_.shapes[kind][s].shape, tally(shapes_[kind][s]));
      }
    }
  }

  const Inside<Semiring>& inside_;
  const Loops& loops_;
  int length_;
  std::vector<double>& counts_;
  bool in_range_ = true;

  Triangle<Value> closed_;
  Triangle<Value> some_;
  std::vector<Value> suffix_;
  std::vector<Band<Value>> outer_;  ///< [kind]: closed, times its term as an outer pair

  // The current row of each.
  std::vector<Value> several_;
  std::vector<Value> split_;
  std::vector<Value> single_;
  std::vector<Value> trailing_;  ///< The derivative of single_ by the weight of an unpaired base
  std::vector<Value> around_;    ///< The convolution of outer_
  std::vector<Value> inner_;     ///< Inside's closed, times its term as an inner pair
  std::vector<Tap<Value>> taps_;

  std::vector<Value> hairpins_;                        ///< The expected number of each size
  std::array<std::vector<Value>, kLoopKinds> shapes_;  ///< The expected number of each shape
};

}  // namespace pleat::rna
