#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "rna/fold.h"
#include "rna/loops.h"
#include "rna/matrices.h"

namespace pleat::rna {

/// The sums over all structures of every span of a sequence, in a semiring:
///
///     closed(i, j)  = hairpin + Σ interior · closed(k, l) + multi closure · several(i + 1, j - 1)
///     split(i, j)   = Σ multi stem · closed(i, k) · some(k + 1, j)
///     single(i, j)  = multi stem · closed(i, j) + single(i, j - 1) · unpaired
///     several(i, j) = unpaired · several(i + 1, j) + split(i, j)
///     some(i, j)    = unpaired · some(i + 1, j) + split(i, j) + single(i, j)
///     suffix(i)     = suffix(i + 1) + Σ exterior stem · closed(i, j) · suffix(j + 1)
///
/// Rows are filled from the last to the first. Both long sums then take whole rows at a time: split
/// adds a row of `some` for each k that pairs with i, and interior loops that are not small are a
/// convolution of the rows below, each multiplied beforehand by its inner pair's term.
template <typename Semiring>
class Inside {
 public:
  using Value = typename Semiring::Value;
  using Taps = std::vector<Tap<Value>>;

  struct ShapeWeight {
    Shape shape;
    Value weight;
  };

  struct Options {
    Margin margin;
    double shift = 0;  ///< An energy added for every base, to keep Boltzmann weights in range
    bool keep_convolutions = false;
  };

  Inside(const Sequence& sequence, const Weights<Semiring>& all_weights, const Options& options)
      : length(sequence.size()),
        weights(all_weights),
        loops(sequence, all_weights.model()),
        closed(length, Semiring::kZero),
        some(length, Semiring::kZero),
        several(length, Semiring::kZero),
        suffix(length + 1, Semiring::kOne),
        options_(options),
        inner_(kLoopKinds, Band<Value>(length, Semiring::kZero)),
        sums_(kLoopKinds, std::vector<Value>(length)),
        split_(length) {
    prepare();
    for (int i = length - 1; i >= 0; --i) {
      convolve(i);
      close_pairs(i);
      if (i > 0) {
        extend_multiloops(i);
      }
      suffix[i] = Semiring::times(shifts[1], suffix[i + 1]);
      for (const int j : partners(i)) {
        suffix[i] = Semiring::plus(
            suffix[i], Semiring::times(exterior_stem(i, j), closed[i][j], suffix[j + 1]));
      }
    }
  }

  /// The j, in ascending order, that can pair with i.
  std::span<const int> partners(int i) const {
    const std::vector<int>& all = partners_[loops.base(i)];
    return {std::ranges::upper_bound(all, i + kSmallestHairpin), all.end()};
  }

  /// partners(i) that leave room for a pair around them.
  std::span<const int> inner_partners(int i) const {
    const std::span<const int> all = partners(i);
    if (i == 0 || all.empty()) {
      return {};
    }
    return all.first(all.size() - (all.back() == length - 1 ? 1 : 0));
  }

  /// What the pair itself adds to every loop that it closes: its shift and its margin.
  Value pair(int i, int j) const {
    const Structure* known = options_.margin.known;
    return known != nullptr && (*known)[i] == j ? known_pair_ : other_pair_;
  }

  /// Whether the hairpin's energy is a term for its size plus a term for its pair.
  static bool is_plain_hairpin(int size) { return size > kSpecialSizes.back(); }

  Value hairpin(int i, int j) const {
    const int size = j - i - 1;
    return is_plain_hairpin(size)
               ? Semiring::times(hairpins_[size], loops.hairpin_closure(i, j, product()).value)
               : Semiring::times(shifts[size], loops.hairpin(i, j, product()).value);
  }
  Value closure(int kind, int from, int to) const {
    return loops.interior_closure(kind, from, to, product()).value;
  }
  Value multi_closure(int i, int j) const { return loops.multi_closure(i, j, product()).value; }
  Value multi_stem(int i, int j) const { return loops.multi_stem(i, j, product()).value; }
  Value exterior_stem(int i, int j) const { return loops.exterior_stem(i, j, product()).value; }

  /// Calls visit(shape, k, l, weight) for each small loop from (i, j) to (k, l). It is unrolled,
  /// and does not ask whether k and l can pair, as that branch cannot be predicted.
  [[gnu::always_inline]] void for_small_loops(int i, int j, const auto& visit) const {
    static constexpr std::array<Shape, 9> kShapes{
        {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 2}, {2, 1}, {2, 2}, {2, 3}, {3, 2}}};
#pragma GCC unroll 9
    for (const Shape shape : kShapes) {
      const int k = i + 1 + shape.left;
      const int l = j - 1 - shape.right;
      if (l - k > kSmallestHairpin) {
        const Value loop = loops.small_interior(i, j, shape, product()).value;
        visit(shape, k, l, Semiring::times(loop, shifts[shape.size()]));
      }
    }
  }

  auto product() const { return weights.product(); }

  const int length;
  const Weights<Semiring>& weights;
  const Loops loops;
  std::vector<Value> shifts;  ///< [number of bases]
  Value multi_unpaired;
  std::array<std::vector<ShapeWeight>, kLoopKinds> shapes;  ///< Those that are not small

  Triangle<Value> closed;   ///< i pairs with j.
  Triangle<Value> some;     ///< One or more stems of a multiloop
  Triangle<Value> several;  ///< Two or more
  std::vector<Value> suffix;
  /// On request, each kind's sum over interior loops, without the outer pair's term.
  std::array<Triangle<Value>, kLoopKinds> convolutions;

 private:
  void prepare() {
    for (int size = 0; size <= std::max(length, kLargestLoop); ++size) {
      shifts.push_back(Semiring::of(options_.shift * size));
      hairpins_.push_back(
          Semiring::times(shifts[size], Loops::hairpin_size(size, product()).value));
    }
    multi_unpaired = Semiring::times(shifts[1], weights[kMultiUnpaired]);
    const Margin& margin = options_.margin;
    known_pair_ = Semiring::times(shifts[2], Semiring::of(kPerKcal * margin.missed_pair));
    other_pair_ = Semiring::times(shifts[2], Semiring::of(-kPerKcal * margin.false_pair));
    for (int left = 0; left <= kLargestLoop; ++left) {
      for (Shape shape{left, 0}; shape.size() <= kLargestLoop; ++shape.right) {
        if (!shape.is_small()) {
          const Value loop = loops.interior_shape(shape, product()).value;
          shapes[shape.kind()].push_back({shape, Semiring::times(loop, shifts[shape.size()])});
        }
      }
    }
    for (size_t base = 0; base < kBases.size(); ++base) {
      for (int j = 0; j < length; ++j) {
        if (kPairOf[base][loops.base(j)] != kOtherPair) {
          partners_[base].push_back(j);
        }
      }
    }
    if (options_.keep_convolutions) {
      for (Triangle<Value>& convolution : convolutions) {
        convolution = Triangle<Value>(length, Semiring::kZero);
      }
    }
  }

  Value* convolution(int kind, int i) {
    return options_.keep_convolutions ? convolutions[kind][i] : sums_[kind].data();
  }

  [[gnu::flatten]] void convolve(int i) {
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      taps_.resize(shapes[kind].size());
      auto tap = taps_.begin();
      for (const auto& [shape, weight] : shapes[kind]) {
        *tap++ = {inner_[kind][i + 1 + shape.left] + i - 1 - shape.right, weight};
      }
      Value* out = convolution(kind, i) + i;
      std::fill_n(out, length - i, Semiring::kZero);
      Semiring::accumulate(out, length - i, taps_);
    }
  }

  [[gnu::flatten]] void close_pairs(int i) {
    for (const int j : partners(i)) {
      Value sum = Semiring::plus(hairpin(i, j),
                                 Semiring::times(multi_closure(i, j), several[i + 1][j - 1]));
      for_small_loops(i, j, [&](Shape, int k, int l, Value weight) {
        sum = Semiring::plus(sum, Semiring::times(weight, closed[k][l]));
      });
      for (int kind = 0; kind < kLoopKinds; ++kind) {
        sum = Semiring::plus(sum, Semiring::times(closure(kind, i, j), convolution(kind, i)[j]));
      }
      closed[i][j] = Semiring::times(pair(i, j), sum);
    }
    for (int kind = 0; kind < kLoopKinds; ++kind) {
      Value* row = inner_[kind][i];
      std::fill(row + i, row + length, Semiring::kZero);
      for (const int j : inner_partners(i)) {
        row[j] = Semiring::times(closed[i][j], closure(kind, j, i));
      }
    }
  }

  void extend_multiloops(int i) {
    std::fill(split_.begin() + i, split_.end(), Semiring::kZero);
    const std::span<const int> ends = inner_partners(i);
    auto end = ends.begin();
    Value single = Semiring::kZero;
    for (int j = i; j < length; ++j) {
      single = Semiring::times(single, multi_unpaired);
      several[i][j] = Semiring::plus(split_[j], Semiring::times(multi_unpaired, several[i + 1][j]));
      some[i][j] = Semiring::plus(Semiring::plus(split_[j], single),
                                  Semiring::times(multi_unpaired, some[i + 1][j]));
      if (end == ends.end() || *end != j) {
        continue;
      }
      ++end;
      // A stem that is no better than another way to fill its span is never needed for the least
      // energy, which spares most rows (Wexler, Zilberstein and Ziv-Ukelson 2007).
      const Value stem = Semiring::times(multi_stem(i, j), closed[i][j]);
      if (Semiring::matters(stem, some[i][j])) {
        single = Semiring::plus(single, stem);
        some[i][j] = Semiring::plus(some[i][j], stem);
        const Tap<Value> tap{some[j + 1] + j + 1, stem};
        Semiring::accumulate(&split_[j + 1], length - j - 1, {&tap, 1});
      }
    }
  }

  Options options_;
  Value known_pair_;
  Value other_pair_;
  std::vector<Value> hairpins_;  ///< [size]
  std::array<std::vector<int>, kBases.size()> partners_;
  std::vector<Band<Value>> inner_;  ///< [kind]: closed, times its term as an inner pair
  std::vector<std::vector<Value>> sums_;
  std::vector<Value> split_;
  Taps taps_;
};

}  // namespace pleat::rna
