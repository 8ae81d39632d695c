#include "rna/fold.h"

#include "base/error.h"
#include "base/parallel.h"
#include "rna/energy.h"
#include "rna/inside.h"

namespace pleat::rna {
namespace {

/// Finds which term of each of Inside's sums gave the least energy.
class Traceback {
 public:
  explicit Traceback(const Inside<MinPlus>& inside)
      : inside_(inside), structure_(inside.length, kUnpaired) {}

  Structure run() && {
    for (int i = 0; i < inside_.length; ++i) {
      i = trace_suffix(i);
    }
    while (!pairs_.empty()) {
      const auto [i, j] = pairs_.back();
      pairs_.pop_back();
      structure_[i] = j;
      structure_[j] = i;
      trace_closed(i, j);
    }
    return std::move(structure_);
  }

 private:
  /// Returns the last base of what starts at i.
  int trace_suffix(int i) {
    if (inside_.suffix[i] == inside_.suffix[i + 1]) {
      return i;
    }
    for (const int j : inside_.partners(i)) {
      if (inside_.suffix[i] ==
          inside_.exterior_stem(i, j) + inside_.closed[i][j] + inside_.suffix[j + 1]) {
        pairs_.emplace_back(i, j);
        return j;
      }
    }
    throw std::logic_error("the traceback lost its way in the exterior loop");
  }

  void trace_closed(int i, int j) {
    const float energy = inside_.closed[i][j] - inside_.pair(i, j);
    if (energy == inside_.hairpin(i, j)) {
      return;
    }
    for (int size = 0; size <= std::min(kLargestLoop, j - i - 3 - kSmallestHairpin); ++size) {
      for (int left = 0; left <= size; ++left) {
        const int k = i + 1 + left;
        const int l = j - 1 - (size - left);
        const float inner = inside_.closed[k][l];
        if (inner != MinPlus::kZero &&
            energy ==
                inner +
                    inside_.loops.interior(i, j, {left, size - left}, inside_.product()).value) {
          pairs_.emplace_back(k, l);
          return;
        }
      }
    }
    trace_multiloop(i + 1, j - 1);
  }

  /// Takes the stems of several(i, j) from left to right.
  void trace_multiloop(int first, int j) {
    const Triangle<float>* rest = &inside_.several;
    for (int i = first; i <= j; ++i) {
      const float energy = (*rest)[i][j];
      for (const int k : inside_.inner_partners(i)) {
        if (k > j) {
          break;
        }
        const float stem = inside_.multi_stem(i, k) + inside_.closed[i][k];
        if (rest == &inside_.some &&
            energy == stem + static_cast<float>(j - k) * inside_.multi_unpaired) {
          pairs_.emplace_back(i, k);
          return;
        }
        if (energy == stem + inside_.some[k + 1][j]) {
          pairs_.emplace_back(i, k);
          rest = &inside_.some;
          i = k;
          break;
        }
      }
    }
    throw std::logic_error("the traceback lost its way in a multiloop");
  }

  const Inside<MinPlus>& inside_;
  Structure structure_;
  std::vector<std::pair<int, int>> pairs_;  ///< Those whose loops are yet to be traced
};

}  // namespace

void require_foldable(std::span<const Record> records) {
  for (const Record& record : records) {
    if (record.sequence.nick > 0) {
      fail("{}: there are two strands, and folding takes one", record.place);
    }
    if (record.sequence.size() > kLongestSequence) {
      fail("{}: {} bases are more than the limit of {}", record.place, record.sequence.size(),
           kLongestSequence);
    }
  }
}

int64_t folding_threads(int64_t threads, std::span<const Record> records, bool with_ensemble) {
  const int64_t bytes_per_pair = with_ensemble ? 21 : 7;  // Measured at the longest length.
  int64_t longest = 0;
  for (const Record& record : records) {
    longest = std::max<int64_t>(longest, record.sequence.size());
  }
  return threads_that_fit(threads, bytes_per_pair * longest * longest);
}

double Margin::loss(const Structure& structure) const {
  if (known == nullptr) {
    return 0;
  }
  const int shared = count_shared_pairs(*known, structure);
  return false_pair * (count_pairs(structure) - shared) +
         missed_pair * (count_pairs(*known) - shared);
}

Folding fold(const Sequence& sequence, const Weights<MinPlus>& weights, const Margin& margin) {
  const Inside<MinPlus> inside(sequence, weights, {margin});
  Structure structure = Traceback(inside).run();
  const double energy = free_energy(sequence, structure, weights.model()) - margin.loss(structure);
  return {std::move(structure), energy};
}

}  // namespace pleat::rna
