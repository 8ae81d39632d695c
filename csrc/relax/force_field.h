#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

/// Amber ff99SB (Hornak et al. 2006), in OpenMM's units: nm, radians and kJ/mol.
namespace pleat::relax {

struct AtomType {
  std::string atom_class;  ///< What the bonded terms go by: "CT"
  char element;
  double mass;    ///< Da
  double charge;  ///< e
  double sigma;
  double epsilon;
};

/// A residue in one state of protonation, at one place in a chain: "ALA", "NHIE", "CCYX".
struct ResidueTemplate {
  std::vector<std::pair<std::string, const AtomType*>> atoms;
  std::vector<std::pair<std::string, std::string>> bonds;
};

struct Spring {
  double rest;
  double stiffness;
};

struct Wave {
  int periodicity;
  double phase;
  double height;
};

template <size_t Count>
using Classes = std::array<std::string, Count>;

struct TorsionRule {
  Classes<4> classes;  ///< An empty one stands for any. An improper torsion's centre comes first.
  std::vector<Wave> waves;
};

struct ForceField {
  std::map<std::string, AtomType> types;
  std::map<std::string, ResidueTemplate> residues;
  std::map<Classes<2>, Spring> bonds;   ///< In both directions
  std::map<Classes<3>, Spring> angles;  ///< In both directions
  /// Both are in order of precedence.
  std::vector<TorsionRule> propers;
  std::vector<TorsionRule> impropers;
  double coulomb_14_scale;  ///< For atoms three bonds apart
  double lennard_jones_14_scale;
};

const ForceField& amber99sb();

}  // namespace pleat::relax
