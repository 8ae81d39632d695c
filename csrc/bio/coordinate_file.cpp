#include "bio/coordinate_file.h"

#include <set>

#include <fmt/ranges.h>
#include <gemmi/mmcif.hpp>
#include <gemmi/numb.hpp>
#include <gemmi/pdb.hpp>
#include <gemmi/read_cif.hpp>
#include <gemmi/resinfo.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bio/occupant.h"

namespace pleat::bio {
namespace {

using Lines = std::vector<std::string_view>;

/// Columns of a PDB atom record, from 0 (wwPDB format 3.3).
constexpr size_t kAltLocColumn = 16;
constexpr size_t kResidueColumn = 17;
constexpr size_t kChainColumn = 21;
constexpr size_t kNumberColumn = 22;
constexpr size_t kXColumn = 30;
constexpr size_t kCoordinateWidth = 8;
constexpr size_t kOccupancyColumn = 54;
constexpr size_t kBFactorEnd = 66;
constexpr size_t kElementEnd = 78;

bool is_atom(std::string_view line) {
  return line.starts_with("ATOM") || line.starts_with("HETATM");
}

/// gemmi would read an overflowed or shifted field as some other number.
void check_atom_record(const Path& path, size_t number, std::string_view line) {
  if (line.size() < kOccupancyColumn) {
    fail("{}:{}: the atom record is truncated: its coordinates must reach column {}", path, number,
         kOccupancyColumn);
  }
  for (size_t column = kXColumn; column < kOccupancyColumn; column += kCoordinateWidth) {
    const std::string field(trim(line.substr(column, kCoordinateWidth)));
    if (!std::isfinite(gemmi::cif::as_number(field))) {
      fail("{}:{}: the coordinate '{}' in columns {}-{} is not a finite number", path, number,
           field, column + 1, column + kCoordinateWidth);
    }
  }
}

/// Whether a last line that has no line end stops short of the atom record before it.
bool ends_in_mid_record(const Lines& all) {
  const std::string_view last = all.back();
  const auto before = std::find_if(all.rbegin() + 1, all.rend(), is_atom);
  const auto is_like = [&](std::string_view record) {
    return last.starts_with(record) || record.starts_with(last);
  };
  return !last.empty() && before != all.rend() &&
         std::ranges::any_of(Lines{"ATOM", "HETATM", "ANISOU"}, is_like) &&
         last.size() < std::min(before->size(), kElementEnd);
}

/// The usual three letters for a force field's four: Amber's NALA and CALA at the ends of a chain,
/// and GROMACS's and CHARMM's protonation states.
std::optional<std::string_view> short_residue_name(std::string_view name) {
  static const Lines kStates =
      words("ARGN ASPH ASPP CYS2 CYSH GLUH GLUP HIS1 HISA HISB HISD HISE HISH LYSH LYSN");
  if (name.back() == ' ') {
    return std::nullopt;
  }
  if (std::ranges::count(kStates, name) > 0) {
    return name.substr(0, 3);
  }
  const std::string rest(name.substr(1));
  const gemmi::ResidueInfo& info = gemmi::find_tabulated_residue(rest);
  const bool is_amino_acid = (info.is_amino_acid() && info.is_standard()) || alias_letter(rest);
  return (name[0] == 'N' || name[0] == 'C') && is_amino_acid ? std::optional(name.substr(1))
                                                             : std::nullopt;
}

/// The column before the chain id holds the fourth letter of a residue's name, or else the first of
/// a chain id of two letters. These are the ids that some record leaves in no doubt.
std::set<std::string_view> long_chain_ids(const Lines& all) {
  std::set<std::string_view> ids;
  for (const std::string_view line : all) {
    if (is_atom(line) && line[kChainColumn - 1] != ' ' && line[kChainColumn] != ' ' &&
        !short_residue_name(line.substr(kResidueColumn, 4))) {
      ids.insert(line.substr(kChainColumn - 1, 2));
    }
  }
  return ids;
}

/// The records of the first model that matter here, so that a fault in any other does no harm.
std::string essential_records(const Lines& all) {
  const std::set<std::string_view> long_ids = long_chain_ids(all);
  std::string text;
  int previous = INT_MIN;
  for (const std::string_view line : all) {
    const bool has_atoms = previous != INT_MIN;
    if (has_atoms && (line.starts_with("END") || line.starts_with("MODEL "))) {
      break;
    }
    if (is_atom(line)) {
      // Old files have an entry code and a line number where the element and the charge now go.
      std::string atom(line.substr(0, kBFactorEnd));
      if (!long_ids.contains(line.substr(kChainColumn - 1, 2))) {
        const std::string_view name = line.substr(kResidueColumn, 4);
        atom.replace(kResidueColumn, 3, short_residue_name(name).value_or(name.substr(0, 3)));
        atom[kChainColumn - 1] = ' ';
      }
      // Where the numbering starts again, gemmi would merge residues unless a TER parts them.
      const int number = gemmi::string_to_int(&atom[kNumberColumn], false, 4);
      if (number < previous && atom[kAltLocColumn] == ' ') {
        text += "TER\n";
      }
      previous = number;
      text.append(atom).append("\n");
    } else if (line.starts_with("SEQRES") || line.starts_with("MODRES") ||
               line.starts_with("TER") || line.starts_with("REMARK   2")) {
      text.append(line).append("\n");
    }
  }
  return text;
}

/// The earliest REVDAT record's date, which is written as "08-APR-99". The PDB began in 1971.
std::string pdb_release_date(const Lines& all) {
  constexpr size_t kDateColumn = 13;
  constexpr size_t kDateWidth = 9;
  constexpr std::array<std::string_view, 12> kMonths{"jan", "feb", "mar", "apr", "may", "jun",
                                                     "jul", "aug", "sep", "oct", "nov", "dec"};
  std::set<std::string> dates;
  for (const std::string_view line : all) {
    if (!line.starts_with("REVDAT") || line.size() < kDateColumn + kDateWidth) {
      continue;
    }
    const std::string date = lower_case(line.substr(kDateColumn, kDateWidth));
    const auto day = parse_number<int>(date.substr(0, 2));
    const auto month = std::ranges::find(kMonths, date.substr(3, 3));
    const auto year = parse_number<int>(date.substr(7));
    if (day && month != kMonths.end() && year) {
      dates.insert(fmt::format("{}-{:02}-{:02}", *year + (*year > 70 ? 1900 : 2000),
                               month - kMonths.begin() + 1, *day));
    }
  }
  return dates.empty() ? "" : *dates.begin();
}

CoordinateFile read_pdb(const Path& path, const Lines& all, std::string_view last) {
  int open_models = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    if (is_atom(all[i])) {
      check_atom_record(path, i + 1, all[i]);
    }
    open_models += (all[i].starts_with("MODEL ") ? 1 : 0) - (all[i].starts_with("ENDMDL") ? 1 : 0);
  }
  const bool is_open_ended = is_atom(last) || last.starts_with("ANISOU");
  if (ends_in_mid_record(all) || (is_open_ended && open_models > 0)) {
    fail("{}: the file is truncated: it stops in the middle of a record or a model", path);
  }
  return {gemmi::read_pdb_string(essential_records(all), path, {.split_chain_on_ter = true}),
          is_open_ended, pdb_release_date(all)};
}

/// In the order that AlphaFold's mmcif_parsing.py tries them.
double mmcif_resolution(gemmi::cif::Block& block) {
  for (const char* tag :
       {"_refine.ls_d_res_high", "_em_3d_reconstruction.resolution", "_reflns.d_resolution_high"}) {
    gemmi::cif::Column column = block.find_values(tag);
    if (column.length() > 0 && gemmi::cif::as_number(column[0]) > 0) {
      return gemmi::cif::as_number(column[0]);
    }
  }
  return 0;
}

/// The earliest revision, as in AlphaFold. Files from before 2017 have the second tag.
std::string mmcif_release_date(gemmi::cif::Block& block) {
  std::set<std::string> dates;
  for (const char* tag : {"_pdbx_audit_revision_history.revision_date", "_database_PDB_rev.date"}) {
    for (const std::string& value : block.find_values(tag)) {
      if (!gemmi::cif::is_null(value)) {
        dates.insert(gemmi::cif::as_string(value));
      }
    }
  }
  return dates.empty() ? "" : *dates.begin();
}

CoordinateFile read_mmcif(const Path& path, const Lines& all, std::string_view last) {
  const std::string text = fmt::format("{}\n", fmt::join(all, "\n"));
  gemmi::cif::Document document =
      gemmi::read_cif_from_memory(text.data(), text.size(), path.c_str());
  gemmi::cif::Block& block = document.blocks.at(0);
  // Scripts leave out columns that say nothing here, but that gemmi asks for.
  for (const char* tag : {"_atom_site.id", "_atom_site.type_symbol", "_atom_site.label_alt_id",
                          "_atom_site.label_asym_id"}) {
    gemmi::cif::Loop* atoms = block.find_values("_atom_site.Cartn_x").get_loop();
    if (atoms != nullptr && !atoms->has_tag(tag)) {
      atoms->add_columns({tag}, ".");
    }
  }
  // A writer that puts a '#' line between categories puts one after the last too.
  CoordinateFile file{gemmi::make_structure_from_block(block),
                      is_atom(last) && std::ranges::count(all, "#") > 0, mmcif_release_date(block)};
  file.structure.resolution = mmcif_resolution(block);
  return file;
}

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
  const std::string text = read_text(path);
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
      file = is_mmcif ? read_mmcif(path, all, *last) : read_pdb(path, all, *last);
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
