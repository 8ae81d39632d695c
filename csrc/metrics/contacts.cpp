#include "metrics/contacts.h"

#include <stdexcept>

namespace pleat::metrics {
namespace {

struct Pair {
  float score;
  bool is_contact;
};

/// The beta carbon, or glycine's alpha carbon; null if it is not resolved.
const bio::Vec3* pseudo_beta(const bio::Chain& chain, int64_t index) {
  const bio::BackboneAtom atom = chain.sequence[index] == 'G' ? bio::kCA : bio::kCB;
  const bio::ResidueAtoms& atoms = chain.residues[index];
  return atoms.present[atom] ? &atoms.positions[atom] : nullptr;
}

}  // namespace

std::optional<double> contact_precision(std::span<const float> scores, const bio::Chain& native) {
  const int64_t length = std::ssize(native.residues);
  if (std::ssize(scores) != length * length) {
    throw std::invalid_argument("contact_precision needs a score for each pair of residues");
  }
  const auto place = [&](int64_t i) {
    return native.residue_index.empty() ? i : native.residue_index[i];
  };
  std::vector<Pair> pairs;
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t j = i + 1; j < length; ++j) {
      const bio::Vec3* a = pseudo_beta(native, i);
      const bio::Vec3* b = pseudo_beta(native, j);
      if (a != nullptr && b != nullptr && place(j) - place(i) >= kContactSeparation) {
        const float score = scores[i * length + j];
        pairs.push_back(
            {std::isnan(score) ? -INFINITY : score, bio::distance(*a, *b) < kContactDistance});
      }
    }
  }
  if (pairs.empty()) {
    return std::nullopt;
  }
  // Stable, so that ties fall the same way in every standard library.
  std::ranges::stable_sort(pairs, std::greater(), &Pair::score);
  pairs.resize(std::clamp<size_t>(length / 5, 1, pairs.size()));
  return static_cast<double>(std::ranges::count_if(pairs, &Pair::is_contact)) /
         static_cast<double>(pairs.size());
}

}  // namespace pleat::metrics
