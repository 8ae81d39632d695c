#include "data/dataset.h"

#include <set>

#include <ATen/Parallel.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/cache.h"
#include "data/prefetcher.h"

namespace pleat {
namespace {

/// "1abc_A" as "1abc" and "A".
std::pair<std::string, std::string> entry_and_chain(const std::string& id) {
  const size_t mark = id.rfind('_');
  return {id.substr(0, mark), mark == std::string::npos ? "" : id.substr(mark + 1)};
}

/// The chain that the id names, or else the file's only protein.
const bio::Chain& choose_chain(const bio::Structure& structure, const ChainFiles& files) {
  const std::vector<bio::Chain>& chains = structure.chains;
  if (chains.empty()) {
    fail("{}: holds no protein chain", files.structure);
  }
  const std::string wanted = entry_and_chain(files.id).second;
  const auto same_letters = [&](const bio::Chain& chain) {
    return lower_case(chain.id) == lower_case(wanted);
  };
  for (const auto named : {std::ranges::find(chains, wanted, &bio::Chain::id),
                           std::ranges::find_if(chains, same_letters)}) {
    if (named != chains.end()) {
      return *named;
    }
  }
  const auto is_copy = [&](const bio::Chain& chain) {
    return chain.sequence == chains[0].sequence;
  };
  if (files.id != format_stem(files.structure) || !std::ranges::all_of(chains, is_copy)) {
    std::vector<std::string> ids;
    std::ranges::transform(chains, std::back_inserter(ids), &bio::Chain::id);
    fail("{}: '{}' names none of its chains ({}); list one as {}_{}", files.structure, files.id,
         fmt::join(ids, ", "), format_stem(files.structure), ids[0]);
  }
  return chains[0];
}

/// `sources` gains the files that the template mapping leads to.
Example parse(const ChainFiles& files, std::vector<Path>& sources) {
  const bio::Structure structure = bio::read_structure(files.structure);
  const bio::Chain& chain = choose_chain(structure, files);
  if (chain.resolved_residues() == 0) {
    fail("{}: chain {} has no resolved residue", files.structure, chain.id);
  }
  Example example{.name = files.id,
                  .structure = chain,
                  .resolution = structure.resolution,
                  .release_date = structure.release_date};
  example.alignment = files.alignment
                          ? read_alignment_of(chain.sequence, files.structure, *files.alignment)
                          : bio::single_sequence(chain.sequence);
  if (files.template_mapping) {
    bio::TemplateSet set = bio::read_templates(*files.template_mapping, files.template_folder,
                                               example.alignment.length());
    example.templates = std::move(set.templates);
    sources = std::move(set.files);
  }
  return example;
}

}  // namespace

Example ChainFiles::load() const {
  const CacheEntry entry(id, {structure, alignment.value_or(""), template_mapping.value_or("")});
  if (std::optional<Example> cached = entry.read()) {
    return std::move(*cached);
  }
  std::vector<Path> further_sources;
  Example example = parse(*this, further_sources);
  entry.write(example, further_sources);
  return example;
}

DataFolder::DataFolder(const Path& root)
    : root_(std::filesystem::weakly_canonical(std::filesystem::absolute(root))),
      structures_(root_ / "structures", FileKind::kStructure),
      alignments_(root_ / "msas", FileKind::kAlignment),
      templates_(root_ / "templates", FileKind::kTemplateMapping) {
  if (!std::filesystem::is_directory(root_)) {
    fail("{}: no such folder", root);
  }
  if (structures_.files().empty()) {
    fail("{}: no .cif or .pdb files here", root_ / "structures");
  }
}

ChainFiles DataFolder::files_of(const std::string& id, const Path& structure) const {
  return {id, structure, alignments_.find(id), templates_.find(id), root_ / "mmcif"};
}

Dataset DataFolder::all() const {
  Dataset dataset;
  for (const Path& file : structures_.files()) {
    const std::string id = format_stem(file);
    dataset.push_back(files_of(id, structures_.find(id).value_or(file)));  // Refuses twins.
  }
  return dataset;
}

bool DataFolder::has(const Path& list) const { return std::filesystem::exists(root_ / list); }

Dataset DataFolder::listed(const Path& list) const {
  const Path file = has(list) ? root_ / list : list;
  const std::string text = read_text(file);
  Dataset dataset;
  std::set<std::string> seen;
  for (int number = 0; const std::string_view line : lines(text)) {
    ++number;
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    const auto [entry, chain] = entry_and_chain(std::string(line));
    if (const auto own_file = structures_.find(line)) {
      dataset.push_back(files_of(format_stem(*own_file), *own_file));
    } else if (const auto entry_file = structures_.find(entry)) {
      dataset.push_back(files_of(format_stem(*entry_file) + "_" + chain, *entry_file));
    } else {
      fail("{}:{}: no structure for '{}' in {}", file, number, line, root_ / "structures");
    }
    if (!seen.insert(dataset.back().id).second) {
      dataset.pop_back();
    }
  }
  if (dataset.empty()) {
    fail("{}: the list is empty", file);
  }
  return dataset;
}

int64_t count_unaligned(const Dataset& dataset) {
  return std::ranges::count_if(dataset, [](const ChainFiles& chain) { return !chain.alignment; });
}

Survey prepare(const Dataset& dataset) {
  const int64_t count = std::ssize(dataset);
  Prefetcher<Example> loader([&](int64_t index) { return dataset[index].load(); }, 0, count,
                             at::get_num_threads());
  Survey survey;
  Progress progress("reading");
  for (int64_t index = 0; index < count; ++index) {
    const Example example = loader.next();
    TORCH_CHECK(example.structure);
    for (const std::string& code : bio::reference_components(*example.structure)) {
      survey.components.try_emplace(code, dataset[index].structure);
    }
    survey.resolutions.push_back(example.resolution);
    progress.update(static_cast<double>(index + 1) / static_cast<double>(count), example.name);
  }
  return survey;
}

}  // namespace pleat
