#include "metrics/lddt.h"

#include <stdexcept>

namespace pleat::metrics {

double lddt_ca(const bio::Chain& model, const bio::Chain& native) {
  using bio::kCA;
  if (model.residues.size() != native.residues.size()) {
    throw std::invalid_argument("lddt_ca needs chains of one length");
  }
  const auto apart = [](const bio::Chain& chain, size_t i, size_t j) {
    const bio::ResidueAtoms& a = chain.residues[i];
    const bio::ResidueAtoms& b = chain.residues[j];
    return a.present[kCA] && b.present[kCA] ? bio::distance(a.positions[kCA], b.positions[kCA])
                                            : INFINITY;
  };
  int64_t checks = 0;
  int64_t passed = 0;
  for (size_t i = 0; i < native.residues.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (const float expected = apart(native, i, j); expected < kLddtRadius) {
        const float error = std::abs(apart(model, i, j) - expected);
        checks += std::ssize(kLddtThresholds);
        passed +=
            std::ranges::count_if(kLddtThresholds, [&](float limit) { return error < limit; });
      }
    }
  }
  return checks > 0 ? static_cast<double>(passed) / static_cast<double>(checks) : 0;
}

}  // namespace pleat::metrics
