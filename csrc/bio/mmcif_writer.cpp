#include <cctype>
#include <set>

#include <fmt/format.h>
#include <gemmi/cifdoc.hpp>
#include <gemmi/elem.hpp>

#include "base/text.h"
#include "bio/written_labels.h"

namespace pleat::bio {
namespace {

/// The categories in the order of the file, each with its items.
constexpr std::array<std::array<std::string_view, 2>, 27> kCategories{{
    {"audit_conform", "dict_name dict_version"},
    {"software", "pdbx_ordinal name classification type"},
    {"chem_comp", "id type"},
    {"entity", "id type"},
    {"entity_poly", "entity_id type pdbx_strand_id pdbx_seq_one_letter_code_can"},
    {"entity_poly_seq", "entity_id num mon_id hetero"},
    {"pdbx_entity_nonpoly", "entity_id comp_id"},
    {"pdbx_entity_branch", "entity_id type"},
    {"pdbx_entity_branch_list", "entity_id num comp_id hetero"},
    {"struct_asym", "id entity_id"},
    {"pdbx_poly_seq_scheme",
     "asym_id entity_id seq_id mon_id pdb_seq_num pdb_strand_id pdb_ins_code hetero"},
    {"pdbx_nonpoly_scheme",
     "asym_id entity_id ndb_seq_num mon_id pdb_seq_num pdb_strand_id pdb_ins_code"},
    {"pdbx_branch_scheme", "asym_id entity_id num mon_id pdb_seq_num pdb_asym_id hetero"},
    {"pdbx_struct_mod_residue",
     "id label_asym_id label_comp_id label_seq_id auth_asym_id auth_comp_id auth_seq_id "
     "PDB_ins_code parent_comp_id"},
    {"struct_conn_type", "id"},
    {"struct_conn",
     "id conn_type_id ptnr1_label_asym_id ptnr1_label_comp_id ptnr1_label_seq_id "
     "ptnr1_label_atom_id ptnr1_auth_asym_id ptnr1_auth_seq_id pdbx_ptnr1_PDB_ins_code "
     "ptnr1_symmetry ptnr2_label_asym_id ptnr2_label_comp_id ptnr2_label_seq_id "
     "ptnr2_label_atom_id ptnr2_auth_asym_id ptnr2_auth_seq_id pdbx_ptnr2_PDB_ins_code "
     "ptnr2_symmetry"},
    {"ma_data", "id name content_type"},
    {"ma_target_entity", "entity_id data_id origin"},
    {"ma_target_entity_instance", "asym_id entity_id details"},
    {"ma_software_group", "ordinal_id group_id software_id"},
    {"ma_protocol_step", "ordinal_id protocol_id step_id method_type software_group_id"},
    {"ma_model_list", "ordinal_id model_id model_group_id model_name data_id model_type"},
    {"ma_qa_metric", "id name type mode"},
    {"ma_qa_metric_global", "ordinal_id model_id metric_id metric_value"},
    {"ma_qa_metric_local",
     "ordinal_id model_id label_asym_id label_seq_id label_comp_id metric_id metric_value"},
    {"atom_type", "symbol"},
    {"atom_site",
     "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id "
     "label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy "
     "B_iso_or_equiv auth_seq_id auth_asym_id pdbx_PDB_model_num"},
}};

/// By MoleculeKind.
constexpr std::array kPolymerTypes{"polypeptide(L)", "polyribonucleotide",
                                   "polydeoxyribonucleotide"};
constexpr std::array kComponentTypes{"'peptide linking'", "'RNA linking'", "'DNA linking'",
                                     "non-polymer"};

/// A user's text as one CIF value.
std::string value(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  const std::string quoted = gemmi::cif::quote(line);
  return quoted.starts_with(';') ? "\n" + quoted + "\n" : quoted;
}

/// A sequence as a text field, as a line of CIF has at most 2,048 characters.
std::string wrapped(std::string_view sequence) {
  constexpr size_t kWidth = 80;
  std::string field = "\n;";
  for (size_t start = 0; start < sequence.size(); start += kWidth) {
    field.append(sequence.substr(start, kWidth)).append("\n");
  }
  return field + ";";
}

class MmcifWriter {
 public:
  MmcifWriter(const Assembly& assembly, BFactors b_factors)
      : assembly_(assembly), b_factors_(b_factors) {
    // A polymer whose sequence is not listed shares no entity.
    std::map<std::pair<int32_t, std::string>, int> entities;
    std::vector<std::vector<const Molecule*>> copies;
    for (const Molecule& molecule : assembly.molecules) {
      const bool stands_alone = molecule.is_polymer() && !is_declared(molecule, b_factors);
      const std::pair key{molecule.entity, stands_alone ? molecule.id : ""};
      const int entity = entities.emplace(key, entities.size() + 1).first->second;
      copies.resize(entities.size());
      copies[entity - 1].push_back(&molecule);
      add_molecule(molecule, entity);
    }
    for (int entity = 1; entity <= std::ssize(copies); ++entity) {
      add_entity(copies[entity - 1], entity);
    }
    add_links();
    if (b_factors == BFactors::kPlddt) {
      add_model(std::ssize(copies));
    }
  }

  std::string text() const {
    std::string text;
    for (const auto& [category, items] : kCategories) {
      if (const auto rows = rows_.find(category); rows != rows_.end()) {
        text += "loop_\n";
        for (const std::string_view item : words(items)) {
          text += fmt::format("_{}.{}\n", category, item);
        }
        text.append(rows->second).append("#\n");
      }
    }
    return text;
  }

 private:
  /// A residue's names, as CIF values.
  struct Labels {
    std::string chain;
    std::string component;
    std::string position;  ///< label_seq_id
    int number;
    std::string insertion;
  };

  template <typename... Args>
  void add(std::string_view category, fmt::format_string<Args...> row, Args&&... args) {
    std::string& rows = rows_[category];
    fmt::format_to(std::back_inserter(rows), row, std::forward<Args>(args)...);
    rows += '\n';
  }

  Labels labels_of(const Molecule& molecule, size_t i) const {
    const Monomer& residue = molecule.residues[i];
    const gemmi::SeqId number = author_number(residue);
    const size_t position =
        is_declared(molecule, b_factors_) ? i : residue.index - molecule.residues[0].index;
    return {value(molecule.id), value(residue.component),
            molecule.is_polymer() ? std::to_string(position + 1) : ".", *number.num,
            number.icode == ' ' ? "?" : value({&number.icode, 1})};
  }

  void add_entity(std::span<const Molecule* const> copies, int entity) {
    const Molecule& molecule = *copies[0];
    if (!molecule.is_polymer() && molecule.residues.size() == 1) {
      add("entity", "{} non-polymer", entity);
      return add("pdbx_entity_nonpoly", "{} {}", entity, value(molecule.residues[0].component));
    }
    const bool is_listed = !molecule.is_polymer() || is_declared(molecule, b_factors_);
    add("entity", "{} {}", entity, molecule.is_polymer() ? "polymer" : "branched");
    if (molecule.is_polymer()) {
      std::string ids;
      for (const Molecule* copy : copies) {
        ids.append(ids.empty() ? "" : ",").append(copy->id);
      }
      add("entity_poly", "{} {} {} {}", entity, kPolymerTypes[static_cast<size_t>(molecule.kind)],
          value(ids), is_listed ? wrapped(molecule.sequence()) : "?");
    } else {
      add("pdbx_entity_branch", "{} oligosaccharide", entity);  // The only type there is
    }
    for (size_t i = 0; is_listed && i < molecule.residues.size(); ++i) {
      add(molecule.is_polymer() ? "entity_poly_seq" : "pdbx_entity_branch_list", "{} {} {} n",
          entity, i + 1, value(molecule.residues[i].component));
    }
  }

  void add_molecule(const Molecule& molecule, int entity) {
    add("struct_asym", "{} {}", value(molecule.id), entity);
    if (b_factors_ == BFactors::kPlddt) {
      add("ma_target_entity_instance", "{} {} .", value(molecule.id), entity);
    }
    for (size_t i = 0; i < molecule.residues.size(); ++i) {
      const Monomer& residue = molecule.residues[i];
      const Labels labels = labels_of(molecule, i);
      if (components_.insert(residue.component).second) {
        add("chem_comp", "{} {}", labels.component,
            kComponentTypes[static_cast<size_t>(molecule.kind)]);
      }
      const std::string scheme = fmt::format("{0} {1} {2} {3} {4} {0}", labels.chain, entity, i + 1,
                                             labels.component, labels.number);
      const std::string insertion = labels.insertion == "?" ? "." : labels.insertion;
      if (is_declared(molecule, b_factors_)) {
        add("pdbx_poly_seq_scheme", "{} {} n", scheme, insertion);
      } else if (!molecule.is_polymer() && molecule.residues.size() == 1) {
        add("pdbx_nonpoly_scheme", "{} {}", scheme, insertion);
      } else if (!molecule.is_polymer()) {
        add("pdbx_branch_scheme", "{} n", scheme);
      }
      if (const std::string parent = modified_parent(molecule, residue); !parent.empty()) {
        add("pdbx_struct_mod_residue", "{0} {1} {2} {3} {1} {2} {4} {5} {6}", ++modified_,
            labels.chain, labels.component, labels.position, labels.number, labels.insertion,
            parent);
      }
      add_atoms(residue, labels, entity, molecule.is_standard(residue) ? "ATOM" : "HETATM");
    }
  }

  void add_atoms(const Monomer& residue, const Labels& labels, int entity, const char* record) {
    for (const NamedAtom& atom : residue.atoms) {
      const char* element = gemmi::Element(atom.element).uname();
      if (elements_.insert(atom.element).second) {
        add("atom_type", "{}", element);
      }
      const auto [x, y, z] = atom.position;
      add("atom_site",
          "{} {:<5} {} {:<3} . {} {} {} {:<4} {} {:8.3f} {:8.3f} {:8.3f} 1.00 {:6.2f} {:<4} {} 1",
          record, ++atoms_, element, value(atom.name), labels.component, labels.chain, entity,
          labels.position, labels.insertion, x, y, z, atom.b_factor, labels.number, labels.chain);
    }
  }

  void add_links() {
    const auto partner = [&](const AtomAddress& end) {
      const Labels labels = labels_of(assembly_.molecules[end.molecule], end.residue);
      return fmt::format("{0} {1} {2} {3} {0} {4} {5} 1_555", labels.chain, labels.component,
                         labels.position, value(end.atom), labels.number, labels.insertion);
    };
    int64_t count = 0;
    for (const Link& link : assembly_.links) {
      if (is_resolved(assembly_, link)) {
        add("struct_conn", "covale{} covale {} {}", ++count, partner(link.first),
            partner(link.second));
      }
    }
    if (count > 0) {
      add("struct_conn_type", "covale");
    }
  }

  /// ModelCIF's own categories. Viewers colour by the local metric, which only polymers can have.
  /// The global one is the mean over polymers' residues and ligands' atoms.
  void add_model(int64_t entities) {
    add("audit_conform", "mmcif_ma.dic 1.4.5");
    add("software", "1 Pleat 'model building' package");
    add("ma_software_group", "1 1 1");
    add("ma_protocol_step", "1 1 1 modeling 1");
    add("ma_data", "1 Model 'model coordinates'");
    for (int64_t entity = 1; entity <= entities; ++entity) {
      add("ma_data", "{} 'Entity {}' target", entity + 1, entity);
      add("ma_target_entity", "{} {} ?", entity, entity + 1);
    }
    add("ma_model_list", "1 1 1 Model 1 'Ab initio model'");
    add("ma_qa_metric", "1 pLDDT pLDDT local\n2 pLDDT pLDDT global");
    int64_t rows = 0;
    double sum = 0;
    double count = 0;
    for (const Molecule& molecule : assembly_.molecules) {
      for (size_t i = 0; const Monomer& residue : molecule.residues) {
        if (molecule.is_polymer()) {
          add("ma_qa_metric_local", "{} 1 {} {} {} 1 {:.2f}", ++rows, value(molecule.id), ++i,
              value(residue.component), residue.b_factor);
        }
        const double weight = molecule.is_polymer() ? 1 : static_cast<double>(residue.atoms.size());
        sum += weight * residue.b_factor;
        count += weight;
      }
    }
    add("ma_qa_metric_global", "1 1 2 {:.2f}", sum / count);
  }

  const Assembly& assembly_;
  BFactors b_factors_;
  std::map<std::string_view, std::string> rows_;  ///< By category
  std::set<std::string> components_;
  std::set<int> elements_;
  int64_t modified_ = 0;
  int64_t atoms_ = 0;
};

}  // namespace

std::string to_mmcif(std::string_view name, const Assembly& assembly, BFactors b_factors) {
  return fmt::format("data_{}\n#\n_entry.id {}\n#\n", safe_file_name(name), value(name)) +
         MmcifWriter(assembly, b_factors).text();
}

}  // namespace pleat::bio
