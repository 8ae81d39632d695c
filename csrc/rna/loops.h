#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "rna/parameters.h"
#include "rna/structure.h"

namespace pleat::rna {

/// How many bases are unpaired on the 5' and 3' sides of an interior loop, bulge or stack.
struct Shape {
  int left;
  int right;

  constexpr int size() const { return left + right; }
  constexpr int shorter() const { return std::min(left, right); }
  constexpr int longer() const { return std::max(left, right); }

  /// Small loops have tables that depend on both pairs at once. In the others, the energy is a
  /// term for the shape plus a term for each pair, which is what lets folding vectorise them.
  constexpr bool is_small() const { return longer() <= shorter() + 1 && shorter() <= 2; }
  /// Which term for the pairs a loop that is not small has: bulge (0), 1×n (1) or any other (2).
  constexpr int kind() const { return std::min(shorter(), 2); }
};

inline constexpr int kLoopKinds = 3;

/// The energy model: which table entries each loop of a sequence adds up, as in ViennaRNA. Every
/// function passes them to a `sum` and returns it, so that the same lines give energies, Boltzmann
/// weights and feature counts. A sum has add(entry), add(entry, count) and, to spare a branch,
/// add_if(condition, entry). Pairs have i < j.
class Loops {
 public:
  Loops(const Sequence& sequence, const Model& model) : sequence_(sequence), model_(model) {
    bases_.reserve(sequence.letters.size());
    for (const char letter : sequence.letters) {
      bases_.push_back(base_of(letter));
    }
  }

  int base(int i) const { return bases_[i]; }
  int pair(int i, int j) const { return kPairOf[bases_[i]][bases_[j]]; }

  auto hairpin(int i, int j, auto sum) const {
    if (const std::optional<int> entry = special_hairpin(i, j)) {
      sum.add(*entry);
      return sum;
    }
    return hairpin_closure(i, j, hairpin_size(j - i - 1, sum));
  }

  static auto hairpin_size(int size, auto sum) { return loop_size(kHairpinSize, size, sum); }

  auto hairpin_closure(int i, int j, auto sum) const {
    if (j - i - 1 == kSmallestHairpin) {
      return terminal(pair(i, j), sum);
    }
    sum.add(mismatch(kHairpinMismatch, i, j));
    return sum;
  }

  /// The loop between (i, j) and the one pair inside it.
  auto interior(int i, int j, Shape shape, auto sum) const {
    if (shape.is_small()) {
      return small_interior(i, j, shape, sum);
    }
    sum = interior_closure(shape.kind(), i, j, interior_shape(shape, sum));
    return interior_closure(shape.kind(), j - 1 - shape.right, i + 1 + shape.left, sum);
  }

  template <typename Sum>
  [[gnu::always_inline]] Sum small_interior(int i, int j, Shape shape, Sum sum) const {
    const int k = i + 1 + shape.left;
    const int l = j - 1 - shape.right;
    const int outer = pair(i, j);
    const int inner = pair(l, k);
    if (shape.size() <= 1) {
      sum.add(kStack(outer, inner));
      if (shape.size() == 1) {
        sum.add(kBulgeSize(1));
      }
    } else if (shape.size() == 2) {
      sum.add(kInterior11(outer, inner, base(i + 1), base(j - 1)));
    } else if (shape.size() == 3) {
      sum.add(shape.left == 1 ? kInterior21(outer, inner, base(i + 1), base(l + 1), base(j - 1))
                              : kInterior21(inner, outer, base(l + 1), base(i + 1), base(k - 1)));
    } else if (shape.size() == 4) {
      sum.add(kInterior22(outer, inner, base(i + 1), base(k - 1), base(l + 1), base(j - 1)));
    } else {
      sum.add(kInteriorSize(5));
      sum.add(kAsymmetry);
      sum.add(mismatch(kInterior23Mismatch, i, j));
      sum.add(mismatch(kInterior23Mismatch, l, k));
    }
    return sum;
  }

  auto interior_shape(Shape shape, auto sum) const {
    if (shape.kind() == 0) {
      return loop_size(kBulgeSize, shape.size(), sum);
    }
    const std::vector<double>& values = model_.parameters.values;
    const int asymmetry = shape.longer() - shape.shorter();
    if (asymmetry * values[kAsymmetry] <= values[kLargestAsymmetry]) {
      sum.add(kAsymmetry, asymmetry);
    } else {
      sum.add(kLargestAsymmetry);
    }
    return loop_size(kInteriorSize, shape.size(), sum);
  }

  /// The loop runs from `from` + 1 to `to` - 1, so an inner pair (k, l) is passed as (l, k).
  auto interior_closure(int kind, int from, int to, auto sum) const {
    if (kind == 0) {
      return terminal(pair(from, to), sum);
    }
    sum.add(kind == 1 ? mismatch(kInterior1nMismatch, from, to)
                      : mismatch(kInteriorMismatch, from, to));
    return sum;
  }

  auto multi_closure(int i, int j, auto sum) const {
    sum.add(kMultiClosing);
    return multi_stem(j, i, sum);
  }

  /// Neither i nor j may be an end of the sequence.
  auto multi_stem(int i, int j, auto sum) const {
    sum.add(kMultiStem);
    if (model_.dangles == Dangles::kBoth) {
      sum.add(kMultiMismatch(pair(i, j), base(i - 1), base(j + 1)));
    }
    return terminal(pair(i, j), sum);
  }

  /// A pair that encloses the nick between two strands is passed as (j, i).
  auto exterior_stem(int i, int j, auto sum) const {
    if (model_.dangles == Dangles::kBoth) {
      const bool has_5 = i > 0 && i != sequence_.nick;
      const bool has_3 = j + 1 < sequence_.size() && j + 1 != sequence_.nick;
      if (has_5 && has_3) {
        sum.add(kExteriorMismatch(pair(i, j), base(i - 1), base(j + 1)));
      } else if (has_5) {
        sum.add(kDangle5(pair(i, j), base(i - 1)));
      } else if (has_3) {
        sum.add(kDangle3(pair(i, j), base(j + 1)));
      }
    }
    return terminal(pair(i, j), sum);
  }

 private:
  int mismatch(const Table<3>& table, int from, int to) const {
    return table(pair(from, to), base(from + 1), base(to - 1));
  }

  template <typename Sum>
  static Sum terminal(int pair, Sum sum) {
    constexpr int kFirstWeakPair = 2;  // After CG and GC.
    sum.add_if(pair >= kFirstWeakPair, kTerminalAu);
    return sum;
  }

  template <typename Sum>
  static Sum loop_size(const Table<1>& table, int size, Sum sum) {
    sum.add(table(std::min(size, kLargestLoop)));
    if (size > kLargestLoop) {
      sum.add(kLongLoop, std::log(static_cast<double>(size) / kLargestLoop));
    }
    return sum;
  }

  std::optional<int> special_hairpin(int i, int j) const {
    const std::vector<std::string>& special = model_.parameters.special_hairpins;
    const auto found =
        std::ranges::find(special, std::string_view(sequence_.letters).substr(i, j - i + 1));
    if (found == special.end()) {
      return std::nullopt;
    }
    return kSpecialHairpins + static_cast<int>(found - special.begin());
  }

  const Sequence& sequence_;
  const Model& model_;
  std::vector<int> bases_;
};

}  // namespace pleat::rna
