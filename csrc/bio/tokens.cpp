#include "bio/tokens.h"

#include <numeric>
#include <set>

#include "base/error.h"
#include "bio/placement.h"

namespace pleat::bio {
namespace {

/// A component as its bonds to other residues leave it.
struct BondedComponent {
  Component component;
  std::vector<Permutation> symmetries;
};

/// Marks `atom` and the leaving atoms behind it.
void drop_group(const Component& component, const std::vector<std::vector<int>>& neighbors,
                int atom, int anchor, std::vector<bool>& is_dropped) {
  is_dropped[atom] = true;
  for (const int next : neighbors[atom]) {
    if (next != anchor && !is_dropped[next] && component.atoms[next].leaving) {
      drop_group(component, neighbors, next, anchor, is_dropped);
    }
  }
}

/// The atoms through which a residue is bonded to others, once for each bond.
struct Anchors {
  std::vector<int> backbone;
  std::vector<int> linked;

  bool has(int atom) const {
    return std::ranges::count(backbone, atom) + std::ranges::count(linked, atom) > 0;
  }
};

/// Each bond displaces one leaving group from its anchor. A link spares a group that is resolved.
std::vector<bool> displaced_atoms(const Component& component, const Monomer& residue,
                                  const Anchors& anchors) {
  const std::vector<std::vector<int>> neighbors = component.graph().neighbors();
  std::vector<bool> is_dropped(component.atoms.size());
  const auto displace = [&](int anchor, const auto& can_leave) {
    for (const int atom : neighbors[anchor]) {
      if (!is_dropped[atom] && !anchors.has(atom) && can_leave(component.atoms[atom])) {
        return drop_group(component, neighbors, atom, anchor, is_dropped);
      }
    }
  };
  for (const int anchor : anchors.backbone) {
    // The dictionary does not flag these in every modified residue.
    displace(anchor, [](const ComponentAtom& atom) {
      return atom.leaving || atom.name == "OXT" || atom.name == "OP3" || atom.name == "O3P";
    });
  }
  for (const int anchor : anchors.linked) {
    displace(anchor, [&](const ComponentAtom& atom) {
      return atom.leaving && residue.find(atom.name) == nullptr;
    });
  }
  return is_dropped;
}

int32_t token_class(const Molecule& molecule, const Monomer& residue) {
  if (!molecule.is_polymer()) {
    return kUnknown;
  }
  if (molecule.kind == MoleculeKind::kProtein) {
    return residue_types({&residue.letter, 1})[0];
  }
  const bool is_dna = molecule.is_standard(residue) ? residue.component.starts_with('D')
                                                    : molecule.kind == MoleculeKind::kDna;
  const std::string_view bases = is_dna ? "AGCT" : "AGCU";
  return (is_dna ? kFirstDnaClass : kFirstRnaClass) +
         static_cast<int32_t>(std::min(bases.find(residue.letter), bases.size()));
}

/// Supplement 4.3.2. Atoms are counted from `first`.
std::optional<std::array<int32_t, 3>> frame_around(const Component& component, int atom,
                                                   int32_t first) {
  constexpr double kLeastBend = gemmi::rad(25);
  if (component.atoms.size() < 3) {
    return std::nullopt;
  }
  const auto offset = [&](int other) {
    return to_point(component.atoms[other].position) - to_point(component.atoms[atom].position);
  };
  std::vector<int> others(component.atoms.size());
  std::iota(others.begin(), others.end(), 0);
  std::erase(others, atom);
  std::ranges::partial_sort(others, others.begin() + 2, {},
                            [&](int other) { return std::pair(offset(other).length_sq(), other); });
  if (std::abs(offset(others[0]).cos_angle(offset(others[1]))) < std::cos(kLeastBend)) {
    return std::array{first + others[0], first + atom, first + others[1]};
  }
  return std::nullopt;
}

class Tokenizer {
 public:
  Tokenizer(const Assembly& assembly, const Components& components, std::string_view origin)
      : assembly_(assembly), components_(components), origin_(origin) {
    for (const Link& link : assembly.links) {
      for (const AtomAddress& end : {link.first, link.second}) {
        linked_[{end.molecule, end.residue}].push_back(find_atom(end));
      }
    }
  }

  Tokens run() && {
    for (int32_t molecule = 0; molecule < std::ssize(assembly_.molecules); ++molecule) {
      for (int32_t i = 0; i < std::ssize(assembly_.molecules[molecule].residues); ++i) {
        add_residue({molecule, i});
        add_backbone_bond({molecule, i});
      }
    }
    for (const Link& link : assembly_.links) {
      add_bond(link.first, link.second);
    }
    return std::move(result_);
  }

 private:
  using Place = std::pair<int32_t, int32_t>;  ///< Molecule and residue

  /// The place of an atom in its whole component.
  int find_atom(const AtomAddress& address) const {
    const Monomer& residue = assembly_.residue(address);
    const int atom = components_.at(residue.component).find(address.atom);
    if (atom == kNoAtom) {
      fail("{}: residue {} of molecule {} is {}, which has no heavy atom named '{}'", origin_,
           address.residue + 1, assembly_.molecules[address.molecule].id, residue.component,
           address.atom);
    }
    return atom;
  }

  Anchors anchors_of(Place place, const Component& whole) const {
    const Molecule& molecule = assembly_.molecules[place.first];
    Anchors anchors;
    if (const auto linked = linked_.find(place); linked != linked_.end()) {
      anchors.linked = linked->second;
    }
    const auto [to_next, to_previous] = molecule.backbone_bond();
    if (molecule.is_polymer() && place.second > 0) {
      anchors.backbone.push_back(whole.find(to_previous));
    }
    if (molecule.is_polymer() && place.second + 1 < std::ssize(molecule.residues)) {
      anchors.backbone.push_back(whole.find(to_next));
    }
    std::erase(anchors.backbone, kNoAtom);
    return anchors;
  }

  const BondedComponent& bonded_component(Place place) {
    const Monomer& residue = assembly_.residue({place.first, place.second});
    const Component& whole = components_.at(residue.component);
    const Anchors anchors = anchors_of(place, whole);
    const std::vector<bool> is_dropped = displaced_atoms(whole, residue, anchors);
    std::set<std::string> pinned;
    for (int atom = 0; atom < std::ssize(whole.atoms); ++atom) {
      if (anchors.has(atom)) {
        pinned.insert(whole.atoms[atom].name);
      }
    }
    // The names of these two methyl groups follow from the handedness of the atom that bears them.
    if (residue.component == "VAL" || residue.component == "LEU") {
      pinned.insert(residue.component == "VAL" ? "CG1" : "CD1");
    }
    const auto [known, is_new] = bonded_.try_emplace({residue.component, is_dropped, pinned});
    if (is_new) {
      Component component = whole.without(is_dropped);
      AtomGraph graph = component.graph();
      for (const std::string& name : pinned) {
        graph.pin(component.find(name));
      }
      known->second = {std::move(component), symmetries(graph)};
    }
    return known->second;
  }

  void add_residue(Place place) {
    const Molecule& molecule = assembly_.molecules[place.first];
    const Monomer& residue = molecule.residues[place.second];
    const auto& [component, permutations] = bonded_component(place);
    const bool is_standard = molecule.is_standard(residue);
    const auto first = static_cast<int32_t>(result_.atoms.size());
    const auto space = static_cast<int32_t>(placed_.size());
    placed_[place] = {first, &component};
    for (auto token = static_cast<int32_t>(result_.tokens.size());
         const ComponentAtom& atom : component.atoms) {
      const NamedAtom* seen = residue.find(atom.name);
      result_.atoms.push_back({atom.name, atom.element, atom.charge, atom.position, space, token,
                               seen != nullptr ? seen->position : Vec3{}, seen != nullptr});
      token += is_standard ? 0 : 1;
    }
    if (permutations.size() > 1) {
      result_.symmetries.push_back({first, permutations});
    }

    const int32_t type = token_class(molecule, residue);
    if (is_standard) {
      return add_residue_token(place, type);
    }
    for (int atom = 0; atom < std::ssize(component.atoms); ++atom) {
      result_.tokens.push_back({place.first, place.second, type, true, first + atom, 1,
                                first + atom, first + atom, frame_around(component, atom, first)});
    }
    for (const auto [from, to] : component.bonds) {
      result_.bonds.push_back({first + from, first + to});
    }
  }

  void add_residue_token(Place place, int32_t type) {
    const auto& [first, component] = placed_.at(place);
    const auto atom = [&](const char* name) {
      const AtomAddress address{place.first, place.second, name};
      find_atom(address);
      return placed_atom(address);
    };
    ModelToken token{place.first, place.second, type,
                     false,       first,        static_cast<int32_t>(component->atoms.size())};
    if (type < kFirstRnaClass) {
      token.centre = atom("CA");
      token.representative = atom(type == kGlycine ? "CA" : "CB");
      token.frame = std::array{atom("N"), atom("CA"), atom("C")};
    } else {
      constexpr std::array kRepresentatives{"C4", "C4", "C2", "C2", "C1'"};
      token.centre = atom("C1'");
      token.representative =
          atom(kRepresentatives[(type - kFirstRnaClass) % kRepresentatives.size()]);
      token.frame = std::array{atom("C1'"), atom("C3'"), atom("C4'")};
    }
    result_.tokens.push_back(token);
  }

  /// From the residue before, unless both are standard or a break parts them.
  void add_backbone_bond(Place place) {
    const auto [index, i] = place;
    const Molecule& molecule = assembly_.molecules[index];
    if (!molecule.is_polymer() || i == 0) {
      return;
    }
    const Monomer& previous = molecule.residues[i - 1];
    const Monomer& residue = molecule.residues[i];
    if (residue.index == previous.index + 1 &&
        !(molecule.is_standard(previous) && molecule.is_standard(residue))) {
      const auto [from, to] = molecule.backbone_bond();
      add_bond({index, i - 1, std::string(from)}, {index, i, std::string(to)});
    }
  }

  void add_bond(const AtomAddress& first, const AtomAddress& second) {
    const Bond bond{placed_atom(first), placed_atom(second)};
    if (bond[0] != kNoAtom && bond[1] != kNoAtom) {
      result_.bonds.push_back(bond);
    }
  }

  /// The place of an atom among all, or kNoAtom.
  int32_t placed_atom(const AtomAddress& address) const {
    const auto& [first, component] = placed_.at({address.molecule, address.residue});
    const int atom = component->find(address.atom);
    return atom == kNoAtom ? kNoAtom : first + atom;
  }

  const Assembly& assembly_;
  const Components& components_;
  std::string_view origin_;
  std::map<Place, std::vector<int>> linked_;
  /// By code, displaced atoms and pinned atoms.
  std::map<std::tuple<std::string, std::vector<bool>, std::set<std::string>>, BondedComponent>
      bonded_;
  std::map<Place, std::pair<int32_t, const Component*>> placed_;  ///< With its first atom
  Tokens result_;
};

}  // namespace

Components::Wanted wanted_components(const Assembly& assembly, const std::string& origin) {
  Components::Wanted wanted;
  for (const Molecule& molecule : assembly.molecules) {
    for (const Monomer& residue : molecule.residues) {
      wanted.try_emplace(residue.component, origin);
    }
  }
  return wanted;
}

Tokens tokenize(const Assembly& assembly, const Components& components, std::string_view origin) {
  return Tokenizer(assembly, components, origin).run();
}

Assembly with_positions(Assembly assembly, const Tokens& tokens, std::span<const Vec3> positions,
                        std::span<const float> plddt) {
  if (positions.size() != tokens.atoms.size() || plddt.size() != tokens.atoms.size()) {
    throw std::invalid_argument("with_positions needs a position and a pLDDT for each atom");
  }
  const auto residue_of = [&](const ModelToken& token) -> Monomer& {
    return assembly.molecules[token.molecule].residues[token.residue];
  };
  for (const ModelToken& token : tokens.tokens) {
    residue_of(token).atoms.clear();
    residue_of(token).number.clear();  // An entry has none for its unresolved residues.
  }
  for (size_t i = 0; const ModelAtom& atom : tokens.atoms) {
    residue_of(tokens.tokens[atom.token])
        .atoms.push_back({atom.name, positions[i], atom.element, plddt[i]});
    ++i;
  }
  for (const ModelToken& token : tokens.tokens) {
    residue_of(token).b_factor = residue_of(token).mean_b_factor();
  }
  return assembly;
}

}  // namespace pleat::bio
