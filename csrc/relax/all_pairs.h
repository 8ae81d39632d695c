#pragma once

#include <openmm/System.h>

namespace pleat::relax {

/// Puts a force of the same value in place of the system's NonbondedForce, which must have no
/// cutoff. On a CPU, OpenMM's goes through a list of all pairs and takes six times as long.
/// The result does not depend on `threads`.
void use_own_pair_kernel(OpenMM::System& system, int threads);

}  // namespace pleat::relax
