#include "bio/all_atom_writer.h"

#include <gemmi/elem.hpp>

namespace pleat::bio {

void write_all_atoms(const Structure& structure, const AllAtoms& atoms, const Path& path,
                     BFactors b_factors) {
  Assembly assembly = to_assembly(structure);
  for (size_t chain = 0; chain < atoms.size(); ++chain) {
    for (size_t i = 0; Monomer& residue : assembly.molecules[chain].residues) {
      residue.component = standard_component(residue.letter, MoleculeKind::kProtein);
      residue.atoms = atoms[chain][i++];
      for (NamedAtom& atom : residue.atoms) {
        atom.element = gemmi::Element(atom.name.substr(0, 1)).atomic_number();
        atom.b_factor = residue.b_factor;
      }
    }
  }
  assembly.assign_entities();
  write_assembly(assembly, path, safe_file_name(format_stem(path)), b_factors);
}

}  // namespace pleat::bio
