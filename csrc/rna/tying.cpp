#include "rna/tying.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <fmt/format.h>

#include "rna/loops.h"
#include "rna/parameter_file.h"

namespace pleat::rna {
namespace {

using enum Detail;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

std::string letters(auto... bases) { return {kBases[bases]...}; }

/// The hairpins of `size` in `records`, commonest first. A sequence counts once for each.
std::vector<std::string> common_hairpins(std::span<const Record> records, int size) {
  std::map<std::string, int> counts;
  for (const Record& record : records) {
    std::set<std::string> seen;
    for (int i = 0; i < record.sequence.size(); ++i) {
      if (record.structure[i] == i + size + 1 &&
          std::count(&record.structure[i + 1], &record.structure[i + size + 1], kUnpaired) ==
              size) {
        seen.insert(record.sequence.letters.substr(i, size + 2));
      }
    }
    for (const std::string& hairpin : seen) {
      ++counts[hairpin];
    }
  }
  std::vector<std::string> hairpins;
  for (const auto& [hairpin, count] : counts) {
    if (count > 1 && Sequence{hairpin}.unknown_letters() == 0) {
      hairpins.push_back(hairpin);
    }
  }
  std::ranges::stable_sort(hairpins, std::greater(),
                           [&](const std::string& hairpin) { return counts[hairpin]; });
  return hairpins;
}

}  // namespace

Tying::Tying(Detail detail, std::span<const Record> records)
    : detail_(detail), base_(load_parameters("turner1999")), rows_(base_.values.size()) {
  tie_stacks_and_mismatches();
  tie_stem_ends();
  tie_small_loops();
  tie_sizes();
  for (const int entry :
       {kMultiUnpaired, kMultiClosing, kMultiStem, kDuplexInitiation, kTerminalAu}) {
    tie(kCoarse, entry, fmt::format("constant {}", entry));
  }
  // The cap on asymmetry keeps its ratio to the slope, so that the model stays linear.
  tie(kCoarse, kAsymmetry, "asymmetry");
  tie(kCoarse, kLargestAsymmetry, "asymmetry",
      base_.values[kLargestAsymmetry] / base_.values[kAsymmetry]);
  lowest_.back() = -base_.values[kAsymmetry] / kPerKcal;
  tie_special_hairpins(records);
}

void Tying::tie(Detail level, int entry, const std::string& name, double coefficient) {
  if (level > detail_ || name.contains('N')) {
    return;
  }
  const auto [found, is_new] = indices_.try_emplace(name, size());
  if (is_new) {
    lowest_.push_back(-kUnbounded);
    highest_.push_back(kUnbounded);
  }
  rows_[entry].push_back({found->second, coefficient});
}

void Tying::tie_below(int entry, const std::string& name, double room) {
  tie(kCoarse, entry, name);
  if (const auto found = indices_.find(name); found != indices_.end()) {
    highest_[found->second] = room / kPerKcal;
  }
}

void Tying::tie_stacks_and_mismatches() {
  for (int entry = kStack.begin; entry < kStack.end(); ++entry) {
    const auto [low, high] = std::minmax({kStack.indices(entry)[0], kStack.indices(entry)[1]});
    tie(kCoarse, entry, fmt::format("stack {} {}", kPairs[low], kPairs[high]));
    tie(kFine, entry, "stack scale", base_.values[entry] / kPerKcal);
  }
  for (const auto& [table, name] : {std::pair{kHairpinMismatch, "hairpin"},
                                    {kInteriorMismatch, "interior"},
                                    {kInterior1nMismatch, "1xn"},
                                    {kInterior23Mismatch, "2x3"}}) {
    const bool is_hairpin = table.begin == kHairpinMismatch.begin;
    for (int entry = table.begin; entry < table.end(); ++entry) {
      const auto [pair, first, second] = table.indices(entry);
      tie(kCoarse, entry, fmt::format("{} {}", name, kPairs[pair]));
      tie(kCoarse, entry, fmt::format("{} mismatch {}", name, letters(first, second)));
      tie(kFine, entry, fmt::format("{} {} {}", name, kPairs[pair], letters(first, second)));
      if (!is_hairpin) {
        tie(kFine, entry, fmt::format("any interior {} {}", kPairs[pair], letters(first, second)));
      }
    }
  }
}

void Tying::tie_stem_ends() {
  for (int entry = kMultiMismatch.begin; entry < kMultiMismatch.end(); ++entry) {
    const auto [pair, before, after] = kMultiMismatch.indices(entry);
    const std::string both = fmt::format("{} {}", kPairs[pair], letters(before, after));
    const std::string side5 = fmt::format("5' {} {}", kPairs[pair], letters(before));
    const std::string side3 = fmt::format("3' {} {}", kPairs[pair], letters(after));
    tie(kCoarse, entry, "multi " + side5);
    tie(kCoarse, entry, "multi " + side3);
    tie(kFine, entry, "multi " + both);
    tie(kFine, entry, "multi scale", base_.values[entry] / kPerKcal);

    const int exterior = kExteriorMismatch(pair, before, after);
    const double room5 = -base_.values[kDangle5(pair, before)];
    const double room3 = -base_.values[kDangle3(pair, after)];
    if (detail_ == kCoarse) {
      // In Turner 1999 the mismatch is the sum of its two dangles.
      tie_below(exterior, side5, room5);
      tie_below(exterior, side3, room3);
    } else {
      tie_below(exterior, "exterior " + both, -base_.values[exterior]);
    }
    if (after == kUnknownBase) {
      tie_below(kDangle5(pair, before), side5, room5);
    }
    if (before == kUnknownBase) {
      tie_below(kDangle3(pair, after), side3, room3);
    }
  }
}

/// One end of a small loop: its pair, and the two bases next to that.
void Tying::tie_side(int entry, std::string_view table, int pair, int first, int second) {
  tie(kCoarse, entry, fmt::format("{} {}", table, kPairs[pair]));
  tie(kCoarse, entry, fmt::format("{} mismatch {}", table, letters(first, second)));
  tie(kCoarse, entry, fmt::format("{} scale", table), base_.values[entry] / kPerKcal / 2);
  tie(kFine, entry, fmt::format("{} {} {}", table, kPairs[pair], letters(first, second)));
}

void Tying::tie_small_loops() {
  // A 1×1 or 2×2 loop is the same loop when read from its other pair, so it takes the first of its
  // two names.
  const auto name = [](int outer, int inner, auto... bases) {
    return fmt::format("{} {} {}", kPairs[outer], letters(bases...), kPairs[inner]);
  };
  for (int entry = kInterior11.begin; entry < kInterior11.end(); ++entry) {
    const auto [outer, inner, x, y] = kInterior11.indices(entry);
    tie_side(entry, "1x1", outer, x, y);
    tie_side(entry, "1x1", inner, y, x);
    tie(kFine, entry, std::min(name(outer, inner, x, y), name(inner, outer, y, x)));
  }
  for (int entry = kInterior21.begin; entry < kInterior21.end(); ++entry) {
    const auto [outer, inner, x, y, z] = kInterior21.indices(entry);
    tie_side(entry, "1x2", outer, x, z);
    tie_side(entry, "2x1", inner, y, x);
    tie(kFine, entry, "2x1 bases " + letters(x, y, z));
    tie(kFull, entry, name(outer, inner, x, y, z));
  }
  for (int entry = kInterior22.begin; entry < kInterior22.end(); ++entry) {
    const auto [outer, inner, w, x, y, z] = kInterior22.indices(entry);
    tie_side(entry, "2x2", outer, w, z);
    tie_side(entry, "2x2", inner, y, x);
    tie(kFine, entry, "2x2 bases " + std::min(letters(w, x, y, z), letters(y, z, w, x)));
    tie(kFull, entry, std::min(name(outer, inner, w, x, y, z), name(inner, outer, y, z, w, x)));
  }
}

void Tying::tie_sizes() {
  constexpr int kLargestMeasured = 9;
  for (const auto& [table, name, smallest] : {std::tuple{kHairpinSize, "hairpin", kSmallestHairpin},
                                              {kBulgeSize, "bulge", 1},
                                              {kInteriorSize, "interior", 4}}) {
    for (int size = smallest; size <= kLargestLoop; ++size) {
      tie(kCoarse, table(size), name);
      tie(kCoarse, table(size), fmt::format("{} log size", name), std::log(1.0 * size / smallest));
      tie(size <= kLargestMeasured ? kCoarse : kFine, table(size),
          fmt::format("{} {}", name, size));
    }
  }
}

/// A special hairpin follows the ordinary one of its size and mismatch, and adds a bonus.
void Tying::tie_special_hairpins(std::span<const Record> records) {
  const Model plain;
  const auto ordinary = [&](const std::string& hairpin) {
    const Sequence sequence{hairpin};
    Terms terms;
    Loops(sequence, plain).hairpin(0, sequence.size() - 1, TermList{&terms});
    return terms;
  };
  std::vector<std::string>& special = base_.special_hairpins;
  for (const int size : kSpecialSizes) {
    auto count = std::ranges::count(special, static_cast<size_t>(size) + 2,
                                    [](const std::string& hairpin) { return hairpin.size(); });
    for (const std::string& hairpin : common_hairpins(records, size)) {
      if (detail_ > kCoarse && count < kMostSpecialHairpins &&
          !std::ranges::contains(special, hairpin)) {
        base_.add_special_hairpin(hairpin, std::round(kPerKcal * base_energy(ordinary(hairpin))));
        ++count;
      }
    }
  }
  rows_.resize(base_.values.size());
  for (int i = 0; i < std::ssize(special); ++i) {
    rows_[kSpecialHairpins + i] = project(ordinary(special[i]));
    tie(kCoarse, kSpecialHairpins + i, special[i]);
  }
}

std::pair<double, double> Tying::limits(int index, double bound) const {
  return {std::max(lowest_[index], -bound), std::min(highest_[index], bound)};
}

Parameters Tying::parameters(const Vector& theta) const {
  Parameters result = base_;
  for (size_t entry = 0; entry < rows_.size(); ++entry) {
    result.values[entry] += kPerKcal * dot(rows_[entry], theta);
  }
  // A file's multiloop mismatches cannot be positive, but every stem has one, so the excess can
  // move to the stem's constant without changing any energy.
  const std::span mismatches(&result.values[kMultiMismatch.begin],
                             &result.values[kMultiMismatch.end()]);
  const double excess = std::max(0.0, std::ranges::max(mismatches));
  for (double& mismatch : mismatches) {
    mismatch -= excess;
  }
  result.values[kMultiStem] += excess;
  return result;
}

Parameters Tying::rounded(const Vector& theta) const {
  Parameters result = parameters(theta);
  for (double& value : result.values) {
    value = std::round(value);
  }
  result.values[kLongLoop] = base_.values[kLongLoop];
  return result;
}

Terms Tying::project(const Terms& counts) const {
  Vector sum(size());
  for (const auto [entry, count] : counts) {
    for (const auto [index, coefficient] : rows_[entry]) {
      sum[index] += coefficient * count;
    }
  }
  Terms terms;
  for (int index = 0; index < size(); ++index) {
    if (std::abs(sum[index]) > 1e-9) {
      terms.push_back({index, sum[index]});
    }
  }
  return terms;
}

void Tying::project(const Vector& counts, Vector& sum) const {
  for (size_t entry = 0; entry < rows_.size(); ++entry) {
    for (const auto [index, coefficient] : rows_[entry]) {
      sum[index] += coefficient * counts[entry];
    }
  }
}

double Tying::base_energy(const Terms& counts) const {
  return dot(counts, base_.values) / kPerKcal;
}

double dot(const Terms& terms, const Vector& values) {
  double sum = 0;
  for (const auto [index, count] : terms) {
    sum += count * values[index];
  }
  return sum;
}

}  // namespace pleat::rna
