#include "bio/assembly_writer.h"

#include <cctype>

#include <gemmi/to_pdb.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bio/placement.h"
#include "bio/written_labels.h"

namespace pleat::bio {
namespace {

/// What the columns of the PDB format hold (wwPDB format 3.3).
constexpr int64_t kMostSerials = 99'999;
constexpr int kLowestNumber = -999;
constexpr int kHighestNumber = 9999;
constexpr size_t kMostResidues = 9999;
constexpr size_t kLongestCode = 3;
constexpr size_t kLongestAtomName = 4;
constexpr float kLowestCoordinate = -999.999F;
constexpr float kHighestCoordinate = 9999.999F;

bool names_pdb(const Path& path) { return lower_case(path.extension().string()) == ".pdb"; }

template <typename... Args>
[[noreturn]] void no_room(const Path& path, fmt::format_string<Args...> what, Args&&... args) {
  fail("{}: the PDB format has no room for {}; write mmCIF (.cif)", path,
       fmt::format(what, std::forward<Args>(args)...));
}

void require_room(const Monomer& residue, const std::string& id, const Path& path) {
  if (residue.component.size() > kLongestCode) {
    no_room(path, "the component code '{}'", residue.component);
  }
  if (const int number = *author_number(residue).num;
      number < kLowestNumber || number > kHighestNumber) {
    no_room(path, "the residue number {} in chain {}", number, id);
  }
  for (const NamedAtom& atom : residue.atoms) {
    if (atom.name.size() > kLongestAtomName) {
      no_room(path, "the atom name '{}'", atom.name);
    }
    for (const float coordinate : atom.position) {
      if (!(coordinate >= kLowestCoordinate && coordinate <= kHighestCoordinate)) {
        no_room(path, "the coordinate {:.3f} in chain {}", coordinate, id);
      }
    }
  }
}

/// The records that take a serial number: atoms, and each polymer's TER.
int64_t count_serials(const Assembly& assembly, const Components& components) {
  int64_t atoms = 0;
  int64_t polymers = 0;
  std::map<std::string, int64_t> in_chains;
  int64_t expected = 0;
  for (const Molecule& molecule : assembly.molecules) {
    polymers += molecule.is_polymer() ? 1 : 0;
    for (const Monomer& residue : molecule.residues) {
      atoms += std::ssize(residue.atoms);
      if (!components.has(residue.component)) {
        continue;
      }
      const Component& component = components.at(residue.component);
      if (!in_chains.contains(residue.component)) {
        in_chains[residue.component] = std::ssize(component.in_chain().atoms);
      }
      expected +=
          molecule.is_polymer() ? in_chains[residue.component] : std::ssize(component.atoms);
    }
  }
  // The end of each polymer may keep one leaving atom.
  return polymers + (atoms > 0 ? atoms : expected + polymers);
}

void add_molecule(gemmi::Structure& file, const Molecule& molecule, BFactors b_factors) {
  gemmi::Entity& entity = file.entities.emplace_back(molecule.id);
  entity.entity_type =
      molecule.is_polymer() ? gemmi::EntityType::Polymer : gemmi::EntityType::NonPolymer;
  entity.subchains = {molecule.id};
  gemmi::Chain& chain = file.models[0].chains.emplace_back(molecule.id);
  for (const Monomer& residue : molecule.residues) {
    if (is_declared(molecule, b_factors)) {
      entity.full_sequence.push_back(residue.component);
    }
    if (residue.atoms.empty()) {
      continue;
    }
    gemmi::Residue& site = chain.residues.emplace_back();
    site.name = residue.component;
    site.seqid = author_number(residue);
    site.subchain = molecule.id;
    site.entity_type = entity.entity_type;
    site.het_flag = molecule.is_standard(residue) ? 'A' : 'H';
    if (const std::string parent = modified_parent(molecule, residue); !parent.empty()) {
      file.mod_residues.push_back(
          {.chain_name = molecule.id, .res_id = site, .parent_comp_id = parent});
    }
    for (const NamedAtom& named : residue.atoms) {
      gemmi::Atom& atom = site.atoms.emplace_back();
      atom.name = named.name;
      atom.element = gemmi::Element(named.element);
      atom.pos = gemmi::Position(to_point(named.position));
      atom.b_iso = named.b_factor;
    }
  }
}

std::string to_pdb(const Assembly& assembly, BFactors b_factors) {
  gemmi::Structure file;
  file.models.emplace_back(1);
  for (const Molecule& molecule : assembly.molecules) {
    add_molecule(file, molecule, b_factors);
  }
  const auto partner = [&](const AtomAddress& end) {
    const Monomer& residue = assembly.residue(end);
    return gemmi::AtomAddress(assembly.molecules[end.molecule].id, author_number(residue),
                              residue.component, end.atom);
  };
  for (const Link& link : assembly.links) {
    if (is_resolved(assembly, link)) {
      file.connections.push_back({.type = gemmi::Connection::Covale,
                                  .asu = gemmi::Asu::Same,
                                  .partner1 = partner(link.first),
                                  .partner2 = partner(link.second)});
    }
  }
  return gemmi::make_pdb_string(file, {.cryst1_record = false});
}

}  // namespace

void require_format_for(const Assembly& assembly, const Path& path, const Components& components) {
  if (!names_pdb(path)) {
    if (lower_case(path.extension().string()) != ".cif") {
      fail("{}: the name must end in .cif or .pdb", path);
    }
    return;
  }
  for (const Molecule& molecule : assembly.molecules) {
    if (molecule.id.size() != 1 || std::isgraph(static_cast<unsigned char>(molecule.id[0])) == 0) {
      no_room(path, "the chain name '{}'", molecule.id);
    }
    if (molecule.residues.size() > kMostResidues) {
      no_room(path, "the {} residues of chain {}", molecule.residues.size(), molecule.id);
    }
    for (const Monomer& residue : molecule.residues) {
      require_room(residue, molecule.id, path);
    }
  }
  if (count_serials(assembly, components) > kMostSerials) {
    no_room(path, "more than {} atoms", kMostSerials);
  }
}

void write_assembly(const Assembly& assembly, const Path& path, std::string_view name,
                    BFactors b_factors) {
  require_format_for(assembly, path);
  write_file(path,
             names_pdb(path) ? to_pdb(assembly, b_factors) : to_mmcif(name, assembly, b_factors));
}

}  // namespace pleat::bio
