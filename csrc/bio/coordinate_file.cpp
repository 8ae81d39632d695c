#include "bio/coordinate_file.h"

#include "base/error.h"
#include "base/text.h"

namespace pleat::bio {
namespace {

void check_atoms(const Path& path, const gemmi::Structure& structure) {
  if (structure.models.empty() || structure.models[0].chains.empty()) {
    fail("{}: the file has no atoms; expected PDB or mmCIF coordinates", path);
  }
  for (const gemmi::const_CRA site : structure.models[0].all()) {
    if (!std::isfinite(static_cast<float>(site.atom->pos.length_sq()))) {
      fail("{}: the position of atom {} is not a finite number", path, gemmi::atom_str(site));
    }
  }
}

}  // namespace

CoordinateFile read_coordinate_file(const Path& path) {
  return parse_coordinate_file(read_text(path), path);
}

CoordinateFile parse_coordinate_file(std::string_view text, const Path& path) {
  const Lines all = lines(text);
  const auto first = std::ranges::find_if(
      all, [](std::string_view line) { return !line.empty() && line[0] != '#'; });
  const auto last =
      std::find_if_not(all.rbegin(), all.rend(), std::mem_fn(&std::string_view::empty));
  CoordinateFile file;
  if (first != all.end()) {
    const bool is_mmcif = lower_case(*first).starts_with("data_") || first->starts_with("loop_") ||
                          first->starts_with('_');
    try {
      file = is_mmcif ? read_mmcif(path, text, all, *last) : read_pdb(path, all, *last);
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      std::string_view cause = lines(error.what())[0];
      if (cause.starts_with(path.native() + ":")) {
        cause.remove_prefix(path.native().size() + 1);
      }
      fail("{}: truncated or malformed {}: {}", path, is_mmcif ? "mmCIF" : "PDB", trim(cause));
    }
  }
  check_atoms(path, file.structure);
  return file;
}

}  // namespace pleat::bio
