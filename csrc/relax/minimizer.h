#pragma once

#include <openmm/Context.h>
#include <openmm/CustomExternalForce.h>
#include <openmm/VerletIntegrator.h>

#include "relax/amber_system.h"

namespace pleat::relax {

/// A molecule's force field, set up on the fastest OpenMM platform that works. Its functions take
/// that molecule, in any conformation.
class Minimizer {
 public:
  explicit Minimizer(const Molecule& molecule);

  std::string platform() const { return context_->getPlatform().getName(); }

  /// kcal/mol, without restraints. Throws if it is not finite.
  double energy(const Molecule& molecule);

  /// Moves the atoms to a minimum, with a spring holding each `restrained` one to where it starts.
  void minimize(Molecule& molecule, const std::vector<bool>& restrained);

 private:
  std::unique_ptr<OpenMM::System> system_;
  OpenMM::CustomExternalForce* restraints_;  ///< The system owns it
  OpenMM::VerletIntegrator integrator_{0};   ///< Never stepped, but a context needs one
  std::unique_ptr<OpenMM::Context> context_;
};

}  // namespace pleat::relax
