#include "tools/cli/inspect_templates.h"

#include "base/file_kind.h"
#include "bio/alignment.h"
#include "bio/fasta.h"
#include "bio/templates.h"

namespace pleat::cli {
namespace {

/// For each position of the query, the coordinates of its atoms by name.
Json atoms_of(const bio::Template& laid) {
  Json residues = Json::array();
  for (const bio::ResidueAtoms& residue : laid.residues) {
    Json& atoms = residues.emplace_back(Json::object());
    for (int64_t slot = 0; slot < bio::kAtom37; ++slot) {
      if (residue.present[slot]) {
        atoms[bio::kAtomNames[slot]] = residue.positions[slot];
      }
    }
  }
  return residues;
}

Json describe(const bio::Template& laid, const bio::Placement& placement) {
  std::string aligned;
  for (const bio::Token type : laid.types) {
    aligned += bio::kLetters[type];
  }
  const auto is_resolved = [](const bio::ResidueAtoms& atoms) { return atoms.present[bio::kCA]; };
  return {{"file", Path(placement.file).filename().string()},
          {"chain", placement.chain},
          {"aligned", aligned},
          {"resolved_residues", std::ranges::count_if(laid.residues, is_resolved)}};
}

}  // namespace

Json describe_templates(const Path& file, const Path& query_file, const Path& folder,
                        bool with_atoms) {
  const std::string query = file_kind(query_file) == FileKind::kAlignment
                                ? bio::read_alignment(query_file).query
                                : bio::read_fasta(query_file).at(0).chains.at(0);
  const Path beside = std::filesystem::absolute(file).parent_path();
  const bio::TemplateSet set =
      file_kind(file) == FileKind::kStructure
          ? bio::align_template(bio::read_structure(file), file, "", query)
          : bio::read_templates(file, folder.empty() ? beside : folder, query);
  Json templates = Json::array();
  for (size_t i = 0; i < set.templates.size(); ++i) {
    templates.push_back(describe(set.templates[i], set.placements[i]));
    if (with_atoms) {
      templates.back()["atoms"] = atoms_of(set.templates[i]);
    }
  }
  return {{"kind", "templates"},
          {"query", query},
          {"templates", templates},
          {"skipped", set.skipped},
          {"duplicates", set.left_out.as_duplicates},
          {"too_short", set.left_out.as_short}};
}

}  // namespace pleat::cli
