#include "bio/components.h"

#include <optional>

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

/// The text of each data block, by its name in lower case.
std::map<std::string, std::string_view> index_blocks(std::string_view text) {
  constexpr std::string_view kHeader = "data_";
  std::map<std::string, std::string_view> blocks;
  for (size_t end = text.size(); end > 0;) {
    const size_t start = text.rfind("\ndata_", end - 1) + 1;  // 0 if there is no other
    const std::string_view block = text.substr(start, end - start);
    if (block.starts_with(kHeader)) {
      const std::string_view header = block.substr(0, block.find_first_of(" \t\r\n"));
      blocks.emplace(lower_case(header.substr(kHeader.size())), block);
    }
    end = start == 0 ? 0 : start - 1;
  }
  return blocks;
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

Component parse_component(std::string_view text, const std::string& code, const Path& dictionary) {
  std::optional<Component> component;
  try {
    cif::Document document = cif::read_string(std::string(text));
    component = read_conformer(document.blocks.at(0), "pdbx_model_Cartn_", "_ideal");
    if (!component) {
      component = read_conformer(document.blocks.at(0), "model_Cartn_", "");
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

Component Component::in_chain() const {
  Component linked = *this;
  std::erase_if(linked.atoms, [](const ComponentAtom& atom) { return atom.leaving; });
  return linked;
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
}

Components::Components(const Path& dictionary, const Wanted& wanted) : Components() {
  Wanted missing = wanted;
  std::erase_if(missing, [&](const auto& entry) { return components_.contains(entry.first); });
  if (!dictionary.empty()) {
    require_file(dictionary);
  }
  const std::string text = missing.empty() || dictionary.empty() ? "" : read_text(dictionary);
  const auto blocks = index_blocks(text);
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
