#include <map>
#include <numeric>
#include <unordered_map>

#include <gemmi/resinfo.hpp>

#include "bio/assembly.h"
#include "bio/chain_reader.h"
#include "bio/connections.h"
#include "bio/placement.h"
#include "bio/table.h"

namespace pleat::bio {
namespace {

constexpr std::string_view kAidTable =
#include "tables/crystallization_aids.txt.inc"
    ;

std::string usual_name(const std::string& atom) {
  std::string name = gemmi::to_upper(atom);
  std::ranges::replace(name, '*', '\'');  // The PDB's prime until 2007
  return name;
}

std::vector<NamedAtom> heavy_atoms(const gemmi::Residue& residue) {
  std::vector<NamedAtom> atoms;
  std::set<std::string> names;
  for (const gemmi::Atom* atom : atoms_by_occupancy(residue)) {
    const std::string name = usual_name(atom->name);
    const int element = element_of(*atom, residue);
    if (element > 1 && names.insert(name).second) {
      atoms.push_back({name, to_floats(atom->pos), element, atom->b_iso});
    }
  }
  return atoms;
}

void fill(Monomer& monomer, const gemmi::Residue& source) {
  monomer.number = source.seqid.str();
  monomer.atoms = heavy_atoms(source);
  monomer.b_factor = monomer.mean_b_factor();
}

/// Renames what old entries and force fields call otherwise in a standard nucleotide.
void modernize_names(Monomer& nucleotide) {
  static const std::map<std::string, std::string> kNames{
      {"O1P", "OP1"}, {"O2P", "OP2"}, {"O3P", "OP3"}, {"C5M", "C7"}};
  for (NamedAtom& atom : nucleotide.atoms) {
    if (const auto name = kNames.find(atom.name); name != kNames.end()) {
      atom.name = name->second;
    }
  }
}

/// Water goes by many names, and is the only common ligand that is a lone oxygen. UNL and
/// UNX are density that nobody could name, and have no chemistry.
bool is_left_out(const gemmi::Residue& residue) {
  static const table::Row aids = table::rows(kAidTable)[0];
  if (residue.is_water() || residue.name == "UNL" || residue.name == "UNX" ||
      std::ranges::contains(aids, residue.name)) {
    return true;
  }
  const std::vector<NamedAtom> atoms = heavy_atoms(residue);
  return atoms.empty() ||
         (atoms.size() == 1 && atoms[0].element == gemmi::Element(gemmi::El::O).atomic_number());
}

/// A hybrid is what most of it is.
MoleculeKind nucleic_kind(const Chain& chain) {
  int64_t lead_of_dna = 0;
  for (const std::string& component : chain.components) {
    const gemmi::ResidueInfo info = gemmi::find_tabulated_residue(usual_nucleotide(component));
    lead_of_dna += (info.is_dna() ? 1 : 0) - (info.is_rna() ? 1 : 0);
  }
  return lead_of_dna > 0 ? MoleculeKind::kDna : MoleculeKind::kRna;
}

Molecule to_nucleic_acid(const Chain& chain) {
  Molecule molecule{.id = chain.id, .kind = nucleic_kind(chain)};
  for (size_t i = 0; i < chain.sequence.size(); ++i) {
    molecule.residues.push_back({.component = usual_nucleotide(chain.components[i]),
                                 .letter = chain.sequence[i] == 'X' ? 'N' : chain.sequence[i],
                                 .index = chain.residue_index[i]});
  }
  return molecule;
}

class AssemblyReader {
 public:
  explicit AssemblyReader(const Path& path) : path_(path), file_(read_coordinate_file(path)) {
    for (const gemmi::Chain& part : file_.structure.models[0].chains) {
      for (const gemmi::Residue& residue : part.residues) {
        order_[&residue] = rows_.size();
        rows_.push_back({&part, &residue});
      }
    }
  }

  Entry read() && {
    const std::vector<FileChain> proteins = read_chains(file_, path_, Backbone::kPeptide);
    Structure structure = make_structure(file_, proteins);
    assembly_ = to_assembly(structure);
    for (int32_t i = 0; i < std::ssize(proteins); ++i) {
      fill_polymer(i, proteins[i]);
    }
    for (const FileChain& chain : read_chains(file_, path_, Backbone::kNucleic)) {
      assembly_.molecules.push_back(to_nucleic_acid(chain.chain));
      fill_polymer(static_cast<int32_t>(assembly_.molecules.size()) - 1, chain);
    }
    const std::vector<bool> is_ligand = find_ligands();
    const std::vector<Connection> connections = find_connections(is_ligand);
    add_ligands(is_ligand, connections);
    std::ranges::for_each(connections, [&](const Connection& each) { add_link(each); });
    name_apart(assembly_.molecules);
    assembly_.assign_entities();
    return {std::move(structure), std::move(assembly_)};
  }

 private:
  /// A residue of the file, and its place in the assembly once it has one.
  struct Row {
    const gemmi::Chain* part;
    const gemmi::Residue* source;
    std::optional<AtomAddress> place;
  };

  void fill_polymer(int32_t index, const FileChain& chain) {
    Molecule& molecule = assembly_.molecules[index];
    molecule.author_id = chain.author_id;
    for (int32_t i = 0; i < std::ssize(molecule.residues); ++i) {
      Monomer& monomer = molecule.residues[i];
      const bool is_modified = !molecule.is_standard(monomer);
      const gemmi::Residue* source = chain.sources[i];
      source = source == nullptr && is_modified ? find_beside(chain, i) : source;
      if (source == nullptr) {
        continue;
      }
      rows_[order_.at(source)].place = AtomAddress{index, i};
      if (!is_modified && molecule.kind == MoleculeKind::kProtein) {
        copy_b_factors(*source, monomer);
        continue;
      }
      fill(monomer, *source);
      if (!is_modified) {
        modernize_names(monomer);
      }
    }
  }

  /// The chain's reader may have changed the names of atoms, but never a position.
  static void copy_b_factors(const gemmi::Residue& source, Monomer& monomer) {
    for (const gemmi::Atom& original : source.atoms) {
      const auto atom =
          std::ranges::find(monomer.atoms, to_floats(original.pos), &NamedAtom::position);
      if (atom != monomer.atoms.end()) {
        atom->b_factor = original.b_iso;
      }
    }
  }

  /// A declared residue that lacks the usual backbone, such as a cap or a chromophore, is listed
  /// next to one of its neighbours.
  const gemmi::Residue* find_beside(const FileChain& chain, int64_t position) const {
    for (const int64_t step : {-1, 1}) {
      const int64_t neighbor = position + step;
      if (neighbor < 0 || neighbor >= std::ssize(chain.sources) ||
          chain.sources[neighbor] == nullptr) {
        continue;
      }
      const int64_t row = static_cast<int64_t>(order_.at(chain.sources[neighbor])) - step;
      if (row >= 0 && row < std::ssize(rows_) && !rows_[row].place &&
          rows_[row].source->name == chain.chain.components[position]) {
        return rows_[row].source;
      }
    }
    return nullptr;
  }

  /// Many programs drop a file's links when they save it, or keep them only as CONECT records.
  std::vector<Connection> find_connections(std::vector<bool> may_link) const {
    if (!file_.structure.connections.empty()) {
      return declared_connections(file_.structure);
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (const std::optional<AtomAddress>& place = rows_[row].place) {
        may_link[row] = !is_standard(*place);
      }
    }
    return apparent_connections(file_.structure.models[0], may_link);
  }

  bool is_standard(const AtomAddress& place) const {
    return assembly_.molecules[place.molecule].is_standard(assembly_.residue(place));
  }

  /// Whether a row is the lesser of two residues that the crystal holds in one place.
  bool is_alternative(size_t row) const {
    const gemmi::Residue& residue = *rows_[row].source;
    const auto share = [&](size_t at) { return atoms_by_occupancy(*rows_[at].source)[0]->occ; };
    const auto prevails = [&](size_t other) {
      return other < rows_.size() && rows_[other].part == rows_[row].part &&
             rows_[other].source->seqid == residue.seqid &&
             (rows_[other].place || share(other) > share(row) ||
              (share(other) == share(row) && other < row));
    };
    return residue.atoms.back().has_altloc() && (prevails(row - 1) || prevails(row + 1));
  }

  /// For each row, once the polymers have taken theirs.
  std::vector<bool> find_ligands() const {
    std::vector<bool> is_ligand(rows_.size());
    for (size_t row = 0; row < rows_.size(); ++row) {
      is_ligand[row] =
          !rows_[row].place && !is_left_out(*rows_[row].source) && !is_alternative(row);
    }
    return is_ligand;
  }

  /// For each row, the first of its ligand: of a branched entity's copy, or of residues that are
  /// linked under one chain id.
  std::vector<size_t> group_ligands(const std::vector<bool>& is_ligand,
                                    std::span<const Connection> connections) const {
    std::vector<size_t> first(rows_.size());
    std::iota(first.begin(), first.end(), 0);
    const auto root = [&](size_t row) {
      while (first[row] != row) {
        row = first[row] = first[first[row]];
      }
      return row;
    };
    const auto join = [&](size_t a, size_t b) {
      if (is_ligand[a] && is_ligand[b] && rows_[a].part->name == rows_[b].part->name) {
        const auto [low, high] = std::minmax({root(a), root(b)});
        first[high] = low;
      }
    };
    for (const Connection& connection : connections) {
      join(connection.residues[0], connection.residues[1]);
    }
    for (size_t row = 1; row < rows_.size(); ++row) {
      const gemmi::Residue& residue = *rows_[row].source;
      if (residue.entity_type == gemmi::EntityType::Branched &&
          residue.subchain == rows_[row - 1].source->subchain) {
        join(row - 1, row);
      }
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      first[row] = root(row);
    }
    return first;
  }

  void add_ligands(const std::vector<bool>& is_ligand, std::span<const Connection> connections) {
    const std::vector<size_t> first = group_ligands(is_ligand, connections);
    std::vector<Molecule>& molecules = assembly_.molecules;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!is_ligand[row]) {
        continue;
      }
      auto index = static_cast<int32_t>(molecules.size());
      if (first[row] == row) {
        const std::string& id = rows_[row].part->name;
        molecules.push_back({.id = id, .kind = MoleculeKind::kLigand, .author_id = id});
      } else {
        index = rows_[first[row]].place.value().molecule;
      }
      std::vector<Monomer>& residues = molecules[index].residues;
      const auto position = static_cast<int32_t>(residues.size());
      rows_[row].place = AtomAddress{index, position};
      residues.push_back({.component = rows_[row].source->name, .index = position});
      fill(residues.back(), *rows_[row].source);
    }
  }

  void add_link(const Connection& connection) {
    std::array<AtomAddress, 2> ends;
    std::array<Vec3, 2> positions{};
    for (size_t i = 0; i < 2; ++i) {
      const std::optional<AtomAddress>& place = rows_[connection.residues[i]].place;
      const NamedAtom* atom =
          place ? assembly_.residue(*place).find(usual_name(connection.atoms[i])) : nullptr;
      if (atom == nullptr) {
        return;
      }
      ends[i] = {place.value().molecule, place.value().residue, atom->name};
      positions[i] = atom->position;
    }
    if (!(is_standard(ends[0]) && is_standard(ends[1])) &&
        distance(positions[0], positions[1]) <= kLongestLink) {
      assembly_.add_link(ends[0], ends[1]);
    }
  }

  const Path& path_;
  CoordinateFile file_;
  std::vector<Row> rows_;
  std::unordered_map<const gemmi::Residue*, size_t> order_;  ///< Places in `rows_`
  Assembly assembly_;
};

}  // namespace

Entry read_entry(const Path& path) { return AssemblyReader(path).read(); }

Assembly read_assembly(const Path& path) { return read_entry(path).assembly; }

}  // namespace pleat::bio
