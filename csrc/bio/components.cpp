#include "bio/components.h"

#include <optional>
#include <ranges>
#include <set>

#include <gemmi/elem.hpp>
#include <gemmi/numb.hpp>
#include <gemmi/read_cif.hpp>

#include "base/error.h"
#include "bio/occupant.h"
#include "bio/table.h"

namespace pleat::bio {
namespace {

namespace cif = gemmi::cif;

constexpr std::string_view kConformerTable =
#include "tables/conformers.txt.inc"
    ;

constexpr std::string_view kAdvice =
    "set data.components to a Chemical Component Dictionary file that has it with coordinates, "
    "such as the wwPDB's components.cif.gz";

/// The text of the last data block of each of `names`, which are in lower case.
std::map<std::string, std::string> read_blocks(const Path& dictionary,
                                               const std::set<std::string>& names) {
  constexpr std::string_view kHeader = "data_";
  std::map<std::string, std::string> blocks;
  const auto take = [&](std::string_view block) {
    // Only the first piece of the file has anything before its header, such as a byte-order mark.
    const std::string_view line = block.substr(0, block.find('\n'));
    if (const size_t start = line.find(kHeader); start != std::string_view::npos) {
      const std::string_view rest = line.substr(start + kHeader.size());
      const std::string name = lower_case(rest.substr(0, rest.find_first_of(" \t\r")));
      if (names.contains(name)) {
        blocks[name] = block.substr(start);
      }
    }
  };
  std::string pending;
  read_chunks(dictionary, [&](std::string_view chunk) {
    size_t start = 0;
    size_t end = pending.size() - std::min(pending.size(), kHeader.size());
    pending.append(chunk);
    for (; (end = pending.find("\ndata_", end)) != std::string::npos; start = ++end) {
      take(std::string_view(pending).substr(start, end + 1 - start));
    }
    pending.erase(0, start);
  });
  take(pending);
  return blocks;
}

/// Those between the heavy atoms of `component`.
std::vector<Bond> read_bonds(cif::Block& block, const Component& component) {
  std::vector<Bond> bonds;
  for (const auto row : block.find("_chem_comp_bond.", {"atom_id_1", "atom_id_2"})) {
    const Bond bond{component.find(gemmi::to_upper(row.str(0))),
                    component.find(gemmi::to_upper(row.str(1)))};
    if (bond[0] != kNoAtom && bond[1] != kNoAtom) {
      bonds.push_back(bond);
    }
  }
  return bonds;
}

/// The heavy atoms at the positions in the columns `prefix`{x,y,z}`suffix`, if all have one.
std::optional<Component> read_conformer(cif::Block& block, const std::string& prefix,
                                        const std::string& suffix) {
  enum Column { kName, kElement, kX, kY, kZ, kCharge, kLeaving };
  const auto tag = [&](char axis) { return prefix + axis + suffix; };
  Component component;
  for (const auto row :
       block.find("_chem_comp_atom.", {"atom_id", "type_symbol", tag('x'), tag('y'), tag('z'),
                                       "?charge", "?pdbx_leaving_atom_flag"})) {
    const gemmi::Element element(row.str(kElement));
    if (element.is_hydrogen()) {
      continue;
    }
    const auto number = [&](int column) { return static_cast<float>(cif::as_number(row[column])); };
    const Vec3 position{number(kX), number(kY), number(kZ)};
    if (!std::isfinite(position[0] + position[1] + position[2])) {
      return std::nullopt;
    }
    component.atoms.push_back({.name = gemmi::to_upper(row.str(kName)),
                               .element = element.atomic_number(),
                               .charge = row.has2(kCharge) ? cif::as_int(row[kCharge]) : 0,
                               .position = position,
                               .leaving = row.has2(kLeaving) && row.str(kLeaving) == "Y"});
  }
  return component.atoms.empty() ? std::nullopt : std::optional(component);
}

Component parse_component(const std::string& text, const std::string& code,
                          const Path& dictionary) {
  std::optional<Component> component;
  try {
    cif::Document document = cif::read_string(text);
    component = read_conformer(document.blocks.at(0), "pdbx_model_Cartn_", "_ideal");
    if (!component) {
      component = read_conformer(document.blocks.at(0), "model_Cartn_", "");
    }
    if (component) {
      component->bonds = read_bonds(document.blocks.at(0), *component);
    }
  } catch (const std::exception& error) {
    fail("{}: component {} is not valid mmCIF: {}", dictionary, code, error.what());
  }
  if (!component) {
    fail("{}: component {} lacks coordinates; {}", dictionary, code, kAdvice);
  }
  for (const ComponentAtom& atom : component->atoms) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '_'; };
    if (atom.name.size() > 4 || !std::ranges::all_of(atom.name, is_plain)) {
      fail("{}: component {} has an atom named '{}'; a name is up to four letters, digits or marks",
           dictionary, code, atom.name);
    }
  }
  return *component;
}

}  // namespace

int Component::find(std::string_view name) const {
  const auto found = std::ranges::find(atoms, name, &ComponentAtom::name);
  return found == atoms.end() ? kNoAtom : static_cast<int>(found - atoms.begin());
}

AtomGraph Component::graph() const {
  AtomGraph graph{.bonds = bonds};
  std::ranges::transform(atoms, std::back_inserter(graph.labels), &ComponentAtom::element);
  return graph;
}

Component Component::without(const std::vector<bool>& is_dropped) const {
  Component rest;
  std::vector<int> places(atoms.size());
  for (size_t i = 0; i < atoms.size(); ++i) {
    places[i] = static_cast<int>(rest.atoms.size());
    if (!is_dropped[i]) {
      rest.atoms.push_back(atoms[i]);
    }
  }
  for (const auto [first, second] : bonds) {
    if (!is_dropped[first] && !is_dropped[second]) {
      rest.bonds.push_back({places[first], places[second]});
    }
  }
  return rest;
}

Component Component::in_chain() const {
  return without({std::from_range, std::views::transform(atoms, &ComponentAtom::leaving)});
}

Components::Components() {
  std::string code;
  for (const table::Row& row : table::rows(kConformerTable)) {
    if (row.size() == 1) {
      code = row[0];
      continue;
    }
    const auto number = [&](int column) { return static_cast<float>(table::number(row[column])); };
    components_[code].atoms.push_back(
        {.name = std::string(row[0]),
         .element = gemmi::Element(std::string(row[1])).atomic_number(),
         .charge = static_cast<int>(number(2)),
         .position = {number(3), number(4), number(5)},
         .leaving = row.back() == "leaving"});
  }
  for (auto& [name, component] : components_) {
    component.bonds = bonds_by_distance(component.atoms);
  }
}

Components::Components(const Path& dictionary, const Wanted& wanted) : Components() {
  Wanted missing = wanted;
  std::erase_if(missing, [&](const auto& entry) { return components_.contains(entry.first); });
  if (!dictionary.empty()) {
    require_file(dictionary);
  }
  std::set<std::string> names;
  for (const auto& [code, user] : missing) {
    names.insert(lower_case(code));
  }
  const auto blocks = missing.empty() || dictionary.empty() ? std::map<std::string, std::string>()
                                                            : read_blocks(dictionary, names);
  for (const auto& [code, user] : missing) {
    const auto block = blocks.find(lower_case(code));
    if (block == blocks.end()) {
      fail("{}: component {} is not {}; {}", user, code,
           dictionary.empty() ? "a standard amino acid" : "in " + dictionary.string(), kAdvice);
    }
    components_[code] = parse_component(block->second, code, dictionary);
  }
}

int64_t Components::most_atoms_in_chain() const {
  int64_t most = 0;
  for (const auto& [code, component] : components_) {
    most = std::max(most, std::ssize(component.in_chain().atoms));
  }
  return most;
}

std::vector<std::string> standard_components(std::span<const Token> types) {
  std::vector<std::string> codes(types.size());
  std::ranges::transform(types, codes.begin(), [](Token type) { return residue(type).name; });
  return codes;
}

std::vector<std::string> reference_components(const Chain& chain) {
  const std::vector<Token> types = residue_types(chain.sequence);
  std::vector<std::string> codes = chain.components;
  for (size_t i = 0; std::string& code : codes) {
    if (code == "MSE" || code == "ASX" || code == "GLX" ||
        alias_letter(code) == chain.sequence[i]) {
      code = residue(types[i]).name;
    }
    ++i;
  }
  return codes;
}

}  // namespace pleat::bio
