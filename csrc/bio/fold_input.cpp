#include "bio/fold_input.h"

#include <cctype>
#include <map>

#include <gemmi/util.hpp>

#include "base/disk_error.h"
#include "base/limits.h"
#include "base/text.h"
#include "bio/chain_reader.h"
#include "bio/json_file.h"
#include "bio/records.h"
#include "bio/template_mapping.h"

namespace pleat::bio {
namespace {

using enum MoleculeKind;

constexpr int64_t kMostResidues = limits::kResidues;  ///< Of a job, and of its bonds
constexpr int64_t kMostResiduesInFile = 20 * kMostResidues;
constexpr int64_t kMostSeeds = 10'000;
constexpr int64_t kMostTemplates = 100;  ///< Of a protein
constexpr int64_t kHighestSeed = UINT32_MAX;
constexpr int64_t kLatestVersion = 4;
constexpr size_t kLongestName = 16;  ///< Of a molecule, a component or an atom

/// One of the keys that an item of "sequences" may have, and the keys within it.
struct EntryType {
  std::string key;
  MoleculeKind kind;
  std::string_view keys;
};

const std::vector<EntryType> kOwnTypes{
    {"protein", kProtein,
     "id sequence modifications description unpairedMsa unpairedMsaPath pairedMsa pairedMsaPath "
     "templates"},
    {"rna", kRna, "id sequence modifications description unpairedMsa unpairedMsaPath"},
    {"dna", kDna, "id sequence modifications description"},
    {"ligand", kLigand, "id ccdCodes smiles description"}};

const std::vector<EntryType> kServerTypes{
    {"proteinChain", kProtein,
     "sequence count modifications glycans useStructureTemplate maxTemplateDate"},
    {"rnaSequence", kRna, "sequence count modifications"},
    {"dnaSequence", kDna, "sequence count modifications"},
    {"ligand", kLigand, "ligand count"},
    {"ion", kLigand, "ion count"}};

/// Refuses a key unless it is absent, null, "" or [].
void refuse_if_set(const JsonValue& object, const std::string& key, std::string_view advice) {
  const std::optional<JsonValue> value = object.find(key);
  if (value && !(value->json().is_string() ? value->text().empty() : value->json().empty())) {
    value->refuse("not supported; {}", advice);
  }
}

/// What `work` returns. Its InputError gets the place of `value`.
auto at_place(const JsonValue& value, const auto& work) {
  try {
    return work();
  } catch (const DiskError&) {
    throw;
  } catch (const InputError& error) {
    value.refuse("{}", error.what());
  }
}

/// The name of a molecule, a component or an atom.
const std::string& read_name(const JsonValue& value) {
  const std::string& name = value.text();
  if (name.empty() || name.size() > kLongestName ||
      !std::ranges::all_of(name, [](unsigned char c) { return std::isgraph(c) != 0; })) {
    value.refuse("expected a name of 1 to {} characters with no spaces, not {:.60?}", kLongestName,
                 name);
  }
  return name;
}

std::string read_code(const JsonValue& value) {
  constexpr std::string_view kServerPrefix = "CCD_";
  const std::string code = gemmi::to_upper(read_name(value));
  return code.starts_with(kServerPrefix) ? code.substr(kServerPrefix.size()) : code;
}

/// As AlphaFold 3 names the server's molecules: A to Z, AA, BA, and so on.
std::string server_id(int64_t index) {
  std::string id;
  for (; index >= 0; index = index / 26 - 1) {
    id += static_cast<char>('A' + index % 26);
  }
  return id;
}

void modify(Molecule& polymer, const JsonValue& modifications) {
  const bool is_protein = polymer.kind == kProtein;
  const std::string type = is_protein ? "ptmType" : "modificationType";
  const std::string position = is_protein ? "ptmPosition" : "basePosition";
  std::set<int64_t> modified;
  for (const JsonValue& modification : modifications.items(0, kMostResidues)) {
    modification.allow_only(fmt::format("{} {}", type, position));
    const int64_t number = modification.at(position).integer(1, std::ssize(polymer.residues));
    if (!modified.insert(number).second) {
      modification.refuse("residue {} is modified twice", number);
    }
    Monomer& residue = polymer.residues[number - 1];
    residue.component = read_code(modification.at(type));
    if (is_protein && residue.component == "MSE") {
      residue = {.component = "MET", .letter = 'M', .index = residue.index};
    }
  }
}

Molecule read_polymer(const JsonValue& entry, MoleculeKind kind) {
  const std::string_view alphabet = kind == kProtein ? kLetters.substr(0, kResidueTypes)
                                    : kind == kRna   ? "ACGUN"
                                                     : "ACGTN";
  const JsonValue sequence = entry.at("sequence");
  if (sequence.text().empty() || std::ssize(sequence.text()) > kMostResidues) {
    sequence.refuse("expected 1 to {} letters, not {}", kMostResidues, sequence.text().size());
  }
  Molecule polymer{.kind = kind};
  for (int32_t i = 0; const char letter : gemmi::to_upper(sequence.text())) {
    if (!alphabet.contains(letter)) {
      sequence.refuse("{} at position {} is none of {}; give other residues as modifications",
                      describe_character(letter), i + 1, alphabet);
    }
    polymer.residues.push_back({standard_component(letter, kind), letter, i++});
  }
  if (const auto modifications = entry.find("modifications")) {
    modify(polymer, *modifications);
  }
  return polymer;
}

class JobReader {
 public:
  /// `residues_in_file` counts those of all jobs.
  JobReader(const Path& path, bool is_server, int64_t& residues_in_file)
      : folder_(path.parent_path()), is_server_(is_server), residues_in_file_(residues_in_file) {}

  FoldInput read(const JsonValue& job) && {
    check_dialect(job);
    for (const char* key : {"userCCD", "userCCDPath"}) {
      refuse_if_set(job, key, "add the components to the file that data.components names");
    }
    input_.name = job.at("name").text();
    for (const JsonValue& seed : job.at("modelSeeds").items(is_server_ ? 0 : 1, kMostSeeds)) {
      // The server writes them as strings.
      const auto number =
          seed.json().is_string() ? parse_number<uint32_t>(seed.text()) : std::nullopt;
      input_.seeds.push_back(number ? *number : seed.integer(0, kHighestSeed));
    }
    for (const JsonValue& item : job.at("sequences").items(1, kMostResidues)) {
      add_entry(item);
    }
    if (const auto bonds = job.find("bondedAtomPairs")) {
      for (const JsonValue& bond : bonds->items(0, kMostResidues)) {
        add_bond(bond);
      }
    }
    input_.assembly.assign_entities();
    return std::move(input_);
  }

 private:
  void check_dialect(const JsonValue& job) const {
    const std::optional<JsonValue> dialect = is_server_ ? job.find("dialect") : job.at("dialect");
    if (dialect && dialect->text() != (is_server_ ? "alphafoldserver" : "alphafold3")) {
      dialect->refuse(
          "expected \"alphafold3\" for one job, or \"alphafoldserver\" in a list of jobs");
    }
    if (const auto version = job.find("version")) {
      version->integer(1, kLatestVersion);
    }
    job.allow_only(is_server_ ? "name modelSeeds sequences dialect version"
                              : "name modelSeeds sequences dialect version bondedAtomPairs "
                                "userCCD userCCDPath");
  }

  void add_entry(const JsonValue& item) {
    item.allow_only(is_server_ ? "proteinChain rnaSequence dnaSequence ligand ion"
                               : "protein rna dna ligand");
    if (item.json().size() != 1) {
      item.refuse("expected one molecule, not {}", item.json().size());
    }
    const EntryType& type = *std::ranges::find(is_server_ ? kServerTypes : kOwnTypes,
                                               item.json().begin().key(), &EntryType::key);
    const JsonValue entry = item.at(type.key);
    entry.allow_only(type.keys);
    refuse_if_set(entry, "smiles", "name the ligand by its ccdCodes");
    refuse_if_set(entry, "glycans", "use ccdCodes and bondedAtomPairs in the dialect alphafold3");
    refuse_if_set(entry, "maxTemplateDate", "Pleat does not search for templates");
    if (type.kind == kRna) {
      refuse_if_set(entry, "unpairedMsa", "Pleat uses no alignments of RNA");
      refuse_if_set(entry, "unpairedMsaPath", "Pleat uses no alignments of RNA");
    }

    Molecule molecule =
        type.kind == kLigand ? read_ligand(entry, type.key) : read_polymer(entry, type.kind);
    const std::vector<std::string> ids = read_ids(entry, std::ssize(molecule.residues));
    const auto homologs =
        type.kind == kProtein
            ? std::make_shared<Homologs>(read_homologs(entry, molecule.sequence()))
            : nullptr;
    for (const std::string& id : ids) {
      if (!places_.emplace(id, places_.size()).second) {
        entry.at("id").refuse("two molecules have the id {}", id);
      }
      molecule.id = molecule.author_id = id;
      input_.assembly.molecules.push_back(molecule);
      input_.homologs.push_back(homologs);
    }
  }

  Molecule read_ligand(const JsonValue& entry, const std::string& key) const {
    Molecule ligand{.kind = kLigand};
    for (int32_t i = 0;
         const JsonValue& code :
         is_server_ ? std::vector{entry.at(key)} : entry.at("ccdCodes").items(1, kMostResidues)) {
      ligand.residues.push_back({.component = read_code(code), .index = i++});
    }
    return ligand;
  }

  /// One for each copy of a molecule of `length` residues.
  std::vector<std::string> read_ids(const JsonValue& entry, int64_t length) {
    std::vector<std::string> ids;
    if (is_server_) {
      const std::optional<JsonValue> count = entry.find("count");
      ids.resize(count ? count->integer(1, kMostResidues) : 1);
      std::ranges::generate(ids,
                            [next = std::ssize(places_)]() mutable { return server_id(next++); });
    } else {
      const JsonValue id = entry.at("id");
      std::ranges::transform(id.json().is_array() ? id.items(1, kMostResidues) : std::vector{id},
                             std::back_inserter(ids), read_name);
    }
    residues_ += length * std::ssize(ids);
    residues_in_file_ += length * std::ssize(ids);
    if (residues_ > kMostResidues || residues_in_file_ > kMostResiduesInFile) {
      entry.refuse("too large: the limit is {} residues in a job, and {} in a file", kMostResidues,
                   kMostResiduesInFile);
    }
    return ids;
  }

  /// The content of a file that is given inline under `key`, or by its path under `key`Path.
  struct Source {
    JsonValue value;
    Path name;  ///< For errors
    std::string text;
  };

  std::optional<Source> find_source(const JsonValue& object, const std::string& key) {
    const std::optional<JsonValue> content = object.find(key);
    const std::optional<JsonValue> path = object.find(key + "Path");
    if (!path || path->text().empty()) {
      return content ? std::optional(Source{*content, "its text", content->text()}) : std::nullopt;
    }
    if (content && !content->text().empty()) {
      object.refuse("give either {0} or {0}Path", key);
    }
    const Path file = folder_ / path->text();
    if (file.extension() == ".xz" || file.extension() == ".zst") {
      path->refuse("{} files are not supported; use gzip or plain text", file.extension());
    }
    input_.files.push_back(file);
    return Source{*path, file, at_place(*path, [&] { return read_text(file); })};
  }

  std::optional<Alignment> read_msa(const JsonValue& entry, const std::string& key,
                                    const std::string& sequence) {
    const std::optional<Source> source = find_source(entry, key);
    if (!source) {
      return std::nullopt;
    }
    if (trim(source->text).empty()) {
      return single_sequence(sequence);
    }
    Alignment alignment =
        at_place(source->value, [&] { return parse_alignment(source->name, source->text); });
    if (alignment.query != sequence) {
      source->value.refuse(
          "the first row differs from the protein's sequence at position {}",
          std::ranges::mismatch(sequence, alignment.query).in1 - sequence.begin() + 1);
    }
    return alignment;
  }

  Template read_template(const JsonValue& item, int64_t length) {
    item.allow_only("mmcif mmcifPath queryIndices templateIndices");
    const std::optional<Source> source = find_source(item, "mmcif");
    if (!source) {
      item.refuse("give mmcif or mmcifPath");
    }
    return at_place(item, [&] {
      const CoordinateFile file = parse_coordinate_file(source->text, source->name);
      const std::vector<FileChain> chains = read_chains(file, source->name, Backbone::kPeptide);
      if (chains.size() != 1) {
        fail("{} has {} protein chains, and a template must have one", source->name, chains.size());
      }
      const Chain& chain = chains[0].chain;
      return place_by_indices(item.json(), "queryIndices", "templateIndices", source->name, chain,
                              length)
          .lay(chain);
    });
  }

  Homologs read_homologs(const JsonValue& entry, const std::string& sequence) {
    Homologs homologs{read_msa(entry, "unpairedMsa", sequence),
                      read_msa(entry, "pairedMsa", sequence)};
    if (const auto templates = entry.find("templates")) {
      std::vector<Template>& laid = homologs.templates.emplace();
      for (const JsonValue& item : templates->items(0, kMostTemplates)) {
        laid.push_back(read_template(item, std::ssize(sequence)));
      }
    } else if (const auto use = entry.find("useStructureTemplate"); use && !use->boolean()) {
      homologs.templates.emplace();
    }
    return homologs;
  }

  AtomAddress read_address(const JsonValue& value) const {
    const std::vector<JsonValue> parts = value.items(3, 3);
    const auto place = places_.find(read_name(parts[0]));
    if (place == places_.end()) {
      parts[0].refuse("no molecule has the id {}", parts[0].text());
    }
    const int64_t length = std::ssize(input_.assembly.molecules[place->second].residues);
    return {place->second, static_cast<int32_t>(parts[1].integer(1, length) - 1),
            gemmi::to_upper(read_name(parts[2]))};
  }

  void add_bond(const JsonValue& bond) {
    const std::vector<JsonValue> ends = bond.items(2, 2);
    const AtomAddress first = read_address(ends[0]);
    const AtomAddress second = read_address(ends[1]);
    Assembly& assembly = input_.assembly;
    if (first.molecule == second.molecule && first.residue == second.residue) {
      bond.refuse("both atoms are in one residue, whose bonds are those of its component");
    }
    if (assembly.molecules[first.molecule].is_standard(assembly.residue(first)) &&
        assembly.molecules[second.molecule].is_standard(assembly.residue(second))) {
      bond.refuse("a bond between standard residues is not supported, as in AlphaFold 3");
    }
    assembly.add_link(first, second);
  }

  Path folder_;
  bool is_server_;
  int64_t& residues_in_file_;
  int64_t residues_ = 0;
  std::map<std::string, int32_t> places_;  ///< Of molecules, by id
  FoldInput input_;
};

}  // namespace

std::vector<FoldInput> read_fold_inputs(const Path& path) {
  const nlohmann::json json = read_json(path);
  const JsonValue top(json, path);
  std::vector<FoldInput> inputs;
  int64_t residues = 0;
  for (const JsonValue& job : json.is_array() ? top.items(1, kMostResidues) : std::vector{top}) {
    inputs.push_back(JobReader(path, json.is_array(), residues).read(job));
  }
  return inputs;
}

}  // namespace pleat::bio
