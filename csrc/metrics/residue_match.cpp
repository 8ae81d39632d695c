#include "metrics/residue_match.h"

#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "metrics/atoms.h"

namespace pleat::metrics {
namespace {

/// The scores suit two copies of one protein, which differ in a few mutations and in what is
/// resolved. An aligner that sees only letters, as gemmi's does for one of its two sequences,
/// cannot tell on which side of a gap a repeated letter belongs.
constexpr int kSame = 5;
constexpr int kDifferent = -3;

/// The cost of passing over residues of the other chain at one place in this one.
struct GapCost {
  int first;
  int further;
};
constexpr GapCost kAtBond{12, 1};
constexpr GapCost kAtBreak{2, 0};
constexpr GapCost kAtEnd{0, 0};

/// A run this long that each chain has once is taken to be the same residues.
constexpr int64_t kAnchorLength = 24;
/// In the table for two stretches that share none. A cell takes a byte.
constexpr size_t kMostCells = 500'000'000;

std::vector<GapCost> gap_costs(const bio::Chain& chain) {
  std::vector<GapCost> costs(chain.sequence.size() + 1, kAtEnd);
  for (size_t i = 1; i < chain.sequence.size(); ++i) {
    costs[i] = follows_previous(chain, i) ? kAtBond : kAtBreak;
  }
  return costs;
}

/// A stretch of a chain.
struct Stretch {
  size_t start;
  std::string_view letters;
  std::span<const GapCost> gaps;  ///< Before each letter, and after the last

  Stretch before(size_t i) const { return {start, letters.substr(0, i), gaps.first(i + 1)}; }
  Stretch from(size_t i) const { return {start + i, letters.substr(i), gaps.subspan(i)}; }

  std::optional<size_t> only_place_of(std::string_view run) const {
    const size_t place = letters.find(run);
    return place != std::string_view::npos && place == letters.rfind(run) ? std::optional(place)
                                                                          : std::nullopt;
  }
};

/// How the best alignments of two prefixes end.
struct Step {
  enum Kind : uint8_t { kPair, kSkipModel, kSkipNative };

  Kind best : 2;
  bool extends_model_skip : 1;  ///< The best that ends by skipping a residue skipped the last too
  bool extends_native_skip : 1;
};

/// Gotoh's (1982) recurrence: the steps [native + 1, model + 1].
std::vector<Step> best_steps(const Stretch& model, const Stretch& native) {
  constexpr int kNever = -(1 << 30);
  const size_t columns = model.gaps.size();
  std::vector<Step> steps(native.gaps.size() * columns);
  std::vector<int> best(columns, kNever);  // Of this row up to column j, and of the last from there
  std::vector<int> skip_native(columns, kNever);
  const auto skip = [](int& score, int opened_from, GapCost cost) {
    const bool extends = score - cost.further >= opened_from - cost.first;
    score = extends ? score - cost.further : opened_from - cost.first;
    return extends;
  };
  for (size_t i = 0; i < native.gaps.size(); ++i) {
    int diagonal = kNever;
    int skip_model = kNever;
    for (size_t j = 0; j < columns; ++j) {
      Step& step = steps[i * columns + j];
      step.extends_native_skip = skip(skip_native[j], best[j], model.gaps[j]);
      step.extends_model_skip = skip(skip_model, j > 0 ? best[j - 1] : kNever, native.gaps[i]);
      int pair = i + j == 0 ? 0 : kNever;
      if (i > 0 && j > 0) {
        pair = diagonal + (native.letters[i - 1] == model.letters[j - 1] ? kSame : kDifferent);
      }
      diagonal = std::exchange(best[j], std::max({pair, skip_model, skip_native[j]}));
      step.best = best[j] == pair         ? Step::kPair
                  : best[j] == skip_model ? Step::kSkipModel
                                          : Step::kSkipNative;
    }
  }
  return steps;
}

void align_in_full(const Stretch& model, const Stretch& native, ResidueMap& map) {
  if (model.letters.size() * native.letters.size() > kMostCells) {
    fail(
        "stretches of {} and {} residues are too unlike to align: the limit is {} pairs of "
        "residues; use --match number",
        model.letters.size(), native.letters.size(), kMostCells);
  }
  const std::vector<Step> steps = best_steps(model, native);
  size_t i = native.letters.size();
  size_t j = model.letters.size();
  Step::Kind kind = Step::kPair;
  for (bool extends = false; i > 0 && j > 0;) {
    const Step step = steps[i * model.gaps.size() + j];
    kind = extends ? kind : step.best;
    i -= kind == Step::kSkipModel ? 0 : 1;
    j -= kind == Step::kSkipNative ? 0 : 1;
    extends = (kind == Step::kSkipModel && step.extends_model_skip) ||
              (kind == Step::kSkipNative && step.extends_native_skip);
    if (kind == Step::kPair) {
      map[native.start + i] = static_cast<int>(model.start + j);
    }
  }
}

/// Splits the work at the middle of an anchor while there is one, as a full table is quadratic. The
/// search goes outwards from the model's middle.
void align(const Stretch& model, const Stretch& native, ResidueMap& map) {
  const int64_t length = std::ssize(model.letters);
  for (int64_t reach = 0; reach < length / 2; reach += kAnchorLength) {
    for (const int64_t start : {length / 2 + reach, length / 2 - reach - kAnchorLength}) {
      if (start < 0 || start + kAnchorLength > length) {
        continue;
      }
      const std::string_view run = model.letters.substr(start, kAnchorLength);
      if (const auto place = native.only_place_of(run); place && model.only_place_of(run)) {
        const size_t i = *place + kAnchorLength / 2;
        const size_t j = start + kAnchorLength / 2;
        align(model.before(j), native.before(i), map);
        align(model.from(j), native.from(i), map);
        return;
      }
    }
  }
  align_in_full(model, native, map);
}

void match_numbers(const bio::Chain& model, const bio::Chain& native, ResidueMap& map) {
  std::unordered_map<std::string_view, int> places;
  for (int i = 0; i < std::ssize(model.numbers); ++i) {
    places.emplace(model.numbers[i], i);
  }
  places.erase("");
  for (size_t i = 0; i < native.numbers.size(); ++i) {
    if (const auto place = places.extract(native.numbers[i])) {
      map[i] = place.mapped();
    }
  }
}

}  // namespace

ResidueMap match_residues(const bio::Chain& model, const bio::Chain& native, Match match) {
  ResidueMap map(native.sequence.size(), kUnmatched);
  if (match == Match::kNumber) {
    match_numbers(model, native, map);
  } else if (model.sequence == native.sequence) {
    std::iota(map.begin(), map.end(), 0);
  } else {
    align({0, model.sequence, gap_costs(model)}, {0, native.sequence, gap_costs(native)}, map);
  }
  return map;
}

}  // namespace pleat::metrics
