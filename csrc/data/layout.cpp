#include "data/layout.h"

#include "base/error.h"
#include "base/text.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

/// OpenProteinSet's folders as they are downloaded, and as OpenFold's guide and scripts leave them.
constexpr std::array kStructureFolders{"mmcif_files", "pdb_data/mmcif_files", "mmcifs", "data"};
constexpr std::array kAlignmentFolders{"alignments", "alignment_data/alignments",
                                       "alignment_data/alignment_dir_roda", "pdb"};
constexpr std::array kDuplicateLists{"duplicate_pdb_chains.txt",
                                     "pdb_data/duplicate_pdb_chains.txt"};

/// AlphaFold's name for the alignment whose rows are paired.
constexpr std::string_view kPairingName = "uniprot_hits";

std::optional<Path> first_of(const Path& root, std::span<const char* const> names) {
  const auto found =
      std::ranges::find_if(names, [&](const char* name) { return fs::exists(root / name); });
  return found == names.end() ? std::nullopt : std::optional(root / *found);
}

FolderIndex index_structures(const Path& folder) {
  FolderIndex flat(folder, FileKind::kStructure);
  return flat.size() > 0 ? std::move(flat)
                         : FolderIndex(folder, FileKind::kStructure, Arrangement::kDivided);
}

FolderIndex index_chain_folder(const Path& folder) {
  std::error_code unreadable;  // FolderIndex says so.
  return {fs::exists(folder / "a3m", unreadable) ? folder / "a3m" : folder, FileKind::kAlignment};
}

/// The alignments in a chain's folder, less the hits for templates and for pairing chains, which
/// OpenFold and AlphaFold keep there too.
std::vector<Path> alignments_in(const Path& folder) {
  std::vector<Path> files = index_chain_folder(folder).files();
  std::erase_if(files, [](const Path& file) {
    const std::string name = format_stem(file);
    return name == "hmm_output" || name == "pdb_hits" || name == kPairingName;
  });
  return files;
}

}  // namespace

Layout::Layout(const Path& root, Unit unit, const TemplateRules& rules)
    : root_(fs::weakly_canonical(fs::absolute(root))), unit_(unit) {
  if (!fs::is_directory(root_)) {
    fail("{}: no such folder", root);
  }
  const std::optional<Path> structures = first_of(root_, kStructureFolders);
  std::optional<Path> alignments = first_of(root_, kAlignmentFolders);
  Path pdb;  // OpenProteinSet's entries are also its templates.
  if (has("structures")) {
    structures_ = index_structures(root_ / "structures");
    alignments = root_ / "msas";
  } else if (structures && alignments) {
    structures_ = index_structures(*structures);
    pdb = structures->filename() == "data" ? Path() : *structures;  // Those are predictions.
  } else {
    structures_ = FolderIndex(root_, FileKind::kStructure, Arrangement::kNested);
    alignments = root_;
  }
  if (structures_.size() == 0 && structures_.folder() == root_) {
    fail("{}: has no structures/, and none of OpenProteinSet's layouts (see docs/data.md)", root_);
  }
  if (structures_.size() == 0) {
    fail("{}: no .cif or .pdb files here", structures_.folder());
  }
  alignments_ = FolderIndex(*alignments, FileKind::kAlignment, Arrangement::kFlatOrFolder);
  templates_ = TemplateLayout(root_, pdb, rules);
  if (const std::optional<Path> duplicates = first_of(root_, kDuplicateLists)) {
    read_duplicates(*duplicates);
  }
}

void Layout::read_duplicates(const Path& file) {
  duplicates_ = Groups(file);
  const NameIndex& ids = duplicates_.ids();
  shared_alignment_.assign(ids.size(), -1);
  for (size_t place = 0; place < ids.size(); ++place) {
    int32_t& shared = shared_alignment_[duplicates_.leader_at(place)];
    const std::optional<size_t> own = alignments_.number_of(ids[place]);
    const bool is_of_this_chain =
        own && entry_and_chain(alignments_.name(*own)).second == entry_and_chain(ids[place]).second;
    if (shared < 0 && is_of_this_chain) {
      shared = static_cast<int32_t>(*own);
    }
  }
}

IdList Layout::all() const {
  IdList list;
  for (size_t number = 0; number < structures_.size(); ++number) {
    list.ids.add(structures_.name(number));
  }
  return list;
}

IdList Layout::listed(const Path& list) const {
  return read_id_list(has(list) ? root_ / list : list, structures_);
}

Layout::Place Layout::locate(const IdList& list, size_t index) const {
  const std::string_view id = list.ids[index];
  if (const auto own_file = file_named(id, structures_)) {
    return {*own_file};
  }
  const auto [entry, chain] = entry_and_chain(id, "_.:");
  if (const auto entry_file = structures_.number_of(entry)) {
    return {*entry_file, std::string(chain)};
  }
  fail("{}:{}: no structure for '{}' in {}", list.file, list.lines.at(index), id,
       structures_.folder());
}

std::optional<size_t> Layout::alignment_number(std::string_view id) const {
  std::optional<size_t> number = alignments_.number_of(id);
  // A name in another case may be that of another chain, so a duplicate comes before it.
  if (!number || alignments_.name(*number) != id) {
    if (const auto leader = duplicates_.leader_of(id); leader && shared_alignment_[*leader] >= 0) {
      number = shared_alignment_[*leader];
    }
  }
  return number;
}

std::vector<Path> Layout::alignments_of(std::string_view id) const {
  const std::optional<size_t> number = alignment_number(id);
  if (!number) {
    return {};
  }
  Path path = alignments_.file(*number);
  return file_kind(path) == FileKind::kAlignment ? std::vector{std::move(path)}
                                                 : alignments_in(path);
}

std::optional<Path> Layout::pairing_of(std::string_view id) const {
  const std::optional<size_t> number = alignment_number(id);
  for (const std::string_view name : {id, number ? alignments_.name(*number) : id}) {
    if (std::optional<Path> beside = alignments_.find(fmt::format("{}.{}", name, kPairingName))) {
      return beside;
    }
  }
  return number && file_kind(alignments_.file(*number)) != FileKind::kAlignment
             ? index_chain_folder(alignments_.file(*number)).find(kPairingName)
             : std::nullopt;
}

ChainFiles Layout::files_of_member(std::string id, size_t structure, std::string_view chain,
                                   std::span<const std::string_view> chains) const {
  // Names are found in any letter case, but large entries have both a chain 'A' and a chain 'a'.
  const auto is_of_another = [&](std::string_view name) {
    const std::string_view named = entry_and_chain(name).second;
    return name != id && lower_case(name) == lower_case(id) && named != chain &&
           std::ranges::contains(chains, named);
  };
  ChainFiles member = files_of_chain(id, structure, std::string(chain));
  if (!member.fault.empty()) {
    throw InputError(member.fault);
  }
  member.allows_shorter_query = true;
  const std::optional<size_t> number = alignment_number(id);
  if (number && is_of_another(alignments_.name(*number))) {
    member.alignments.clear();
  } else {
    member.pairing = pairing_of(id);
  }
  if (member.templates && (member.templates->is_beside_alignments
                               ? member.alignments.empty()
                               : is_of_another(format_stem(member.templates->file)))) {
    member.templates.reset();
  }
  return member;
}

ChainFiles Layout::files_of(std::string id, size_t structure, std::string chain) const {
  if (unit_ == Unit::kChain) {
    return files_of_chain(std::move(id), structure, std::move(chain));
  }
  ChainFiles entry{std::move(id), structures_.file(structure), std::move(chain)};
  entry.has_assembly = unit_ == Unit::kAssembly;
  if (entry.has_assembly && entry.chain == kNoProtein) {
    return entry;
  }
  const std::string_view name = structures_.name(structure);
  const std::vector<std::string_view> chains = split(entry.chain, kChainSeparator);
  // Files that have the structure file's own name are for the chain that it names, or the first.
  const auto named = std::ranges::find(chains, entry_and_chain(name).second);
  const std::string_view namesake = named != chains.end() ? *named : chains.front();
  try {
    for (const std::string_view each : chains) {
      ChainFiles member = files_of_member(chain_id(name, each), structure, each, chains);
      if (entry.id == name && each == namesake) {
        member.complete_with(files_of_member(entry.id, structure, each, chains));
      }
      std::ranges::copy(member.alignments, std::back_inserter(entry.alignments));
      entry.members.push_back(std::move(member));
    }
  } catch (const InputError& error) {
    entry.fault = error.what();
  }
  return entry;
}

ChainFiles Layout::files_of_chain(std::string id, size_t structure, std::string chain) const {
  ChainFiles files{std::move(id), structures_.file(structure), std::move(chain)};
  try {
    files.alignments = alignments_of(files.id);
    const Path folder = files.alignments.empty() ? Path() : files.alignments[0].parent_path();
    files.templates = templates_.find(files.id, folder == alignments_.folder() ? Path() : folder);
  } catch (const InputError& error) {
    files.fault = error.what();
  }
  return files;
}

}  // namespace pleat
