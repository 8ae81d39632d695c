#include "bio/all_atom_writer.h"

#include <sstream>

#include <gemmi/polyheur.hpp>
#include <gemmi/to_cif.hpp>
#include <gemmi/to_mmcif.hpp>
#include <gemmi/to_pdb.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bio/mmcif_writer.h"
#include "bio/placement.h"

namespace pleat::bio {
namespace {

bool names_pdb(const Path& path) { return lower_case(path.extension().string()) == ".pdb"; }

/// gemmi's own parser would put the insertion code in lower case.
gemmi::SeqId to_seqid(const std::string& label) {
  size_t digits = 0;
  const int number = std::stoi(label, &digits);
  return {number, digits < label.size() ? label[digits] : ' '};
}

void add_chain(gemmi::Structure& file, const Chain& chain,
               const std::vector<std::vector<NamedAtom>>& atoms) {
  // A declared sequence would close the breaks whose residues have no names.
  const bool is_declared =
      chain.residue_index.back() - chain.residue_index.front() + 1 == std::ssize(chain.sequence);
  gemmi::Entity& entity = file.entities.emplace_back(std::to_string(file.entities.size() + 1));
  entity.entity_type = gemmi::EntityType::Polymer;
  entity.polymer_type = gemmi::PolymerType::PeptideL;
  entity.subchains = {chain.id};

  gemmi::Chain& written = file.models[0].chains.emplace_back(chain.id);
  const std::vector<Token> types = residue_types(chain.sequence);
  for (int i = 0; i < std::ssize(types); ++i) {
    const std::string& component = residue(types[i]).name;
    if (is_declared) {
      entity.full_sequence.push_back(component);
    }
    if (atoms[i].empty()) {
      continue;
    }
    gemmi::Residue& site = written.residues.emplace_back();
    site.name = component;
    site.seqid = to_seqid(chain.numbers[i]);
    site.label_seq = chain.residue_index[i] - chain.residue_index.front() + 1;
    site.subchain = chain.id;
    site.entity_id = entity.name;
    site.entity_type = entity.entity_type;
    for (const auto& [name, position] : atoms[i]) {
      gemmi::Atom& atom = site.atoms.emplace_back();
      atom.name = name;
      atom.element = gemmi::Element(name.substr(0, 1));
      atom.pos = gemmi::Position(to_point(position));
      atom.b_iso = chain.b_factors[i];
    }
  }
}

std::vector<ResidueConfidence> confidence_of(const gemmi::Model& model) {
  std::vector<ResidueConfidence> residues;
  for (const gemmi::Chain& chain : model.chains) {
    for (const gemmi::Residue& site : chain.residues) {
      residues.push_back({site.subchain, *site.label_seq, site.name, site.atoms[0].b_iso});
    }
  }
  return residues;
}

std::string mmcif_text(const gemmi::Structure& file, BFactors b_factors) {
  gemmi::MmcifOutputGroups groups(true);
  groups.cell = groups.symmetry = false;
  std::ostringstream text;
  gemmi::cif::write_cif_to_stream(text, gemmi::make_mmcif_document(file, groups),
                                  gemmi::cif::Style::Pdbx);
  if (b_factors == BFactors::kPlddt) {
    text << confidence_categories(confidence_of(file.models[0]));
  }
  return text.str();
}

}  // namespace

void require_format_for(const Structure& structure, const Path& path) {
  if (!names_pdb(path) && lower_case(path.extension().string()) != ".cif") {
    fail("{}: the name must end in .cif or .pdb", path);
  }
  for (const Chain& chain : structure.chains) {
    if (names_pdb(path) && chain.id.size() > 1) {
      fail("{}: the PDB format has no room for the chain name '{}'; write .cif", path, chain.id);
    }
  }
}

void write_all_atoms(const Structure& structure, const AllAtoms& atoms, const Path& path,
                     BFactors b_factors) {
  require_format_for(structure, path);
  gemmi::Structure file;
  file.name = safe_file_name(format_stem(path));
  file.models.emplace_back(1);
  for (size_t i = 0; i < structure.chains.size(); ++i) {
    add_chain(file, structure.chains[i], atoms[i]);
  }
  write_file(path, names_pdb(path) ? gemmi::make_pdb_string(file, {.cryst1_record = false})
                                   : mmcif_text(file, b_factors));
}

}  // namespace pleat::bio
