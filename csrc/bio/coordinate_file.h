#pragma once

#include <gemmi/model.hpp>

#include "base/files.h"

namespace pleat::bio {

/// A PDB or mmCIF file as gemmi reads it. Only bio's own sources see gemmi.
struct CoordinateFile {
  gemmi::Structure structure;  ///< Its first model has atoms, all at finite positions
  /// The file stops on an atom, without the line that closes the atoms of such a file.
  bool is_open_ended = false;
  std::string release_date;  ///< That of the first revision, as in Structure
};

/// Tells the two formats apart by content.
CoordinateFile read_coordinate_file(const Path& path);

}  // namespace pleat::bio
