#include "relax/all_pairs.h"

#include <hwy/targets.h>
#include <openmm/Platform.h>

#include "relax/minimizer.h"
#include "tests/support/support.h"

namespace pleat::testing {
namespace {

class AllPairs : public ::testing::Test {
 protected:
  ~AllPairs() override { hwy::SetSupportedTargetsForTest(0); }

  /// On OpenMM's float64 platform, with its own pair force if `threads` is 0.
  OpenMM::State state(int threads) const {
    const std::unique_ptr<OpenMM::System> system = relax::amber_system(crambin);
    if (threads > 0) {
      relax::use_own_pair_kernel(*system, threads);
    }
    OpenMM::VerletIntegrator integrator(0);
    OpenMM::Context context(*system, integrator, OpenMM::Platform::getPlatformByName("Reference"));
    std::vector<OpenMM::Vec3> positions;
    for (const relax::Atom& atom : crambin) {
      const bio::Point point = atom.position / relax::kAngstromsPerNanometre;
      positions.emplace_back(point.x, point.y, point.z);
    }
    context.setPositions(positions);
    return context.getState(OpenMM::State::Energy | OpenMM::State::Forces);
  }

  // Its 642 atoms end within a vector, and its disulfides join atoms far apart in their order.
  const relax::Molecule crambin = relax::build_molecule(
      bio::read_structure(source_file("examples/demo/data/structures/1ejg_A.pdb.gz")));
};

TEST_F(AllPairs, GivesOpenMMsEnergyAndForcesOnEveryInstructionSet) {
  const OpenMM::State expected = state(0);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const OpenMM::State ours = state(1);
    EXPECT_NEAR(ours.getPotentialEnergy() / expected.getPotentialEnergy(), 1, 1e-5);
    for (size_t atom = 0; atom < crambin.size(); ++atom) {
      // In kJ/mol/nm: minimisation stops at 10.
      const OpenMM::Vec3 error = ours.getForces()[atom] - expected.getForces()[atom];
      ASSERT_LT(std::sqrt(error.dot(error)), 0.1) << hwy::TargetName(target) << " " << atom;
    }
  }
}

TEST_F(AllPairs, ThreadsChangeNoDigit) {
  const OpenMM::State one = state(1);
  const OpenMM::State three = state(3);
  EXPECT_EQ(one.getPotentialEnergy(), three.getPotentialEnergy());
  EXPECT_EQ(one.getForces(), three.getForces());
}

}  // namespace
}  // namespace pleat::testing
