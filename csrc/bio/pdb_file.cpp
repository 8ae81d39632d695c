#include <map>
#include <set>

#include <gemmi/atox.hpp>
#include <gemmi/numb.hpp>
#include <gemmi/pdb.hpp>
#include <gemmi/resinfo.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bio/coordinate_file.h"
#include "bio/occupant.h"

namespace pleat::bio {
namespace {

/// Columns of a PDB atom record, from 0 (wwPDB format 3.3).
constexpr size_t kAtomNameColumn = 12;
constexpr size_t kAltLocColumn = 16;
constexpr size_t kResidueColumn = 17;
constexpr size_t kChainColumn = 21;
constexpr size_t kNumberColumn = 22;
constexpr size_t kXColumn = 30;
constexpr size_t kCoordinateWidth = 8;
constexpr size_t kOccupancyColumn = 54;
constexpr size_t kBFactorEnd = 66;
constexpr size_t kElementColumn = 76;
constexpr size_t kElementEnd = 78;
constexpr size_t kRecordWidth = 80;
/// The column of the chain id in a SEQRES record.
constexpr size_t kSeqresChainColumn = 11;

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
  if (std::ranges::contains(kStates, name)) {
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

/// The lines up to the end of the first model. Files joined by `cat` have an END between them, and
/// each adds its own first model, unless it starts with a known chain as a trajectory's frames do.
Lines first_model(const Lines& all, const std::set<std::string_view>& long_ids) {
  const auto chain_of = [&](std::string_view atom) {
    const std::string_view id = atom.substr(kChainColumn - 1, 2);
    return trim(long_ids.contains(id) ? id : id.substr(1));
  };
  const auto ends_model = [](std::string_view line) {
    return line.starts_with("END") || line.starts_with("MODEL ");
  };
  const auto ends_file = [](std::string_view line) { return trim(line.substr(0, 4)) == "END"; };
  Lines kept;
  std::set<std::string_view> with_atoms;
  std::map<std::string_view, Lines::const_iterator> owners;  // The first file to name each chain
  for (auto file = all.begin(), atom = file;
       (atom = std::find_if(file, all.end(), is_atom)) != all.end();
       file = std::find_if(atom, all.end(), ends_file)) {
    if (with_atoms.contains(chain_of(*atom))) {
      continue;
    }
    for (const std::string_view line : std::span(file, std::find_if(atom, all.end(), ends_model))) {
      if (is_atom(line) && with_atoms.insert(chain_of(line)).second) {
        owners.try_emplace(chain_of(line), file);
      }
      // The parts of one entry may each have its whole header.
      if (!line.starts_with("SEQRES") || line.size() < kSeqresChainColumn ||
          owners.try_emplace(trim(line.substr(kSeqresChainColumn - 1, 2)), file).first->second ==
              file) {
        kept.push_back(line);
      }
    }
  }
  return kept;
}

/// An atom record up to its B-factor, and its element. Old files have an entry code and a line
/// number where the element and the charge now go.
std::string essential_columns(std::string_view line) {
  std::string columns(line.substr(0, kBFactorEnd));
  const std::string element(trim(line.substr(std::min(line.size(), kElementColumn), 2)));
  if (gemmi::Element(element) != gemmi::El::X &&
      element.find_first_of("0123456789") == std::string::npos) {
    columns.resize(kElementColumn + 2 - element.size(), ' ');
    columns += element;
  }
  return columns;
}

/// The records of the first model that matter here, so that a fault in any other does no harm.
std::string essential_records(const Lines& all) {
  const std::set<std::string_view> long_ids = long_chain_ids(all);
  std::string text;
  std::string_view residue;  // The columns that name the current one
  size_t residue_start = 0;  // In `text`
  int previous = INT_MIN;    // The number of the last alpha carbon's residue
  for (const std::string_view line : first_model(all, long_ids)) {
    if (is_atom(line)) {
      std::string atom = essential_columns(line);
      if (!long_ids.contains(line.substr(kChainColumn - 1, 2))) {
        const std::string_view name = line.substr(kResidueColumn, 4);
        atom.replace(kResidueColumn, 3, short_residue_name(name).value_or(name.substr(0, 3)));
        atom[kChainColumn - 1] = ' ';
      }
      if (const auto next = line.substr(kResidueColumn, kXColumn - kResidueColumn);
          next != residue) {
        residue = next;
        residue_start = text.size();
      }
      // Where the numbering starts again, gemmi would merge residues unless a TER parts them. It
      // should merge the hydrogens and side chains that some programs append.
      if (trim(line.substr(kAtomNameColumn, 4)) == "CA") {
        const int number = gemmi::string_to_int(&atom[kNumberColumn], false, 4);
        if (number < previous && atom[kAltLocColumn] == ' ') {
          text.insert(residue_start, "TER\n");
        }
        previous = number;
      }
      text.append(atom).append("\n");
    } else if (line.starts_with("SEQRES") || line.starts_with("MODRES") ||
               line.starts_with("TER") || line.starts_with("REMARK   2")) {
      text.append(line).append("\n");
    } else if (line.starts_with("LINK")) {
      text += fmt::format("{:<{}}\n", line, kRecordWidth);  // gemmi skips a short one.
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

}  // namespace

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

}  // namespace pleat::bio
