// The only file of this folder that is built without OpenMM.

#include "base/error.h"
#include "relax/relax.h"

namespace pleat::relax {

#ifdef PLEAT_OPENMM

void require_openmm() {}

#else

void require_openmm() {
  fail("this build cannot relax structures: it needs OpenMM and pugixml, which ./run build brings");
}

Relaxation relax(const bio::Structure& /*structure*/, const Path& /*origin*/) {
  require_openmm();
  return {};
}

#endif

}  // namespace pleat::relax
