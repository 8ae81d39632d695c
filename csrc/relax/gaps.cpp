#include "relax/gaps.h"

#include <cctype>
#include <numeric>

#include <fmt/ranges.h>

#include "base/log.h"
#include "bio/sites.h"
#include "metrics/atoms.h"

namespace pleat::relax {
namespace {

/// Å, from C to N. Beyond this, consecutive numbers are taken for those of a renumbered gap.
constexpr float kLongestStretchedBond = 10;

/// 52 is followed by 53 or 52A, and 52A by 53 or 52B.
bool is_numbered_next(const std::string& label, const std::string& next) {
  const int number = std::stoi(label);
  const auto code = static_cast<unsigned char>(label.back());
  return next == std::to_string(number + 1) ||
         next == fmt::format("{}{:c}", number, std::isdigit(code) != 0 ? 'A' : code + 1);
}

bio::Site site_of(const bio::Chain& chain, size_t i) {
  return {.number = std::stoi(chain.numbers[i]), .occupants = {{.atoms = chain.residues[i]}}};
}

/// How far `residue_index` should rise from residue `i` to the next.
int32_t step_after(const bio::Chain& chain, size_t i) {
  const int32_t step = chain.residue_index[i + 1] - chain.residue_index[i];
  const bio::ResidueAtoms& before = chain.residues[i];
  const bio::ResidueAtoms& after = chain.residues[i + 1];
  if (before.present.none() || after.present.none()) {
    return step;
  }
  if (is_numbered_next(chain.numbers[i], chain.numbers[i + 1])) {
    const float length = bio::distance(before.positions[bio::kC], after.positions[bio::kN]);
    return length < kLongestStretchedBond ? 1 : step;
  }
  return step > 1 ? step : 1 + bio::missing_between(site_of(chain, i), site_of(chain, i + 1));
}

}  // namespace

bool is_bonded_to_next(const bio::Chain& chain, size_t i) {
  return i + 1 < chain.residues.size() && chain.residues[i].present.any() &&
         chain.residues[i + 1].present.any() && metrics::follows_previous(chain, i + 1);
}

void settle_gaps(bio::Chain& chain, const Path& origin) {
  std::vector<int32_t> steps{chain.residue_index.front()};
  std::vector<std::string> stretched;
  for (size_t i = 0; i + 1 < chain.residues.size(); ++i) {
    steps.push_back(step_after(chain, i));
    if (steps.back() == 1 && !metrics::follows_previous(chain, i + 1)) {
      stretched.push_back(chain.numbers[i]);
    }
  }
  std::partial_sum(steps.begin(), steps.end(), chain.residue_index.begin());
  if (!stretched.empty()) {
    note("{}: chain {}: closing the stretched bond after {}; to keep a gap, skip a number there",
         origin, chain.id, fmt::join(stretched, ", "));
  }

  std::vector<std::string> gaps;
  std::optional<size_t> previous;
  for (size_t i = 0; i < chain.residues.size(); ++i) {
    if (chain.residues[i].present.any()) {
      if (previous && !is_bonded_to_next(chain, *previous)) {
        gaps.push_back(fmt::format("{} and {}", chain.numbers[*previous], chain.numbers[i]));
      }
      previous = i;
    }
  }
  if (!gaps.empty()) {
    note("{}: chain {}: leaving a gap open between {}", origin, chain.id, fmt::join(gaps, ", "));
  }
}

}  // namespace pleat::relax
