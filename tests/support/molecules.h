#pragma once

#include "bio/assembly.h"
#include "tests/support/support.h"

/// Small all-atom inputs that need no shared data.
namespace pleat::testing {

/// A dictionary with acetate, under a code that is not that of a crystallisation aid.
inline constexpr std::string_view kAcetateDictionary = R"(data_LIG
_chem_comp.id LIG
loop_
_chem_comp_atom.comp_id
_chem_comp_atom.atom_id
_chem_comp_atom.type_symbol
_chem_comp_atom.charge
_chem_comp_atom.pdbx_leaving_atom_flag
_chem_comp_atom.pdbx_model_Cartn_x_ideal
_chem_comp_atom.pdbx_model_Cartn_y_ideal
_chem_comp_atom.pdbx_model_Cartn_z_ideal
LIG C1 C 0 N 0 0 0
LIG O1 O 0 N 0.6 1.1 0
LIG O2 O -1 N 0.6 -1.1 0
LIG C2 C 0 N -1.5 0 0
loop_
_chem_comp_bond.comp_id
_chem_comp_bond.atom_id_1
_chem_comp_bond.atom_id_2
LIG C1 O1
LIG C1 O2
LIG C1 C2
)";

inline bio::Molecule acetate(const std::string& id, bio::Vec3 at) {
  const auto atom = [&](const char* name, int element, float x, float y) {
    return bio::NamedAtom{name, {at[0] + x, at[1] + y, at[2]}, element};
  };
  return {.id = id,
          .kind = bio::MoleculeKind::kLigand,
          .residues = {{.component = "LIG",
                        .atoms = {atom("C1", 6, 0, 0), atom("O1", 8, 0.6, 1.1),
                                  atom("O2", 8, 0.6, -1.1), atom("C2", 6, -1.5, 0)}}}};
}

/// Crambin, whose 46 residues have one aspartate, with two acetates beside it.
inline bio::Assembly crambin_with_acetates() {
  bio::Assembly assembly =
      bio::read_assembly(source_file("examples/demo/data/structures/1ejg_A.pdb.gz"));
  for (const auto& [id, residue] : {std::pair{"X", 5}, {"Y", 40}}) {
    bio::Vec3 at = assembly.molecules[0].residues[residue].find("CA")->position;
    at[2] += 5;
    assembly.molecules.push_back(acetate(id, at));
  }
  assembly.assign_entities();
  return assembly;
}

}  // namespace pleat::testing
