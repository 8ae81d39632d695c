#include <set>

#include <gemmi/mmcif.hpp>
#include <gemmi/numb.hpp>
#include <gemmi/read_cif.hpp>

#include "bio/coordinate_file.h"

namespace pleat::bio {
namespace {

namespace cif = gemmi::cif;

/// In the order that AlphaFold's mmcif_parsing.py tries them.
double mmcif_resolution(cif::Block& block) {
  for (const char* tag :
       {"_refine.ls_d_res_high", "_em_3d_reconstruction.resolution", "_reflns.d_resolution_high"}) {
    cif::Column column = block.find_values(tag);
    if (column.length() > 0 && cif::as_number(column[0]) > 0) {
      return cif::as_number(column[0]);
    }
  }
  return 0;
}

/// The earliest revision, as in AlphaFold. Files from before 2017 have the second tag.
std::string mmcif_release_date(cif::Block& block) {
  std::set<std::string> dates;
  for (const char* tag : {"_pdbx_audit_revision_history.revision_date", "_database_PDB_rev.date"}) {
    for (const std::string& value : block.find_values(tag)) {
      if (!cif::is_null(value)) {
        dates.insert(cif::as_string(value));
      }
    }
  }
  return dates.empty() ? "" : *dates.begin();
}

/// Scripts leave out columns that say nothing here, but that gemmi asks for.
void complete_columns(cif::Loop& atoms) {
  for (const char* tag : {"_atom_site.id", "_atom_site.type_symbol", "_atom_site.label_alt_id",
                          "_atom_site.label_asym_id"}) {
    if (!atoms.has_tag(tag)) {
      atoms.add_columns({tag}, ".");
    }
  }
  if (!atoms.has_tag("_atom_site.auth_asym_id")) {
    atoms.add_columns({"_atom_site.auth_asym_id"}, ".");
    const int label = atoms.find_tag("_atom_site.label_asym_id");
    for (size_t row = 0; row < atoms.length(); ++row) {
      atoms.val(row, atoms.width() - 1) = atoms.val(row, label);
    }
  }
}

/// For each new residue gemmi searches the run of atoms that has its chain's name, which takes
/// minutes in a box of water. So every other stretch of a long chain is read with this after its
/// name.
constexpr char kStretchMark = '\x1F';

void mark_stretches(cif::Block& block) {
  constexpr int64_t kResiduesInStretch = 2000;
  enum Column { kChain, kAuthorsNumber, kLabelsNumber };
  std::array<std::string, 3> current;
  int64_t residue = 0;
  for (auto row : block.find("_atom_site.", {"auth_asym_id", "?auth_seq_id", "?label_seq_id"})) {
    const auto value = [&](Column column) { return row.has(column) ? row[column] : ""; };
    const std::array next{row[kChain], value(kAuthorsNumber), value(kLabelsNumber)};
    residue = next[kChain] != current[kChain] ? 0 : residue + (next != current ? 1 : 0);
    current = next;
    if (residue / kResiduesInStretch % 2 == 1 && !cif::is_null(row[kChain])) {
      row[kChain] = cif::quote(row.str(kChain) + kStretchMark);
    }
  }
}

void join_stretches(gemmi::Model& model) {
  std::vector<gemmi::Chain> joined;
  for (gemmi::Chain& stretch : model.chains) {
    std::erase(stretch.name, kStretchMark);
    if (!joined.empty() && joined.back().name == stretch.name) {
      std::ranges::move(stretch.residues, std::back_inserter(joined.back().residues));
    } else {
      joined.push_back(std::move(stretch));
    }
  }
  model.chains = std::move(joined);
}

/// gemmi takes LF and CRLF, but no CR alone and no NULs after the last line.
std::string with_line_feeds(std::string_view content) {
  std::string text(content.substr(0, content.find_last_not_of('\0') + 1));
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    text[at] = text[at + 1] == '\n' ? '\r' : '\n';
  }
  text += '\n';
  return text;
}

}  // namespace

CoordinateFile read_mmcif(const Path& path, std::string_view content, const Lines& all,
                          std::string_view last) {
  const std::string text = with_line_feeds(content);
  cif::Document document = gemmi::read_cif_from_memory(text.data(), text.size(), path.c_str());
  // Refinement programs may put blocks of restraints or of general remarks first.
  const auto block = std::ranges::find_if(
      document.blocks, [](const cif::Block& each) { return each.has_tag("_atom_site.Cartn_x"); });
  if (block == document.blocks.end()) {
    return {};
  }
  if (cif::Loop* atoms = block->find_values("_atom_site.Cartn_x").get_loop()) {
    complete_columns(*atoms);
  }
  mark_stretches(*block);
  // A writer that puts a '#' line between categories puts one after the last too.
  CoordinateFile file{gemmi::make_structure_from_block(*block),
                      is_atom(last) && std::ranges::contains(all, "#"), mmcif_release_date(*block)};
  std::ranges::for_each(file.structure.models, join_stretches);
  file.structure.resolution = mmcif_resolution(*block);
  return file;
}

}  // namespace pleat::bio
