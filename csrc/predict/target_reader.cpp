#include "predict/target_reader.h"

#include "base/error.h"
#include "data/complex.h"

namespace pleat {
namespace {

/// A chain's files may also be named TARGET_CHAIN or, if it is alone, as its target's.
void name_chains(Sequences& target) {
  for (Sequences::Chain& chain : target.chains) {
    chain.query.names.push_back(target.name() + (target.chains.size() > 1 ? "_" + chain.id : ""));
  }
}

Sequences proteins_of(const bio::FoldInput& job, const Path& file) {
  Sequences target{{{job.name}, {}, file}};
  for (size_t index = 0; const bio::Molecule& molecule : job.assembly.molecules) {
    if (const std::shared_ptr<const bio::Homologs>& given = job.homologs[index++]) {
      target.whole.sequences.push_back(molecule.sequence());
      target.chains.push_back({molecule.id, {{}, {molecule.sequence()}, file}, given});
    }
  }
  name_chains(target);
  return target;
}

/// One file for the whole target comes first, but is not searched for if each chain has its own.
bool may_have_one_file(const Sequences& target, const AlignmentLibrary& library) {
  const auto brings_rows = [](const Sequences::Chain& chain) {
    return chain.given->unpaired || chain.given->paired;
  };
  const auto is_named = [&](const AlignmentLibrary::Query& query) {
    return library.named(query.names).has_value();
  };
  return std::ranges::none_of(target.chains, brings_rows) &&
         (is_named(target.whole) ||
          !std::ranges::all_of(target.chains, is_named, &Sequences::Chain::query));
}

/// Those that a job brings. They are not dropped in silence.
void add_given_templates(Example& example, const Sequences& target,
                         const TemplateSources& sources) {
  std::vector<std::vector<bio::Template>> by_chain(target.chains.size());
  std::ranges::transform(target.chains, by_chain.begin(), [](const Sequences::Chain& chain) {
    return chain.given->templates.value_or(std::vector<bio::Template>());
  });
  set_templates(example, by_chain);
  if (example.templates.empty()) {
    return;
  }
  if (sources.filter.count == 0) {
    fail(
        "{}: '{}' brings templates, but the model has no template stack, or predict.templates is "
        "0; give \"templates\": []",
        target.whole.file, target.name());
  }
  if (!sources.empty()) {
    fail("{}: '{}' brings its own templates; leave out --templates and --template",
         target.whole.file, target.name());
  }
}

}  // namespace

Sequences join_records(std::span<const bio::FastaRecord> records, std::vector<std::string> names,
                       const Path& file) {
  Sequences target{{std::move(names), {}, file}};
  for (const bio::FastaRecord& record : records) {
    for (const std::string& sequence : record.chains) {
      target.whole.sequences.push_back(sequence);
      target.chains.push_back({chain_letters(std::ssize(target.chains)), {{}, {sequence}, file}});
      if (record.chains.size() == 1) {
        target.chains.back().query.names.push_back(record.name);
      }
    }
  }
  name_chains(target);
  return target;
}

Example TargetReader::read(const Path& alignment) {
  const std::string name = format_stem(alignment);
  Example example = read_example(name, alignment);
  const bio::FastaRecord query{name, sequences_of(example)};
  return complete({std::move(example), {alignment}}, join_records({&query, 1}, {name}, alignment));
}

Example TargetReader::read(const Sequences& target, AlignmentLibrary& library) {
  if (may_have_one_file(target, library)) {
    if (std::optional<AlignmentLibrary::Found> found = library.read(target.whole)) {
      return complete(std::move(*found), target);
    }
  }
  std::vector<Example> chains;
  std::vector<bio::Alignment> pairing;
  std::vector<std::vector<Path>> files;
  for (const Sequences::Chain& chain : target.chains) {
    AlignmentLibrary::Found found = read_chain(target, chain, library);
    const std::optional<bio::Alignment>& paired = chain.given->paired;
    chains.push_back(std::move(found.example));
    pairing.push_back(paired ? *paired : library.read_pairing(chain.query, found.files));
    files.push_back(std::move(found.files));
  }
  return complete(chains.size() > 1 ? join_chains({}, chains, pairing) : std::move(chains[0]),
                  target, files);
}

Example TargetReader::read(const bio::FoldInput& job, const Path& file) {
  const Sequences proteins = proteins_of(job, file);
  Example example = proteins.chains.empty() ? Example{.name = job.name} : read(proteins, msas);
  example.assembly = job.assembly;
  return example;
}

AlignmentLibrary::Found TargetReader::read_chain(const Sequences& target,
                                                 const Sequences::Chain& chain,
                                                 AlignmentLibrary& library) const {
  if (const std::optional<bio::Alignment>& given = chain.given->unpaired) {
    return {{.alignment = bio::without_repeats(*given)}};
  }
  const AlignmentLibrary::Query& query = chain.query;
  if (std::optional<AlignmentLibrary::Found> found = library.read(query)) {
    return std::move(*found);
  }
  if (!single_sequence_) {
    fail("{}: no alignment for {}'{}'; give --msas DIR with {}.a3m in it, or --single-sequence",
         query.file, target.chains.size() > 1 ? fmt::format("chain {} of ", chain.id) : "",
         target.name(), safe_file_name(query.names[0]));
  }
  return {{.alignment = bio::single_sequence(query.sequences[0])}};
}

Example TargetReader::complete(Example example, const Sequences& target,
                               std::span<const std::vector<Path>> alignments) {
  example.name = target.name();
  example.chains = chains_of(example);
  std::vector<TemplateLibrary::ChainNames> names;
  for (size_t index = 0; index < target.chains.size(); ++index) {
    example.chains[index].id = target.chains[index].id;
    names.push_back({target.chains[index].query.names,
                     alignments.empty() ? std::vector<Path>() : alignments[index]});
  }
  add_given_templates(example, target, templates.sources());
  std::ranges::move(templates.add_to(example, names), std::back_inserter(log));
  return example;
}

Example TargetReader::complete(AlignmentLibrary::Found found, const Sequences& target) {
  return complete(std::move(found.example), target,
                  std::span(&found.files, target.chains.size() > 1 ? 0 : 1));
}

}  // namespace pleat
