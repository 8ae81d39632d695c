#include "relax/force_field.h"

#include <algorithm>

#include <fmt/format.h>
#include <pugixml.hpp>

namespace pleat::relax {
namespace {

/// OpenMM's file (Stanford University and the OpenMM authors), from the installed package.
constexpr const char* kAmber99sb =
#include "tables/amber99sb.xml.inc"
    ;

pugi::xml_attribute numbered(pugi::xml_node node, std::string_view name, size_t number) {
  return node.attribute(fmt::format("{}{}", name, number).c_str());
}

template <size_t Count>
Classes<Count> read_classes(pugi::xml_node node) {
  Classes<Count> classes;
  for (size_t i = 0; i < Count; ++i) {
    classes[i] = numbered(node, "class", i + 1).value();
  }
  return classes;
}

std::map<std::string, AtomType> read_types(pugi::xml_node root) {
  std::map<std::string, AtomType> types;
  for (const pugi::xml_node node : root.child("AtomTypes")) {
    types[node.attribute("name").value()] = {.atom_class = node.attribute("class").value(),
                                             .element = *node.attribute("element").value(),
                                             .mass = node.attribute("mass").as_double()};
  }
  for (const pugi::xml_node node : root.child("NonbondedForce")) {
    AtomType& type = types.at(node.attribute("type").value());
    type.charge = node.attribute("charge").as_double();
    type.sigma = node.attribute("sigma").as_double();
    type.epsilon = node.attribute("epsilon").as_double();
  }
  return types;
}

ResidueTemplate read_residue(pugi::xml_node node, const std::map<std::string, AtomType>& types) {
  ResidueTemplate residue;
  for (const pugi::xml_node atom : node.children("Atom")) {
    residue.atoms.emplace_back(atom.attribute("name").value(),
                               &types.at(atom.attribute("type").value()));
  }
  for (const pugi::xml_node bond : node.children("Bond")) {
    residue.bonds.emplace_back(residue.atoms.at(bond.attribute("from").as_uint()).first,
                               residue.atoms.at(bond.attribute("to").as_uint()).first);
  }
  return residue;
}

template <size_t Count>
std::map<Classes<Count>, Spring> read_springs(pugi::xml_node force, const char* rest) {
  std::map<Classes<Count>, Spring> springs;
  for (const pugi::xml_node node : force) {
    const Spring spring{node.attribute(rest).as_double(), node.attribute("k").as_double()};
    Classes<Count> classes = read_classes<Count>(node);
    springs.emplace(classes, spring);
    std::ranges::reverse(classes);
    springs.emplace(classes, spring);
  }
  return springs;
}

/// Rules that name all four classes go before those with a wildcard.
std::vector<TorsionRule> read_torsions(pugi::xml_node force, const char* kind) {
  std::vector<TorsionRule> rules;
  for (const pugi::xml_node node : force.children(kind)) {
    TorsionRule& rule = rules.emplace_back(TorsionRule{read_classes<4>(node)});
    for (size_t term = 1; numbered(node, "k", term); ++term) {
      if (const double height = numbered(node, "k", term).as_double(); height != 0) {
        rule.waves.push_back({numbered(node, "periodicity", term).as_int(),
                              numbered(node, "phase", term).as_double(), height});
      }
    }
  }
  std::ranges::stable_partition(rules, [](const TorsionRule& rule) {
    return std::ranges::none_of(rule.classes, &std::string::empty);
  });
  return rules;
}

ForceField read_force_field(const char* xml) {
  pugi::xml_document document;
  document.load_string(xml);
  const pugi::xml_node root = document.child("ForceField");
  const pugi::xml_node torsions = root.child("PeriodicTorsionForce");
  const pugi::xml_node nonbonded = root.child("NonbondedForce");
  ForceField field{.types = read_types(root),
                   .bonds = read_springs<2>(root.child("HarmonicBondForce"), "length"),
                   .angles = read_springs<3>(root.child("HarmonicAngleForce"), "angle"),
                   .propers = read_torsions(torsions, "Proper"),
                   .impropers = read_torsions(torsions, "Improper"),
                   .coulomb_14_scale = nonbonded.attribute("coulomb14scale").as_double(),
                   .lennard_jones_14_scale = nonbonded.attribute("lj14scale").as_double()};
  for (const pugi::xml_node node : root.child("Residues")) {
    field.residues[node.attribute("name").value()] = read_residue(node, field.types);
  }
  return field;
}

}  // namespace

const ForceField& amber99sb() {
  static const ForceField field = read_force_field(kAmber99sb);
  return field;
}

}  // namespace pleat::relax
