#include "predict/distogram_folding.h"

#include <ATen/Parallel.h>

#include "predict/distance_potential.h"
#include "predict/lbfgs.h"
#include "predict/torsion_chain.h"

namespace pleat {
namespace {

/// The first round folds starts from the prior. Each later one takes the best chains so far, and
/// descends again from a noisy copy and from the mirror image of each.
constexpr int64_t kRounds = 3;
constexpr int64_t kStartsPerRound = 8;
constexpr double kNoise = 0.3;  ///< Radians
constexpr int kIterations = 150;
constexpr double kTolerance = 0.01;
/// Pairs are far from independent, so at full weight they would drown the prior.
constexpr double kPairWeight = 0.2;

std::span<const int64_t> integers_of(const Tensor& tensor) {
  return {tensor.const_data_ptr<int64_t>(), static_cast<size_t>(tensor.numel())};
}

/// One thread's search. It has a chain of its own to move.
struct Search {
  const DistancePotential& potential;
  TorsionChain chain;

  Minimum descend(BackboneTorsions start, int64_t separation) {
    const auto energy = [&](const BackboneTorsions& torsions, BackboneTorsions& gradient) {
      chain.set(torsions);
      const std::vector<bio::Point> points = chain.beta_carbons();
      std::vector<bio::Point> by_points(points.size());
      const double pairs = potential(points, separation, by_points);
      gradient = kPairWeight * chain.pull_back(by_points);
      return kPairWeight * pairs + chain.prior_energy(torsions, gradient);
    };
    return minimize(energy, std::move(start), kIterations, kTolerance);
  }

  /// Near pairs come first, so that helices take the prior's hand before the chain collapses.
  Minimum fold(BackboneTorsions torsions, int64_t length) {
    for (int64_t separation = 4; separation < length; separation *= 3) {
      torsions = descend(torsions, separation).point;
    }
    return descend(torsions, length);
  }
};

BackboneTorsions with_noise(BackboneTorsions torsions, Random& random) {
  for (double& angle : torsions) {
    angle += kNoise * random.normal();
  }
  return torsions;
}

FoldedBackbone to_backbone(TorsionChain chain, const BackboneTorsions& torsions, int64_t length) {
  chain.set(torsions);
  std::vector<double> rotations;
  std::vector<double> translations;
  std::vector<double> psi;
  for (int64_t residue = 0; residue < length; ++residue) {
    const auto& [rotation, translation] = chain.frame(residue);
    for (int row = 0; row < 3; ++row) {
      rotations.insert(rotations.end(), {rotation[row][0], rotation[row][1], rotation[row][2]});
      translations.push_back(translation.at(row));
    }
    psi.push_back(chain.psi(torsions, residue));
  }
  const Tensor angles = torch::tensor(psi, torch::kFloat32);
  return {{torch::tensor(rotations, torch::kFloat32).view({length, 3, 3}),
           torch::tensor(translations, torch::kFloat32).view({length, 3})},
          torch::stack({angles.sin(), angles.cos()}, -1)};
}

}  // namespace

FoldedBackbone fold_distogram(const DistanceLogits& distogram, const Residues& residues,
                              Seed seed) {
  const int64_t length = residues.count();
  const DistancePotential potential(distogram);
  const TorsionChain chain(integers_of(residues.type), integers_of(residues.index));
  std::vector<Minimum> pool;
  for (int64_t round = 0; round < kRounds; ++round) {
    std::vector<Minimum> found(kStartsPerRound);
    at::parallel_for(0, kStartsPerRound, 1, [&](int64_t begin, int64_t end) {
      Search search{potential, chain};
      for (int64_t start = begin; start < end; ++start) {
        Random random(seed.at(round).at(start));
        if (round == 0) {
          found[start] = search.fold(chain.draw(random), length);
        } else if (start % 2 == 0) {
          found[start] = search.descend(with_noise(pool[start / 2].point, random), length);
        } else {  // Negated torsions reflect the backbone, but leave each residue an L amino acid.
          found[start] = search.descend(-pool[start / 2].point, length);
        }
      }
    });
    pool.insert(pool.end(), found.begin(), found.end());
    std::ranges::stable_sort(pool, {}, &Minimum::value);
  }
  return to_backbone(chain, pool.front().point, length);
}

}  // namespace pleat
