#include "bio/assembly.h"

#include <map>
#include <ranges>

#include <gemmi/elem.hpp>
#include <gemmi/resinfo.hpp>

#include "bio/components.h"
#include "bio/occupant.h"

namespace pleat::bio {
namespace {

/// In the order of PDB entries, with the atoms that only a modified residue has before OXT.
std::vector<NamedAtom> named_atoms(const ResidueAtoms& atoms, Token type, float b_factor) {
  std::vector<NamedAtom> named;
  std::bitset<kAtom37> left = atoms.present;
  const auto add = [&](int64_t slot) {
    if (left[slot]) {
      left.reset(slot);
      const std::string name(kAtomNames[slot]);
      named.push_back({name, atoms.positions[slot],
                       gemmi::Element(name.substr(0, 1)).atomic_number(), b_factor});
    }
  };
  std::ranges::for_each(std::array{kN, kCA, kC, kO, kCB}, add);
  std::ranges::for_each(residue(type).atoms, add, &Atom::atom37);
  for (int64_t slot = 0; slot < kAtom37; ++slot) {
    add(slot);
  }
  return named;
}

Molecule to_molecule(const Chain& chain) {
  Molecule molecule{.id = chain.id.empty() ? "A" : chain.id, .author_id = chain.id};
  const std::vector<Token> types = residue_types(chain.sequence);
  const std::vector<std::string> components = reference_components(chain);
  for (int32_t i = 0; i < std::ssize(types); ++i) {
    const char* spelled = gemmi::expand_one_letter(chain.sequence[i], gemmi::ResidueKind::AA);
    const std::string of_letter = spelled != nullptr ? spelled : "UNK";
    Monomer monomer{.component = components.empty() ? of_letter : components[i],
                    .letter = chain.sequence[i],
                    .index = chain.residue_index.empty() ? i : chain.residue_index[i],
                    .number = chain.numbers.empty() ? "" : chain.numbers[i],
                    .b_factor = chain.b_factors.empty() ? 0 : chain.b_factors[i]};
    if (!chain.residues.empty()) {
      monomer.atoms = named_atoms(chain.residues[i], types[i], monomer.b_factor);
    }
    molecule.residues.push_back(std::move(monomer));
  }
  return molecule;
}

Chain to_chain(const Molecule& molecule) {
  Chain chain{.id = molecule.id, .sequence = molecule.sequence()};
  for (const Monomer& monomer : molecule.residues) {
    ResidueAtoms& atoms = chain.residues.emplace_back();
    for (const NamedAtom& atom : monomer.atoms) {
      if (const int slot = slot_of(atom.name, monomer.letter); slot < kAtom37) {
        atoms.present.set(slot);
        atoms.positions[slot] = atom.position;
      }
    }
    const bool needs_number = monomer.number.empty() && !monomer.atoms.empty();
    chain.components.push_back(monomer.component);
    chain.numbers.push_back(needs_number ? std::to_string(monomer.index + 1) : monomer.number);
    chain.residue_index.push_back(monomer.index);
    chain.b_factors.push_back(monomer.b_factor);
  }
  return chain;
}

}  // namespace

const NamedAtom* Monomer::find(std::string_view name) const {
  const auto found = std::ranges::find(atoms, name, &NamedAtom::name);
  return found == atoms.end() ? nullptr : &*found;
}

float Monomer::mean_b_factor() const {
  double sum = 0;
  for (const NamedAtom& atom : atoms) {
    sum += atom.b_factor;
  }
  return atoms.empty() ? 0 : static_cast<float>(sum / static_cast<double>(atoms.size()));
}

std::string_view kind_name(MoleculeKind kind) {
  return std::array{"protein", "rna", "dna", "ligand"}[static_cast<size_t>(kind)];
}

std::string Molecule::sequence() const {
  return {std::from_range, std::views::transform(residues, &Monomer::letter)};
}

std::string Molecule::components() const {
  std::string codes;
  for (const Monomer& monomer : residues) {
    codes.append(codes.empty() ? "" : "-").append(monomer.component);
  }
  return codes;
}

bool Molecule::is_standard(const Monomer& residue) const {
  const auto is_that_of = [&](MoleculeKind polymer) {
    return residue.component == standard_component(residue.letter, polymer);
  };
  if (kind == MoleculeKind::kProtein) {
    return is_that_of(kind);
  }
  return is_polymer() && (is_that_of(MoleculeKind::kRna) || is_that_of(MoleculeKind::kDna));
}

std::array<std::string_view, 2> Molecule::backbone_bond() const {
  if (kind == MoleculeKind::kProtein) {
    return {"C", "N"};
  }
  return {"O3'", "P"};
}

void Assembly::add_link(AtomAddress first, AtomAddress second) {
  if (second < first) {
    std::swap(first, second);
  }
  const Molecule& molecule = molecules[first.molecule];
  const auto [from, to] = molecule.backbone_bond();
  const bool is_implied = molecule.is_polymer() && first.molecule == second.molecule &&
                          residue(second).index == residue(first).index + 1 && first.atom == from &&
                          second.atom == to;
  Link link{std::move(first), std::move(second)};
  const auto place = std::lower_bound(links.begin(), links.end(), link);
  if (!is_implied && (place == links.end() || *place != link)) {
    links.insert(place, std::move(link));
  }
}

void Assembly::assign_entities() {
  std::vector<std::vector<Link>> inner_links(molecules.size());
  for (const auto& [first, second] : links) {
    if (first.molecule == second.molecule && !molecules[first.molecule].is_polymer()) {
      inner_links[first.molecule].push_back(
          {{0, first.residue, first.atom}, {0, second.residue, second.atom}});
    }
  }
  std::map<std::tuple<MoleculeKind, std::string, std::vector<Link>>, int32_t> entities;
  for (size_t i = 0; Molecule& molecule : molecules) {
    const std::tuple identity{molecule.kind, molecule.components(), inner_links[i++]};
    molecule.entity = entities.emplace(identity, entities.size()).first->second;
  }
}

Assembly to_assembly(const Structure& structure) {
  Assembly assembly{.resolution = structure.resolution, .release_date = structure.release_date};
  std::ranges::transform(structure.chains, std::back_inserter(assembly.molecules), to_molecule);
  assembly.assign_entities();
  return assembly;
}

Structure to_structure(const Assembly& assembly) {
  Structure structure{.resolution = assembly.resolution, .release_date = assembly.release_date};
  for (const Molecule& molecule : assembly.molecules) {
    if (molecule.kind == MoleculeKind::kProtein) {
      structure.chains.push_back(to_chain(molecule));
    }
  }
  return structure;
}

std::string standard_component(char letter, MoleculeKind kind) {
  if (kind == MoleculeKind::kProtein) {
    return residue(residue_types({&letter, 1})[0]).name;
  }
  const std::string_view bases = kind == MoleculeKind::kRna ? "ACGU" : "ACGT";
  const std::string prefix = kind == MoleculeKind::kRna ? "" : "D";
  return prefix + (bases.contains(letter) ? letter : 'N');
}

}  // namespace pleat::bio
