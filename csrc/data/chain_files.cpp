#include "data/chain_files.h"

#include "base/error.h"
#include "data/cache.h"
#include "data/entry.h"
#include "data/record.h"

namespace pleat {
namespace {

/// What the cache has of a structure file besides its chains, under ids that no chain has.
constexpr std::string_view kChainIds = "\tids";
constexpr std::string_view kAssembly = "\tassembly";

Example to_example(const bio::Chain& chain, const bio::Structure& structure, const Path& file) {
  return {.structure = chain,
          .resolution = structure.resolution,
          .release_date = structure.release_date,
          .structure_file = file};
}

/// `ids_entry` was made before the file was parsed.
void cache_chains(const bio::Structure& structure, const Path& file, const CacheEntry& ids_entry) {
  std::vector<std::string> ids;
  for (const bio::Chain& chain : structure.chains) {
    ids.push_back(chain.id);
    ids_entry.sibling(chain.id).write(to_example(chain, structure, file));
  }
  ids_entry.write_bytes(to_bytes(std::move(ids)));
}

bio::Alignment read_own_alignment(const ChainFiles& files, const std::string& sequence,
                                  const Path& file) {
  if (files.allows_shorter_query) {
    const bio::Alignment part = bio::read_alignment(file);
    const std::vector<bio::Token> types = bio::residue_types(sequence);
    if (const auto stretch = std::ranges::search(types, bio::residue_types(part.query))) {
      return bio::without_repeats(bio::widened(part, sequence, stretch.begin() - types.begin()));
    }
  }
  return read_alignment_of(sequence, files.structure, file);
}

bio::Alignment load_alignment(const ChainFiles& files, const std::string& sequence) {
  if (files.alignments.empty()) {
    return bio::single_sequence(sequence);
  }
  std::vector<Path> targets;  // OpenFold links the folder of each copy of a chain to one.
  for (const Path& file : files.alignments) {
    require_file(file);
    targets.push_back(std::filesystem::weakly_canonical(file));
  }
  const CacheEntry entry(files.allows_shorter_query ? sequence + "~" : sequence, targets);
  if (std::optional<Example> cached = entry.read()) {
    return std::move(cached->alignment);
  }
  Example part{.alignment = read_own_alignment(files, sequence, files.alignments[0])};
  for (const Path& file : std::span(files.alignments).subspan(1)) {
    part.alignment.append(read_own_alignment(files, sequence, file));
    part.alignment = bio::without_repeats(part.alignment);
  }
  entry.write(part);
  return std::move(part.alignment);
}

}  // namespace

std::vector<Path> ChainFiles::sources() const {
  std::vector<Path> files = alignments;
  for (const ChainFiles& each : chains()) {
    if (each.pairing) {
      files.push_back(*each.pairing);
    }
  }
  return files;
}

void ChainFiles::complete_with(const ChainFiles& other) {
  if (alignments.empty()) {
    alignments = other.alignments;
  }
  if (!pairing) {
    pairing = other.pairing;
  }
  if (!templates) {
    templates = other.templates;
  }
}

Example ChainFiles::load() const {
  if (!fault.empty()) {
    throw InputError(fault);
  }
  if (!members.empty() || has_assembly) {
    return load_entry(*this);
  }
  Example example = load_chain(structure, chain);
  const std::string& sequence = example.structure.value().sequence;
  example.name = id;
  example.alignment = load_alignment(*this, sequence);
  if (templates) {
    example.templates = templates->load(example);
  }
  return example;
}

bio::Structure parse_structure(const Path& file) {
  const CacheEntry ids(kChainIds, {file});
  bio::Structure structure = bio::read_structure(file);
  if (structure.chains.empty()) {
    fail("{}: holds no protein chain", file);
  }
  cache_chains(structure, file, ids);
  return structure;
}

bio::Entry parse_entry(const Path& file) {
  const CacheEntry ids(kChainIds, {file});
  bio::Entry entry = bio::read_entry(file);
  if (entry.assembly.molecules.empty()) {
    fail("{}: holds no protein, nucleic acid or ligand", file);
  }
  if (!entry.structure.chains.empty()) {
    cache_chains(entry.structure, file, ids);
  }
  ids.sibling(kAssembly).write_bytes(to_bytes(entry.assembly));
  return entry;
}

Example load_chain(const Path& file, const std::string& chain) {
  if (std::optional<Example> cached = CacheEntry(chain, {file}).read()) {
    cached->structure_file = file;
    return std::move(*cached);
  }
  const bio::Structure structure = parse_structure(file);
  const auto found = std::ranges::find(structure.chains, chain, &bio::Chain::id);
  if (found == structure.chains.end()) {
    fail("{}: no longer has a protein chain {}", file, chain);
  }
  return to_example(*found, structure, file);
}

bio::Structure load_structure(const Path& file) {
  const std::optional<std::string> ids = CacheEntry(kChainIds, {file}).read_bytes();
  if (!ids) {
    return parse_structure(file);
  }
  bio::Structure structure;
  for (const std::string& id : from_bytes<std::vector<std::string>>(*ids)) {
    Example chain = load_chain(file, id);
    structure.chains.push_back(std::move(chain.structure.value()));
    structure.resolution = chain.resolution;
    structure.release_date = chain.release_date;
  }
  return structure;
}

bio::Assembly load_assembly(const Path& file) {
  const std::optional<std::string> bytes = CacheEntry(kAssembly, {file}).read_bytes();
  return bytes ? from_bytes<bio::Assembly>(*bytes) : parse_entry(file).assembly;
}

}  // namespace pleat
