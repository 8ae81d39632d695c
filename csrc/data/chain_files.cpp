#include "data/chain_files.h"

#include "base/error.h"
#include "data/cache.h"
#include "data/entry.h"
#include "data/record.h"

namespace pleat {
namespace {

/// The entry with the ids of a file's chains, under an id that no chain has.
CacheEntry list_of_chains(const Path& structure) {
  return {std::string(1, kChainSeparator), {structure}};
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
  for (const ChainFiles& each : members.empty() ? std::span(this, 1) : std::span(members)) {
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

std::vector<Example> parse_chains(const Path& structure) {
  const CacheEntry before_parsing = list_of_chains(structure);
  bio::Structure parsed = bio::read_structure(structure);
  if (parsed.chains.empty()) {
    fail("{}: holds no protein chain", structure);
  }
  std::vector<Example> examples;
  std::vector<std::string> ids;
  for (bio::Chain& chain : parsed.chains) {
    const CacheEntry entry = before_parsing.sibling(chain.id);
    ids.push_back(chain.id);
    examples.push_back({.structure = std::move(chain),
                        .resolution = parsed.resolution,
                        .release_date = parsed.release_date,
                        .structure_file = structure});
    entry.write(examples.back());
  }
  before_parsing.write_bytes(to_bytes(std::move(ids)));
  return examples;
}

Example load_chain(const Path& structure, const std::string& chain) {
  if (std::optional<Example> cached = CacheEntry(chain, {structure}).read()) {
    cached->structure_file = structure;
    return std::move(*cached);
  }
  for (Example& example : parse_chains(structure)) {
    if (example.structure.value().id == chain) {
      return std::move(example);
    }
  }
  fail("{}: no longer has a protein chain {}", structure, chain);
}

bio::Structure load_structure(const Path& structure) {
  std::vector<Example> chains;
  if (const std::optional<std::string> ids = list_of_chains(structure).read_bytes()) {
    for (const std::string& id : from_bytes<std::vector<std::string>>(*ids)) {
      chains.push_back(load_chain(structure, id));
    }
  } else {
    chains = parse_chains(structure);
  }
  bio::Structure whole{.resolution = chains[0].resolution, .release_date = chains[0].release_date};
  for (Example& chain : chains) {
    whole.chains.push_back(std::move(chain.structure.value()));
  }
  return whole;
}

}  // namespace pleat
