#pragma once

#include <gemmi/seqid.hpp>

#include "bio/assembly_writer.h"

/// What the writers of mmCIF and PDB agree on.
namespace pleat::bio {

/// gemmi's own parser would put the insertion code in lower case.
inline gemmi::SeqId author_number(const Monomer& residue) {
  if (residue.number.empty()) {
    return {residue.index + 1, ' '};
  }
  const size_t digits = residue.number.find_first_not_of("-0123456789");
  const char code = digits == std::string::npos ? ' ' : residue.number[digits];
  // A file with no numbers gives "?".
  return digits == 0 ? gemmi::SeqId(residue.index + 1, ' ')
                     : gemmi::SeqId(std::stoi(residue.number), code);
}

/// Whether the file lists a polymer's sequence. That would close the breaks whose residues have no
/// names, but a prediction's sequence is whole.
inline bool is_declared(const Molecule& molecule, BFactors b_factors) {
  const std::vector<Monomer>& residues = molecule.residues;
  return molecule.is_polymer() &&
         (b_factors == BFactors::kPlddt ||
          residues.back().index - residues.front().index + 1 == std::ssize(residues));
}

/// The standard residue that a polymer's residue modifies; empty if there is none.
inline std::string modified_parent(const Molecule& molecule, const Monomer& residue) {
  if (!molecule.is_polymer() || molecule.is_standard(residue)) {
    return "";
  }
  if (molecule.kind != MoleculeKind::kProtein) {
    const std::string prefix = molecule.kind == MoleculeKind::kDna ? "D" : "";
    return residue.letter == 'N' ? "" : prefix + residue.letter;
  }
  const std::string parent = standard_component(residue.letter, molecule.kind);
  return parent == "UNK" ? "" : parent;
}

/// Whether both atoms of a link are there to be written.
inline bool is_resolved(const Assembly& assembly, const Link& link) {
  return assembly.residue(link.first).find(link.first.atom) != nullptr &&
         assembly.residue(link.second).find(link.second.atom) != nullptr;
}

}  // namespace pleat::bio
