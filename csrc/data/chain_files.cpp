#include "data/chain_files.h"

#include "base/error.h"
#include "data/cache.h"
#include "data/entry.h"

namespace pleat {
namespace {

Example load_chain(const ChainFiles& files) {
  if (std::optional<Example> cached = CacheEntry(files.chain, {files.structure}).read()) {
    return std::move(*cached);
  }
  for (Example& example : parse_chains(files.structure)) {
    if (example.structure.value().id == files.chain) {
      return std::move(example);
    }
  }
  fail("{}: no longer has a protein chain {}", files.structure, files.chain);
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

std::vector<bio::Template> load_templates(const ChainFiles& files, const std::string& sequence,
                                          std::vector<Path>& template_files) {
  if (!files.template_mapping) {
    return {};
  }
  const CacheEntry entry(sequence, {*files.template_mapping});
  if (std::optional<Example> cached = entry.read(&template_files)) {
    return std::move(cached->templates);
  }
  bio::TemplateSet set =
      bio::read_templates(*files.template_mapping, files.template_folder, sequence);
  entry.write({.templates = set.templates}, set.files);
  template_files = std::move(set.files);
  return std::move(set.templates);
}

}  // namespace

std::vector<Path> ChainFiles::sources() const {
  std::vector<Path> files = alignments;
  for (const ChainFiles& each : members.empty() ? std::span(this, 1) : std::span(members)) {
    for (const std::optional<Path>& file : {each.template_mapping, each.pairing}) {
      if (file) {
        files.push_back(*file);
      }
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
  if (!template_mapping) {
    template_mapping = other.template_mapping;
    template_folder = other.template_folder;
  }
}

Example ChainFiles::load() const {
  std::vector<Path> template_files;
  return load(template_files);
}

Example ChainFiles::load(std::vector<Path>& template_files) const {
  if (!fault.empty()) {
    throw InputError(fault);
  }
  if (!members.empty() || has_assembly) {
    return load_entry(*this, template_files);
  }
  Example example = load_chain(*this);
  const std::string& sequence = example.structure.value().sequence;
  example.name = id;
  example.structure_file = structure;
  example.alignment = load_alignment(*this, sequence);
  example.templates = load_templates(*this, sequence, template_files);
  return example;
}

std::vector<Example> parse_chains(const Path& structure) {
  const CacheEntry before_parsing("", {structure});
  bio::Structure parsed = bio::read_structure(structure);
  if (parsed.chains.empty()) {
    fail("{}: holds no protein chain", structure);
  }
  std::vector<Example> examples;
  for (bio::Chain& chain : parsed.chains) {
    const CacheEntry entry = before_parsing.sibling(chain.id);
    examples.push_back({.structure = std::move(chain),
                        .resolution = parsed.resolution,
                        .release_date = parsed.release_date});
    entry.write(examples.back());
  }
  return examples;
}

}  // namespace pleat
