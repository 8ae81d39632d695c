#include "relax/minimizer.h"

#include <cstdlib>

#include <dlfcn.h>
#include <openmm/LocalEnergyMinimizer.h>
#include <openmm/Platform.h>
#include <openmm/Units.h>

#include "base/files.h"
#include "relax/all_pairs.h"
#include "relax/hydrogens.h"

namespace pleat::relax {
namespace {

/// AlphaFold's: 10 kcal/mol/Å² in kJ/mol/nm², and 2.39 kcal/mol/nm in kJ/mol/nm.
const double kStiffness = 10 * OpenMM::KJPerKcal * kAngstromsPerNanometre * kAngstromsPerNanometre;
constexpr double kForceTolerance = 10;
constexpr int kMostIterations = 10'000;
constexpr int kAmberGroup = 0;
constexpr int kRestraintGroup = 1;

/// $OPENMM_PLUGIN_DIR, or the folder beside the OpenMM library that this process has loaded.
/// OpenMM's own default is /usr/local/openmm, wherever it is installed.
Path plugin_folder() {
  if (const char* chosen = std::getenv("OPENMM_PLUGIN_DIR")) {
    return chosen;
  }
  Dl_info library{};
  dladdr(&OpenMM::Platform::getOpenMMVersion(), &library);  // A static string of that library's.
  return std::filesystem::canonical(library.dli_fname).parent_path() / "plugins";
}

std::vector<OpenMM::Vec3> in_nanometres(const Molecule& molecule) {
  std::vector<OpenMM::Vec3> positions;
  for (const Atom& atom : molecule) {
    const Point point = atom.position / kAngstromsPerNanometre;
    positions.emplace_back(point.x, point.y, point.z);
  }
  return positions;
}

}  // namespace

Minimizer::Minimizer(const Molecule& molecule)
    : system_(amber_system(molecule)),
      restraints_(new OpenMM::CustomExternalForce("k / 2 * ((x-x0)^2 + (y-y0)^2 + (z-z0)^2)")) {
  system_->addForce(restraints_);
  restraints_->setForceGroup(kRestraintGroup);
  for (const char* parameter : {"k", "x0", "y0", "z0"}) {
    restraints_->addPerParticleParameter(parameter);
  }
  for (int atom = 0; atom < std::ssize(molecule); ++atom) {
    if (!molecule[atom].is_hydrogen()) {
      restraints_->addParticle(atom, {0, 0, 0, 0});
    }
  }
  [[maybe_unused]] static const std::vector<std::string> plugins =
      OpenMM::Platform::loadPluginsFromDirectory(plugin_folder());
  context_ = std::make_unique<OpenMM::Context>(*system_, integrator_);
  if (platform() == "CPU") {
    const std::string threads = context_->getPlatform().getPropertyValue(*context_, "Threads");
    use_own_pair_kernel(*system_, std::stoi(threads));
    context_->reinitialize();
  }
}

double Minimizer::energy(const Molecule& molecule) {
  context_->setPositions(in_nanometres(molecule));
  const double energy =
      context_->getState(OpenMM::State::Energy, /*enforcePeriodicBox=*/false, 1 << kAmberGroup)
          .getPotentialEnergy();
  if (!std::isfinite(energy)) {
    throw std::runtime_error("the energy is not finite, as when two atoms coincide");
  }
  return energy * OpenMM::KcalPerKJ;
}

void Minimizer::minimize(Molecule& molecule, const std::vector<bool>& restrained) {
  const std::vector<OpenMM::Vec3> start = in_nanometres(molecule);
  for (int atom = 0, term = 0; atom < std::ssize(molecule); ++atom) {
    if (!molecule[atom].is_hydrogen()) {
      restraints_->setParticleParameters(
          term++, atom,
          {restrained[atom] ? kStiffness : 0, start[atom][0], start[atom][1], start[atom][2]});
    }
  }
  restraints_->updateParametersInContext(*context_);
  context_->setPositions(start);
  OpenMM::LocalEnergyMinimizer::minimize(*context_, kForceTolerance, kMostIterations);

  const OpenMM::State end = context_->getState(OpenMM::State::Positions);
  for (size_t atom = 0; const OpenMM::Vec3& position : end.getPositions()) {
    molecule[atom++].position =
        kAngstromsPerNanometre * Point(position[0], position[1], position[2]);
  }
  // AlphaFold constrains these bonds, which OpenMM does by minimising again and again with ever
  // stiffer springs. One pass with Amber's own springs and this correction does the same job.
  set_hydrogen_bond_lengths(molecule);
}

}  // namespace pleat::relax
