#include "bio/sites.h"

#include <gemmi/polyheur.hpp>

#include "base/limits.h"

namespace pleat::bio {
namespace {

constexpr float kLongestPeptideBond = 2.0;  ///< Å
constexpr float kLongestAlphaStep = 4.3;    ///< Å; 3.8 between neighbours

/// The costs of a placement, each far above the one before.
constexpr int64_t kAgainstNumbering = 1;
constexpr int64_t kAgainstGeometry = 1 << 10;
constexpr int64_t kAgainstSequence = 1 << 24;

std::optional<float> separation(const Site& previous, int from, const Site& next, int to) {
  const ResidueAtoms& a = previous.occupants[0].atoms;
  const ResidueAtoms& b = next.occupants[0].atoms;
  return a.present[from] && b.present[to]
             ? std::optional(distance(a.positions[from], b.positions[to]))
             : std::nullopt;
}

/// The positions that the file states through `position_of`, if all agree with the sequence.
std::optional<std::vector<int>> stated_positions(std::span<const Site> sites,
                                                 std::string_view sequence, auto position_of) {
  std::vector<int> positions;
  for (const Site& site : sites) {
    const int position = position_of(site);
    if (position <= (positions.empty() ? -1 : positions.back()) ||
        position >= std::ssize(sequence) || site.occupant_for(sequence[position]) == nullptr) {
      return std::nullopt;
    }
    positions.push_back(position);
  }
  return positions;
}

/// The cheapest placement, by dynamic programming. Site i lies at i + shift, where the shift counts
/// the unresolved residues before it and so never falls. An aligner that sees only letters cannot
/// tell where a gap lies inside a repeat; bonds and numbers can.
std::vector<int> aligned_positions(std::span<const Site> sites, std::string_view sequence) {
  const auto count = static_cast<int>(sites.size());
  const auto shifts = static_cast<int>(sequence.size()) - count + 1;
  std::vector<int64_t> costs(shifts);
  std::vector<std::vector<int>> earlier_shift(count, std::vector<int>(shifts));
  for (int i = 0; i < count; ++i) {
    const std::vector<int64_t> before = costs;
    const int missing = i > 0 ? missing_between(sites[i - 1], sites[i]) : 0;
    int cheapest = 0;  // Of the shifts below the current one.
    for (int shift = 0; shift < shifts; ++shift) {
      std::pair best{before[shift] + (missing > 0 ? kAgainstGeometry : 0), shift};
      if (shift > 0) {
        const int64_t cost = missing > 0 ? kAgainstNumbering : kAgainstGeometry;
        best = std::min(best, {before[cheapest] + cost, cheapest});
      }
      if (shift >= missing) {
        best = std::min(best, {before[shift - missing], shift - missing});
      }
      const bool agrees = sites[i].occupant_for(sequence[i + shift]) != nullptr;
      costs[shift] = best.first + (agrees ? 0 : kAgainstSequence);
      earlier_shift[i][shift] = best.second;
      cheapest = before[shift] < before[cheapest] ? shift : cheapest;
    }
  }
  std::vector<int> positions(count);
  auto shift = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
  for (int i = count - 1; i >= 0; --i) {
    positions[i] = i + shift;
    shift = earlier_shift[i][shift];
  }
  return positions;
}

}  // namespace

const Occupant* Site::occupant_for(char letter) const {
  const auto found = std::ranges::find_if(occupants, [&](const Occupant& occupant) {
    return occupant.letter == letter || occupant.letter == 'X' || letter == 'X';
  });
  return found != occupants.end() ? &*found : nullptr;
}

bool are_bonded(const Site& previous, const Site& next) {
  if (next.backbone == Backbone::kNucleic) {
    return gemmi::are_connected3(*previous.occupants[0].source, *next.occupants[0].source,
                                 gemmi::PolymerType::Rna);
  }
  return separation(previous, kC, next, kN).value_or(INFINITY) < kLongestPeptideBond ||
         separation(previous, kCA, next, kCA).value_or(INFINITY) < kLongestAlphaStep;
}

int missing_between(const Site& previous, const Site& next) {
  if (are_bonded(previous, next)) {
    return 0;
  }
  const bool is_visible =
      next.backbone == Backbone::kNucleic || separation(previous, kCA, next, kCA).has_value();
  constexpr int64_t kMost = 9999;  // Keeps sums of gaps far from overflow.
  const int64_t by_number = int64_t{next.number} - previous.number - 1;
  return static_cast<int>(std::clamp<int64_t>(by_number, is_visible ? 1 : 0, kMost));
}

std::optional<std::vector<int>> place_sites(std::span<const Site> sites,
                                            std::string_view sequence) {
  const auto by_index = [](const Site& site) { return site.index.value_or(-1); };
  const auto by_number = [](const Site& site) { return std::max(site.number, 0) - 1; };
  if (auto positions = stated_positions(sites, sequence, by_index)) {
    return positions;
  }
  if (auto positions = stated_positions(sites, sequence, by_number)) {
    return positions;
  }
  if (std::ssize(sites) * (std::ssize(sequence) - std::ssize(sites)) > limits::kPlacements) {
    return std::nullopt;
  }
  return aligned_positions(sites, sequence);
}

}  // namespace pleat::bio
