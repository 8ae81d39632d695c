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
/// The same for `text` that is already at hand, which errors call `path`.
CoordinateFile parse_coordinate_file(std::string_view text, const Path& path);

using Lines = std::vector<std::string_view>;

inline bool is_atom(std::string_view line) {
  return line.starts_with("ATOM") || line.starts_with("HETATM");
}

/// Each format, from `all` the lines of a file and the `last` that is not blank. The result may
/// have no atoms, and gemmi's own exceptions pass through. mmCIF also needs the untrimmed
/// `content`, as a ';' ends a text field only in the first column.
CoordinateFile read_pdb(const Path& path, const Lines& all, std::string_view last);
CoordinateFile read_mmcif(const Path& path, std::string_view content, const Lines& all,
                          std::string_view last);

}  // namespace pleat::bio
