#include "predict/target_reader.h"

#include "base/error.h"
#include "data/complex.h"
#include "predict/file_names.h"

namespace pleat {
namespace {

using Query = AlignmentLibrary::Query;

/// What a chain's files may be named after, if it has no record of its own.
std::string chain_name(const std::string& target, size_t chain, size_t chains) {
  return chains > 1 ? target + "_" + chain_letters(static_cast<int64_t>(chain)) : target;
}

}  // namespace

Sequences join_records(std::span<const bio::FastaRecord> records, std::vector<std::string> names,
                       const Path& file) {
  Sequences target{{std::move(names), {}, file}};
  for (const bio::FastaRecord& record : records) {
    for (const std::string& sequence : record.chains) {
      target.whole.sequences.push_back(sequence);
      target.chains.push_back({{}, {sequence}, file});
      if (record.chains.size() == 1) {
        target.chains.back().names.push_back(record.name);
      }
    }
  }
  for (size_t index = 0; Query& chain : target.chains) {
    chain.names.push_back(chain_name(target.whole.names[0], index++, target.chains.size()));
  }
  return target;
}

Example TargetReader::complete(Example example, const std::string& name,
                               const std::vector<Path>& files, std::span<const Query> queries) {
  const size_t count = chains_of(example).size();
  std::vector<TemplateLibrary::ChainNames> chains;
  chains.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    chains.push_back(
        {queries.empty() ? std::vector{chain_name(name, index, count)} : queries[index].names,
         count > 1 ? std::vector<Path>() : files});
  }
  example.name = name;
  return with_templates(std::move(example), chains);
}

Example TargetReader::read(const Sequences& target, AlignmentLibrary& library) {
  const std::string& name = target.whole.names[0];
  const auto is_named = [&](const Query& query) { return library.named(query.names).has_value(); };
  // One file for the whole target comes first, but is not searched for if each chain has its own.
  if (is_named(target.whole) || !std::ranges::all_of(target.chains, is_named)) {
    if (std::optional<AlignmentLibrary::Found> found = library.read(target.whole)) {
      return complete(std::move(found->example), name, found->files, target.chains);
    }
  }
  std::vector<Example> chains;
  std::vector<bio::Alignment> pairing;
  std::vector<TemplateLibrary::ChainNames> names;
  for (const Query& chain : target.chains) {
    const std::string label =
        target.chains.size() > 1
            ? fmt::format("chain {} of '{}'", chain_letters(std::ssize(chains)), name)
            : fmt::format("'{}'", name);
    AlignmentLibrary::Found found = read_chain(chain, label, library);
    chains.push_back(std::move(found.example));
    pairing.push_back(library.read_pairing(chain, found.files));
    names.push_back({chain.names, found.files});
  }
  Example example = chains.size() > 1 ? join_chains(name, chains, pairing) : std::move(chains[0]);
  example.name = name;
  return with_templates(std::move(example), names);
}

Example TargetReader::read(const bio::FoldInput& job, const Path& file) {
  std::vector<std::string> ids;
  std::vector<Example> chains;
  std::vector<bio::Alignment> pairing;
  std::vector<TemplateLibrary::ChainNames> names;
  for (size_t index = 0; const bio::Molecule& molecule : job.assembly.molecules) {
    const std::shared_ptr<const bio::Homologs>& given = job.homologs[index++];
    if (!given) {
      continue;
    }
    const Query query{{job.name + "_" + molecule.id}, {molecule.sequence()}, file};
    AlignmentLibrary::Found found =
        given->unpaired
            ? AlignmentLibrary::Found{{.alignment = bio::without_repeats(*given->unpaired)}}
            : read_chain(query, fmt::format("chain {} of '{}'", molecule.id, job.name), msas);
    found.example.templates = given->templates.value_or(std::vector<bio::Template>());
    if (has_templates_ && !found.example.templates.empty()) {
      fail("{}: '{}' brings its own templates; leave out --templates and --template", file,
           job.name);
    }
    ids.push_back(molecule.id);
    chains.push_back(std::move(found.example));
    pairing.push_back(given->paired ? *given->paired : msas.read_pairing(query, found.files));
    names.push_back({query.names, found.files});
  }

  Example example;
  if (!chains.empty()) {
    example = chains.size() > 1 ? join_chains(job.name, chains, pairing) : std::move(chains[0]);
    example.name = job.name;
    example.chains = chains_of(example);
    for (size_t index = 0; ChainSpan& chain : example.chains) {
      chain.id = ids[index++];
    }
    example = with_templates(std::move(example), names);
  }
  example.name = job.name;
  example.assembly = job.assembly;
  return example;
}

AlignmentLibrary::Found TargetReader::read_chain(const Query& chain, std::string_view label,
                                                 AlignmentLibrary& library) const {
  if (std::optional<AlignmentLibrary::Found> found = library.read(chain)) {
    return std::move(*found);
  }
  if (!single_sequence_) {
    fail("{}: no alignment for {}; give --msas DIR with {}.a3m in it, or --single-sequence",
         chain.file, label, safe_file_name(chain.names[0]));
  }
  return {{.alignment = bio::single_sequence(chain.sequences[0])}};
}

Example TargetReader::with_templates(Example example,
                                     std::span<const TemplateLibrary::ChainNames> chains) {
  std::ranges::move(templates.add_to(example, chains), std::back_inserter(log));
  return example;
}

}  // namespace pleat
