#include "bio/chain_reader.h"

#include <map>

#include "base/error.h"
#include "bio/occupant.h"
#include "bio/records.h"
#include "bio/sites.h"

namespace pleat::bio {
namespace {

/// A chain as the file has it.
struct Polymer {
  std::string id;
  std::vector<std::string> declared;  ///< Components from SEQRES or _entity_poly_seq, if any
  std::vector<Site> sites;
  std::string entity;
};

class ChainReader {
 public:
  ChainReader(const CoordinateFile& file, const Path& path, Backbone backbone)
      : path_(path), file_(file), backbone_(backbone) {}

  std::vector<FileChain> read() const {
    std::vector<Polymer> polymers;
    std::map<std::string, size_t> last_of_name;
    for (const gemmi::Chain& part : file_.structure.models[0].chains) {
      if (Polymer polymer = read_part(part); !polymer.sites.empty()) {
        const auto last = last_of_name.find(polymer.id);
        if (last != last_of_name.end() && continues(polymers[last->second], polymer)) {
          std::ranges::move(polymer.sites, std::back_inserter(polymers[last->second].sites));
        } else {
          last_of_name[polymer.id] = polymers.size();
          polymers.push_back(std::move(polymer));
        }
      }
    }
    std::vector<FileChain> chains;
    for (const Polymer& polymer : polymers) {
      if (backbone_ == Backbone::kNucleic && !is_nucleic_acid(polymer)) {
        continue;
      }
      check_length(path_, "chain " + polymer.id,
                   std::max(std::ssize(polymer.declared), std::ssize(polymer.sites)));
      chains.push_back(polymer.declared.empty() ? from_sites(polymer) : from_declared(polymer));
    }
    if (file_.is_open_ended && stops_early(chains)) {
      fail(
          "{}: the file looks truncated: it stops before the end of the chains that it declares, "
          "with no closing line (END in PDB, # in mmCIF)",
          path_);
    }
    return chains;
  }

 private:
  /// Cofactors have a nucleotide's atoms too, and a lone nucleotide is a ligand.
  static bool is_nucleic_acid(const Polymer& polymer) {
    const auto is_known = [](const Site& site) { return site.occupants[0].letter != 'X'; };
    return !polymer.declared.empty() ||
           (polymer.sites.size() > 1 && std::ranges::any_of(polymer.sites, is_known));
  }

  std::optional<char> letter_of(const std::string& component) const {
    return backbone_ == Backbone::kPeptide ? parent_letter(file_.structure, component)
                                           : nucleotide_letter(file_.structure, component);
  }

  /// Whether an entity's sequence can be that of a chain with this backbone. In PDB format, all
  /// that has one chain id has one entity.
  bool declares_chain(const gemmi::Entity& entity) const {
    return backbone_ == Backbone::kPeptide || gemmi::is_polynucleotide(entity.polymer_type) ||
           std::ranges::any_of(entity.full_sequence, [&](const std::string& code) {
             return letter_of(code).has_value();
           });
  }

  bool has_other_backbone(const gemmi::Entity& entity) const {
    return backbone_ == Backbone::kPeptide ? gemmi::is_polynucleotide(entity.polymer_type)
                                           : gemmi::is_polypeptide(entity.polymer_type);
  }

  /// Whether atoms are lacking for the end of the file's last chain, or for all of a declared one.
  bool stops_early(const std::vector<FileChain>& chains) const {
    const gemmi::Model& model = file_.structure.models[0];
    const auto lacks_atoms = [&](const gemmi::Entity& entity) {
      if (file_.structure.input_format == gemmi::CoorFormat::Pdb) {
        return model.find_chain(entity.name) == nullptr;
      }
      return std::ranges::any_of(entity.subchains, [&](const std::string& subchain) {
        return model.get_subchain(subchain).empty();
      });
    };
    const bool is_last = !chains.empty() && chains.back().author_id == model.chains.back().name;
    return (is_last && chains.back().sources.back() == nullptr) ||
           std::ranges::any_of(file_.structure.entities, lacks_atoms);
  }

  const gemmi::Entity* entity_of(const gemmi::Chain& part, const gemmi::Residue& residue) const {
    const gemmi::Structure& structure = file_.structure;
    if (structure.input_format == gemmi::CoorFormat::Pdb) {
      return structure.get_entity(part.name);
    }
    const gemmi::Entity* entity = structure.get_entity(residue.entity_id);
    return entity != nullptr ? entity
                             : gemmi::find_entity_of_subchain(residue.subchain, structure.entities);
  }

  /// The residue as a site, if its name or its atoms show that it has the backbone.
  std::optional<Site> read_site(const gemmi::Chain& part, const gemmi::Residue& residue) const {
    const std::optional<char> letter = letter_of(residue.name);
    Occupant occupant = read_occupant(residue, letter.value_or('X'));
    const auto& present = occupant.atoms.present;
    const bool has_backbone =
        backbone_ == Backbone::kPeptide
            ? present.any() && (letter || (present[kN] && present[kCA] && present[kC]))
            : letter || has_nucleic_backbone(residue);
    if (!has_backbone) {
      return std::nullopt;
    }
    constexpr double kFarthestConformer = 2.5;  // Å
    for (const gemmi::Atom& atom : residue.atoms) {
      if (atom.name == "CA" && !atom.has_altloc() &&
          atom.pos.dist(residue.find_atom("CA", '*')->pos) > kFarthestConformer) {
        fail("{}: chain {} has two residues named {}; number them apart", path_, part.name,
             residue.str());
      }
    }
    return Site{residue.seqid.num.value,
                residue.seqid.str(),
                residue.label_seq ? std::optional(*residue.label_seq - 1) : std::nullopt,
                {std::move(occupant)},
                backbone_};
  }

  /// The sites of a run of residues under one chain name, less free ones: those in HETATM
  /// records that no entity, bond or ATOM record on each side ties to the chain.
  Polymer read_part(const gemmi::Chain& part) const {
    Polymer polymer{part.name};
    std::vector<Site> sites;
    std::vector<bool> is_tied;
    for (const gemmi::Residue& residue : part.residues) {
      const gemmi::Entity* entity = entity_of(part, residue);
      const bool is_polymer = entity == nullptr ||
                              entity->entity_type == gemmi::EntityType::Polymer ||
                              entity->entity_type == gemmi::EntityType::Unknown;
      const bool may_fit = is_polymer && (entity == nullptr || !has_other_backbone(*entity));
      std::optional<Site> site = may_fit ? read_site(part, residue) : std::nullopt;
      if (!site) {
        continue;
      }
      if (sites.empty() && entity != nullptr && declares_chain(*entity)) {
        polymer.entity = file_.structure.input_format == gemmi::CoorFormat::Pdb ? "" : entity->name;
        std::ranges::transform(entity->full_sequence, std::back_inserter(polymer.declared),
                               gemmi::Entity::first_mon);
      }
      if (!sites.empty() && sites.back().label == site->label &&
          residue.atoms.back().has_altloc()) {
        std::vector<Occupant>& occupants = sites.back().occupants;
        occupants.push_back(site->occupants[0]);
        std::ranges::stable_sort(occupants, std::greater(), &Occupant::occupancy);
      } else {
        is_tied.push_back(residue.het_flag != 'H' || (entity != nullptr && site->index));
        sites.push_back(std::move(*site));
      }
    }
    const auto first_tied = std::ranges::find(is_tied, true) - is_tied.begin();
    const auto end_tied = is_tied.rend() - std::find(is_tied.rbegin(), is_tied.rend(), true);
    for (int64_t i = 0; i < std::ssize(sites); ++i) {
      if ((i >= first_tied && i < end_tied) || (i > 0 && are_bonded(sites[i - 1], sites[i])) ||
          (i + 1 < std::ssize(sites) && are_bonded(sites[i], sites[i + 1]))) {
        polymer.sites.push_back(sites[i]);
      }
    }
    return polymer;
  }

  /// A part continues the last chain of its name, as after a TER at a break, if it is bonded to
  /// that one or does not repeat its numbers. With no id and no sequence to go by, the TER must
  /// also look like a missing loop: the numbers jump, and no terminal oxygen comes before it.
  static bool continues(const Polymer& chain, const Polymer& part) {
    const Site& last = chain.sites.back();
    const Site& first = part.sites[0];
    const bool has_only_ter = part.id.empty() && part.declared.empty();
    const bool is_loop = first.number > int64_t{last.number} + 1 &&
                         !last.occupants[0].atoms.present[atom37_slot("OXT")];
    return are_bonded(last, first) ||
           ((!has_only_ter || is_loop) &&
            !std::ranges::contains(chain.sites, first.label, &Site::label));
  }

  static FileChain from_sites(const Polymer& polymer) {
    Chain chain{.id = polymer.id, .entity = polymer.entity};
    std::vector<const gemmi::Residue*> sources;
    const Site* previous = nullptr;
    for (const Site& site : polymer.sites) {
      const Occupant& occupant = site.occupants[0];
      chain.sequence += occupant.letter;
      chain.residues.push_back(occupant.atoms);
      chain.components.push_back(occupant.component);
      chain.numbers.push_back(site.label);
      chain.b_factors.push_back(occupant.b_factor);
      chain.residue_index.push_back(previous == nullptr ? 0
                                                        : chain.residue_index.back() + 1 +
                                                              missing_between(*previous, site));
      sources.push_back(occupant.source);
      previous = &site;
    }
    return {std::move(chain), std::move(sources), polymer.id};
  }

  FileChain from_declared(const Polymer& polymer) const {
    const size_t length = polymer.declared.size();
    if (polymer.sites.size() > length) {
      fail("{}: chain {} has {} residues with atoms, but its declared sequence (SEQRES) has {}",
           path_, polymer.id, polymer.sites.size(), length);
    }
    Chain chain{.id = polymer.id, .components = polymer.declared, .entity = polymer.entity};
    chain.residues.resize(length);
    chain.numbers.resize(length);
    chain.b_factors.resize(length);
    for (const std::string& component : polymer.declared) {
      chain.residue_index.push_back(static_cast<int32_t>(chain.sequence.size()));
      chain.sequence += letter_of(component).value_or('X');
    }
    const std::optional<std::vector<int>> placed = place_sites(polymer.sites, chain.sequence);
    if (!placed) {
      fail(
          "{}: chain {} is too long to place its {} residues among the {} declared; number them by "
          "their place in the sequence",
          path_, polymer.id, polymer.sites.size(), length);
    }
    const std::vector<int>& positions = *placed;
    std::vector<const gemmi::Residue*> sources(length);
    for (size_t i = 0; i < positions.size(); ++i) {
      const Site& site = polymer.sites[i];
      const Occupant* occupant = site.occupant_for(chain.sequence[positions[i]]);
      if (occupant == nullptr) {
        fail(
            "{}: chain {} has atoms for {} {} where its declared sequence (SEQRES) has {}; "
            "correct or remove that sequence",
            path_, polymer.id, site.occupants[0].component, site.label,
            polymer.declared[positions[i]]);
      }
      chain.residues[positions[i]] = occupant->atoms;
      chain.numbers[positions[i]] = site.label;
      chain.b_factors[positions[i]] = occupant->b_factor;
      sources[positions[i]] = occupant->source;
    }
    return {std::move(chain), std::move(sources), polymer.id};
  }

  const Path& path_;
  const CoordinateFile& file_;
  Backbone backbone_;
};

}  // namespace

std::vector<FileChain> read_chains(const CoordinateFile& file, const Path& path,
                                   Backbone backbone) {
  return ChainReader(file, path, backbone).read();
}

Structure make_structure(const CoordinateFile& file, std::vector<FileChain> proteins) {
  Structure structure{.resolution = static_cast<float>(file.structure.resolution),
                      .release_date = file.release_date};
  for (FileChain& protein : proteins) {
    structure.chains.push_back(std::move(protein.chain));
  }
  name_apart(structure.chains);
  return structure;
}

}  // namespace pleat::bio
