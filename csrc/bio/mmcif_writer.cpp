#include "bio/mmcif_writer.h"

#include <cctype>
#include <iterator>

#include <gemmi/cifdoc.hpp>
#include <gemmi/resinfo.hpp>

#include "base/error.h"
#include "base/text.h"
#include "bio/structure.h"

namespace pleat::bio {
namespace {

/// A user's text as one CIF value.
std::string quoted_text(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return gemmi::cif::quote(line);
}

/// A category as a loop. `items` are separated by spaces.
std::string loop(std::string_view category, std::string_view items, std::string_view rows) {
  std::string text = "loop_\n";
  for (const std::string_view item : words(items)) {
    text += fmt::format("_{}.{}\n", category, item);
  }
  return text.append(rows).append("#\n");
}

/// The atom37 slots of a residue in the order of PDB entries.
std::vector<int> slots_in_order(Token type) {
  std::vector<int> slots{kN, kCA, kC, kO, kCB};
  for (const Atom& atom : residue(type).atoms) {
    if (atom.atom37 > kO) {
      slots.push_back(atom.atom37);
    }
  }
  slots.push_back(atom37_slot("OXT"));
  return slots;
}

/// The rows of the categories that list residues or atoms.
struct Rows {
  std::string sequence;
  std::string scheme;
  std::vector<ResidueConfidence> confidence;
  std::string atoms;
};

Rows make_rows(const Chain& chain, const std::string& id, std::span<const float> plddt) {
  const std::vector<Token> types = residue_types(chain.sequence);
  Rows rows;
  int64_t serial = 0;
  for (int i = 0; i < std::ssize(types); ++i) {
    const char* known = gemmi::expand_one_letter(chain.sequence[i], gemmi::ResidueKind::AA);
    const std::string_view component = known != nullptr ? known : "UNK";
    const int number = (chain.residue_index.empty() ? i : chain.residue_index[i]) + 1;
    rows.sequence += fmt::format("1 {} {} n\n", i + 1, component);
    rows.scheme += fmt::format("A 1 {} {} {} {} . n\n", i + 1, component, number, id);
    rows.confidence.push_back({"A", i + 1, std::string(component), plddt[i]});
    for (const int slot : slots_in_order(types[i])) {
      if (chain.residues[i].present[slot]) {
        const auto [x, y, z] = chain.residues[i].positions[slot];
        rows.atoms += fmt::format(
            "ATOM {:<5} {} {:<3} . {} A 1 {:<4} ? {:8.3f} {:8.3f} {:8.3f} 1.00 {:6.2f} {:<4} {} "
            "1\n",
            ++serial, kAtomNames[slot][0], kAtomNames[slot], component, i + 1, x, y, z, plddt[i],
            number, id);
      }
    }
  }
  return rows;
}

}  // namespace

std::string confidence_categories(std::span<const ResidueConfidence> residues) {
  std::string rows;
  for (int64_t serial = 0; const auto& [chain, number, component, plddt] : residues) {
    rows += fmt::format("{} 1 {} {} {} 1 {:.2f}\n", ++serial, quoted_text(chain), number, component,
                        plddt);
  }
  return loop("ma_qa_metric", "id name type mode", "1 pLDDT pLDDT local\n") +
         loop("ma_qa_metric_local",
              "ordinal_id model_id label_asym_id label_seq_id label_comp_id metric_id metric_value",
              rows);
}

std::string to_mmcif(std::string_view name, const Chain& chain, std::span<const float> plddt) {
  if (chain.residues.size() != chain.sequence.size() || plddt.size() != chain.sequence.size()) {
    throw std::invalid_argument("to_mmcif needs atoms and a pLDDT for each letter");
  }
  const std::string id = quoted_text(chain.id.empty() ? "A" : chain.id);
  const Rows rows = make_rows(chain, id, plddt);
  return fmt::format("data_{}\n#\n_entry.id\n{}\n#\n", safe_file_name(name), quoted_text(name)) +
         loop("entity", "id type", "1 polymer\n") +
         loop("entity_poly", "entity_id type pdbx_strand_id pdbx_seq_one_letter_code_can",
              fmt::format("1 polypeptide(L) {} {}\n", id, chain.sequence)) +
         loop("entity_poly_seq", "entity_id num mon_id hetero", rows.sequence) +
         loop("struct_asym", "id entity_id", "A 1\n") +
         loop("pdbx_poly_seq_scheme",
              "asym_id entity_id seq_id mon_id pdb_seq_num pdb_strand_id pdb_ins_code hetero",
              rows.scheme) +
         confidence_categories(rows.confidence) +
         loop("atom_site",
              "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id "
              "label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy "
              "B_iso_or_equiv auth_seq_id auth_asym_id pdbx_PDB_model_num",
              rows.atoms);
}

}  // namespace pleat::bio
