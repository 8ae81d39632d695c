#pragma once

#include <memory>

#include <openmm/System.h>

#include "relax/molecule.h"

namespace pleat::relax {

/// The molecule under ff99SB, in vacuum and without a cutoff. It has the terms that OpenMM's
/// ForceField.createSystem gives it, and no constraints.
std::unique_ptr<OpenMM::System> amber_system(const Molecule& molecule);

}  // namespace pleat::relax
