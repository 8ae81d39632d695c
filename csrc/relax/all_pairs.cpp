#include "relax/all_pairs.h"

#include <algorithm>
#include <cmath>

#include <openmm/NonbondedForce.h>
#include <openmm/internal/CustomCPPForceImpl.h>

#include "base/parallel.h"
#include "relax/pair_kernel.h"

namespace pleat::relax {
namespace {

using OpenMM::Vec3;

constexpr double kCoulomb = 138.93545764;  ///< 1 / 4πε₀ in kJ nm / mol e² (CODATA 2018)
constexpr size_t kAtomsPerShare = 512;
constexpr size_t kMostShares = 64;

/// Atoms three bonds apart, whose terms are scaled down.
struct ScaledPair {
  int first = 0;
  int second = 0;
  double charges = 0;  ///< Their product
  double sigma = 0;
  double epsilon = 0;

  double add_forces(const std::vector<Vec3>& positions, std::vector<Vec3>& forces) const {
    const Vec3 offset = positions[second] - positions[first];
    const double inverse_square = 1 / offset.dot(offset);
    const double coulomb = kCoulomb * charges * std::sqrt(inverse_square);
    const double square = sigma * sigma * inverse_square;
    const double sixth = square * square * square;
    const double attraction = 4 * epsilon * sixth;
    const Vec3 force = offset * ((attraction * (12 * sixth - 6) + coulomb) * inverse_square);
    forces[first] -= force;
    forces[second] += force;
    return attraction * (sixth - 1) + coulomb;
  }
};

class AllPairs : public OpenMM::Force {
 public:
  AllPairs(const OpenMM::NonbondedForce& nonbonded, int threads)
      : threads_(threads), excepted_(nonbonded.getNumParticles()) {
    for (auto* values : {&parameters_.charge, &parameters_.radius, &parameters_.depth}) {
      values->resize((excepted_.size() + kAtomTile - 1) / kAtomTile * kAtomTile);
    }
    for (int atom = 0; atom < nonbonded.getNumParticles(); ++atom) {
      double charge = 0;
      double sigma = 0;
      double epsilon = 0;
      nonbonded.getParticleParameters(atom, charge, sigma, epsilon);
      parameters_.charge[atom] = static_cast<float>(charge * std::sqrt(kCoulomb));
      parameters_.radius[atom] = static_cast<float>(sigma / 2);
      parameters_.depth[atom] = static_cast<float>(2 * std::sqrt(epsilon));
    }
    for (int index = 0; index < nonbonded.getNumExceptions(); ++index) {
      ScaledPair pair;
      nonbonded.getExceptionParameters(index, pair.first, pair.second, pair.charges, pair.sigma,
                                       pair.epsilon);
      const auto [earlier, later] = std::minmax(pair.first, pair.second);
      excepted_[earlier].push_back(later);
      if (pair.charges != 0 || pair.epsilon != 0) {
        scaled_.push_back(pair);
      }
    }
  }

  bool usesPeriodicBoundaryConditions() const override { return false; }

 private:
  /// The pairs of every so-manyth atom with later ones.
  struct Share {
    Coordinates forces;
    double energy = 0;
  };

  struct Implementation : OpenMM::CustomCPPForceImpl {
    explicit Implementation(const AllPairs& force) : CustomCPPForceImpl(force), pairs(force) {}

    const OpenMM::Force& getOwner() const override { return pairs; }
    double computeForce(OpenMM::ContextImpl&, const std::vector<Vec3>& positions,
                        std::vector<Vec3>& forces) override {
      return pairs.compute(positions, forces);
    }

    const AllPairs& pairs;
  };

  OpenMM::ForceImpl* createImpl() const override { return new Implementation(*this); }

  Coordinates zeros() const {
    const std::vector<float> axis(parameters_.charge.size());
    return {axis, axis, axis};
  }

  Share compute_share(const Coordinates& positions, size_t first, size_t stride) const {
    Share share{zeros()};
    std::vector<float> counted(excepted_.size(), 1);
    counted.resize(parameters_.charge.size());
    for (size_t atom = first; atom < excepted_.size(); atom += stride) {
      std::ranges::for_each(excepted_[atom], [&](int other) { counted[other] = 0; });
      share.energy += add_pairs_of(atom, positions, parameters_, counted, share.forces);
      std::ranges::for_each(excepted_[atom], [&](int other) { counted[other] = 1; });
    }
    return share;
  }

  double compute(const std::vector<Vec3>& positions, std::vector<Vec3>& forces) const {
    Coordinates planes = zeros();
    for (size_t atom = 0; atom < positions.size(); ++atom) {
      for (int axis = 0; axis < 3; ++axis) {
        planes[axis][atom] = static_cast<float>(positions[atom][axis]);
      }
    }
    std::vector<Share> shares(std::min(positions.size() / kAtomsPerShare + 1, kMostShares));
    parallel_for(shares.size(), threads_, [&](size_t index) {
      shares[index] = compute_share(planes, index, shares.size());
    });

    double energy = 0;
    std::ranges::fill(forces, Vec3());
    for (const Share& share : shares) {
      energy += share.energy;
      for (size_t atom = 0; atom < forces.size(); ++atom) {
        forces[atom] += Vec3(share.forces[0][atom], share.forces[1][atom], share.forces[2][atom]);
      }
    }
    for (const ScaledPair& pair : scaled_) {
      energy += pair.add_forces(positions, forces);
    }
    return energy;
  }

  int threads_;
  PairParameters parameters_;
  std::vector<std::vector<int>> excepted_;  ///< For each atom, the later ones within three bonds
  std::vector<ScaledPair> scaled_;
};

}  // namespace

void use_own_pair_kernel(OpenMM::System& system, int threads) {
  for (int index = 0; index < system.getNumForces(); ++index) {
    if (const auto* nonbonded = dynamic_cast<OpenMM::NonbondedForce*>(&system.getForce(index))) {
      system.addForce(new AllPairs(*nonbonded, threads));  // The system owns it.
      system.removeForce(index);
      return;
    }
  }
}

}  // namespace pleat::relax
