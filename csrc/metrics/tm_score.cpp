#include "metrics/tm_score.h"

#include <numeric>
#include <stdexcept>
#include <unordered_set>

#include "metrics/kernels.h"

namespace pleat::metrics {
namespace {

constexpr int kHalvings = 4;  ///< Of the chain, into ever shorter fragments
constexpr int kShortestFragment = 4;
constexpr int kRefinements = 20;
constexpr int kFewestSelected = 3;
constexpr float kWidening = 0.5;  ///< Å, of a cutoff that selects too few
/// TMscore tries a fragment at every start. A cap keeps the time linear for long chains.
constexpr int kMostStarts = 1000;

/// The distance at which a residue scores one half, in Å.
float distance_scale(int64_t length) {
  return std::max(1.24F * std::cbrt(static_cast<float>(length) - 15) - 1.8F, 0.5F);
}

/// Some residues, as the places where runs of them start and end, in turns.
using Selection = std::vector<int>;

size_t hash(const Selection& selection) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(selection.data()), selection.size() * sizeof(int)});
}

/// Superposes on a fragment, then again on the residues which that brought near, and so on, and
/// keeps the best of each score that it meets.
class Search {
 public:
  Search(std::span<const bio::Vec3> model, std::span<const bio::Vec3> native, float d0)
      : count_(static_cast<int>(model.size())),
        d0_(d0),
        tiles_((model.size() + kTileSize - 1) / kTileSize),
        sums_before_(model.size() + 1),
        squared_distances_(tiles_.size() * kTileSize) {
    for (size_t i = 0; i < model.size(); ++i) {
      tiles_[i / kTileSize].place(i % kTileSize, model[i], native[i]);
      sums_before_[i + 1] = sums_before_[i];
      sums_before_[i + 1].add(model[i], native[i]);
    }
  }

  void try_fragments(int length) {
    const int last = count_ - length;
    for (int start = 0; start <= last; start += last / kMostStarts + 1) {
      selection_ = {start, start + length};
      refine();
    }
  }

  const Closeness& best() const { return best_; }

 private:
  void refine() {
    const float cutoff = std::clamp(d0_, 4.5F, 8.F);
    superpose();
    select(cutoff - 1);
    // Most fragments soon lead to a selection that another has led to, and so to nothing new.
    for (int i = 0; i < kRefinements && tried_.insert(hash(selection_)).second; ++i) {
      superpose();
      select(cutoff + 1);
    }
  }

  void superpose() {
    Moments moments;
    for (size_t i = 0; i < selection_.size(); i += 2) {
      moments += sums_before_[selection_[i + 1]];
      moments -= sums_before_[selection_[i]];
    }
    const Closeness closeness =
        measure_closeness(tiles_, moments.superposition(), d0_, squared_distances_);
    best_.tm_sum = std::max(best_.tm_sum, closeness.tm_sum);
    for (size_t k = 0; k < kGdtCutoffs.size(); ++k) {
      best_.within[k] = std::max(best_.within[k], closeness.within[k]);
    }
  }

  /// Selects the residues under `cutoff`, widened in steps until it takes in enough of them.
  void select(float cutoff) {
    if (select_under(cutoff) < kFewestSelected && count_ > kFewestSelected) {
      std::array<float, kFewestSelected> nearest{};
      std::ranges::partial_sort_copy(std::span(squared_distances_).first(count_), nearest);
      const float steps = std::floor((std::sqrt(nearest.back()) - cutoff) / kWidening) + 1;
      select_under(cutoff + steps * kWidening);
    }
  }

  /// Returns how many residues it selected.
  int select_under(float cutoff) {
    selection_.clear();
    const std::span<const float> all = std::span(squared_distances_).first(count_);
    const auto is_near = [&](float squared) { return squared < cutoff * cutoff; };
    int selected = 0;
    for (auto start = std::ranges::find_if(all, is_near); start != all.end();) {
      const auto end = std::find_if_not(start, all.end(), is_near);
      selection_.push_back(static_cast<int>(start - all.begin()));
      selection_.push_back(static_cast<int>(end - all.begin()));
      selected += static_cast<int>(end - start);
      start = std::find_if(end, all.end(), is_near);
    }
    return selected;
  }

  int count_;
  float d0_;
  std::vector<Tile> tiles_;
  std::vector<Moments> sums_before_;  ///< Over the residues before each place
  std::vector<float> squared_distances_;
  Selection selection_;
  std::unordered_set<size_t> tried_;  ///< Hashes of selections
  Closeness best_;
};

}  // namespace

TmScores tm_scores(std::span<const bio::Vec3> model, std::span<const bio::Vec3> native,
                   int64_t length) {
  if (model.size() != native.size() || model.empty() || std::ssize(model) > length) {
    throw std::invalid_argument("tm_scores needs from one to `length` pairs of positions");
  }
  Search search(model, native, distance_scale(length));
  const auto count = static_cast<int>(model.size());
  for (int i = 0; i <= kHalvings && count >> i > kShortestFragment; ++i) {
    search.try_fragments(count >> i);
  }
  search.try_fragments(std::min(count, kShortestFragment));

  const auto& [tm_sum, within] = search.best();
  const auto residues = static_cast<double>(length);
  return {.tm_score = tm_sum / residues,
          .gdt_ts = std::accumulate(within.begin() + 1, within.end(), 0.0) / (4 * residues),
          .gdt_ha = std::accumulate(within.begin(), within.end() - 1, 0.0) / (4 * residues)};
}

}  // namespace pleat::metrics
