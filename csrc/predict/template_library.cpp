#include "predict/template_library.h"

#include "base/error.h"
#include "bio/template_mapping.h"
#include "data/complex.h"
#include "predict/alignment_library.h"
#include "predict/file_names.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

/// A file for a whole complex must say which of its different chains each template is for.
void require_query_chains(const Path& file, const Example& complex) {
  const auto is_for_any = [](const bio::MappingEntry& entry) {
    return entry.is_for("A") && entry.is_for("B");
  };
  if (std::ranges::max(complex.chains, {}, &ChainSpan::entity).entity > 0 &&
      (!bio::is_template_mapping(file) ||
       std::ranges::any_of(bio::read_mapping(file), is_for_any))) {
    fail(
        "{}: does not say which chain of '{}' it is for; give a folder with a file for each chain, "
        "such as {}_A{}, or a mapping with \"query_chain\"",
        file, complex.name, safe_file_name(complex.name), format_extension(file));
  }
}

}  // namespace

TemplateLibrary::TemplateLibrary(TemplateSources sources) : sources_(std::move(sources)) {
  if (fs::is_directory(sources_.hits)) {
    folder_ = sources_.hits;
    index_ = TemplateIndex(folder_);
  } else if (!sources_.hits.empty()) {
    require_file(sources_.hits);
    if (file_kind(sources_.hits) == FileKind::kStructure) {
      fail("{}: is a structure; give it with --template, not --templates", sources_.hits);
    }
    only_file_ = sources_.hits;
    folder_ = sources_.hits.has_parent_path() ? sources_.hits.parent_path() : ".";
  }
  for (const std::string& typed : sources_.structures) {
    const size_t colon = fs::exists(typed) ? std::string::npos : typed.rfind(':');
    const Path file = typed.substr(0, colon);
    own_.push_back({.file = file,
                    .chain = colon == std::string::npos ? "" : typed.substr(colon + 1),
                    .structure = bio::read_structure(file),
                    .objection = fmt::format("{}: no target has a protein to lay it on", file)});
  }
}

std::vector<std::string> TemplateLibrary::add_to(Example& example,
                                                 std::span<const ChainNames> chains) {
  if (sources_.empty()) {
    return {};
  }
  const std::vector<ChainSpan> spans = chains_of(example);
  const std::vector<std::string> sequences = sequences_of(example);
  std::vector<std::vector<bio::Template>> by_chain;
  std::vector<std::string> log;
  for (size_t chain = 0; chain < spans.size(); ++chain) {
    std::optional<bio::TemplateSet> hits =
        read_hits(example, spans[chain].id, sequences[chain], chains[chain]);
    const size_t first = std::ranges::find(sequences, sequences[chain]) - sequences.begin();
    if (first < chain && (!hits || hits->templates.empty())) {
      by_chain.push_back(by_chain[first]);
      continue;
    }
    const std::string label = example.name + (spans.size() > 1 ? ", chain " + spans[chain].id : "");
    if (!hits && !sources_.hits.empty()) {
      log.push_back(fmt::format("{}: no {}.json, .hhr or .sto in {}", label,
                                safe_file_name(chains[chain].names.at(0)), folder_));
    }
    bio::TemplateSet set = std::move(hits).value_or(bio::TemplateSet());
    prepend_own(set, label, sequences[chain]);
    for (const std::string& line : set.describe()) {
      log.push_back(fmt::format("{}: {}", label, line));
    }
    by_chain.push_back(std::move(set.templates));
  }
  if (spans.size() > 1) {
    set_templates(example, by_chain);
  } else {
    example.templates = std::move(by_chain[0]);
  }
  return log;
}

void TemplateLibrary::require_all_used() const {
  for (const OwnStructure& own : own_) {
    if (!own.is_used) {
      throw InputError(own.objection);
    }
  }
}

std::optional<bio::TemplateSet> TemplateLibrary::read_hits(const Example& example,
                                                           const std::string& id,
                                                           const std::string& sequence,
                                                           const ChainNames& chain) const {
  std::vector<std::string> names = chain.names;
  std::ranges::transform(chain.alignments, std::back_inserter(names), format_stem);
  std::optional<Path> file = find_by_names(index_, names);
  const std::optional<Path> of_target =
      only_file_ ? only_file_ : find_by_names(index_, std::span(&example.name, 1));
  file = file ? file : of_target;
  const auto is_that_file = [&](const Path& other) { return fs::equivalent(other, file.value()); };
  if (!file || std::ranges::any_of(chain.alignments, is_that_file)) {
    return std::nullopt;
  }
  bio::TemplateFilter filter = sources_.filter;
  if (example.chains.size() > 1 && file == of_target) {
    require_query_chains(*file, example);
    filter.query_chain = id;
  }
  return bio::read_templates(*file, folder_, sequence, filter);
}

void TemplateLibrary::prepend_own(bio::TemplateSet& set, const std::string& label,
                                  const std::string& sequence) {
  int64_t count = 0;
  for (OwnStructure& own : own_) {
    try {
      const bio::TemplateSet one =
          bio::align_template(own.structure, own.file, own.chain, sequence);
      set.templates.insert(set.templates.begin() + count, one.templates.at(0));
      set.placements.insert(set.placements.begin() + count, one.placements.at(0));
      ++count;
      own.is_used = true;
    } catch (const InputError& error) {
      own.objection = error.what();
    }
  }
  if (count > sources_.filter.count) {
    fail("{}: {} of the --template files fit it, but predict.templates is {}; raise that", label,
         count, sources_.filter.count);
  }
}

}  // namespace pleat
