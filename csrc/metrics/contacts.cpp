#include "metrics/contacts.h"

#include <stdexcept>

namespace pleat::metrics {
namespace {

struct Pair {
  float score;
  bool is_contact;
};

}  // namespace

bio::Vec3 pseudo_beta(const bio::ResidueAtoms& atoms, char letter) {
  const bio::BackboneAtom atom = letter == 'G' ? bio::kCA : bio::kCB;
  return atoms.present[atom] ? atoms.positions[atom] : bio::Vec3{NAN, NAN, NAN};
}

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
    const bio::Vec3 first = pseudo_beta(native.residues[i], native.sequence[i]);
    for (int64_t j = i + 1; j < length; ++j) {
      const float apart = bio::distance(first, pseudo_beta(native.residues[j], native.sequence[j]));
      if (!std::isnan(apart) && place(j) - place(i) >= kContactSeparation) {
        const float score = scores[i * length + j];
        pairs.push_back({std::isnan(score) ? -INFINITY : score, apart < kContactDistance});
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
