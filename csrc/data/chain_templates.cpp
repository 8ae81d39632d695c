#include "data/chain_templates.h"

#include "base/disk_error.h"
#include "data/cache.h"
#include "data/chain_files.h"
#include "data/index.h"

namespace pleat {

namespace bio {

static auto fields(Placement& placement) {
  auto& [file, chain, positions, types] = placement;
  return std::tie(file, chain, positions, types);
}

}  // namespace bio

static auto fields(TemplateTally& tally) {
  auto& [chains, served, unread, used, skipped, left_out, reasons] = tally;
  return std::tie(chains, served, unread, used, skipped, left_out, reasons);
}

namespace {

namespace fs = std::filesystem;

constexpr size_t kReasonsShown = 3;

/// The names that OpenProteinSet, OpenFold and AlphaFold give to hits, HHsearch's first.
constexpr std::array kHitFiles{"pdb70_hits.hhr", "hhsearch_output.hhr", "pdb_hits.hhr",
                               "hmm_output.sto", "pdb_hits.sto"};

/// A chain's templates, without their atoms.
struct Choice {
  std::vector<bio::Placement> placements;
  TemplateTally tally;
};

auto fields(Choice& choice) { return std::tie(choice.placements, choice.tally); }

/// What the index keeps of a choice.
struct Record {
  uint64_t stamp = 0;
  std::vector<std::string> watched;
  uint64_t watched_stamp = 0;
  TemplateTally tally;
};

auto fields(Record& record) {
  return std::tie(record.stamp, record.watched, record.watched_stamp, record.tally);
}

/// All that a choice depends on, but for the contents of files.
std::string key_of(const TemplateSource& source, const Path& structure, std::string_view chain) {
  return fmt::format("templates\n{}\n{}\n{}\n{}\n{}", structure, chain, source.folder,
                     source.rules.filter, source.rules.latest_date);
}

bio::TemplateSet read(const TemplateSource& source, const Example& example) {
  const bio::Chain& chain = example.structure.value();
  bio::TemplateFilter filter{.latest_date = source.rules.latest_date,
                             .keep_duplicates = !source.rules.filter};
  if (source.rules.filter) {
    filter.answer = {example.structure_file, chain.id, example.release_date};
  }
  bio::TemplateSet set;
  const std::string fault = fault_of([&] {
    set = bio::read_templates(source.file, source.folder, chain.sequence, filter, load_structure);
  });
  if (!fault.empty() && !source.is_beside_alignments) {
    throw InputError(fault);
  }
  return fault.empty() ? std::move(set) : bio::TemplateSet{.skipped = {"skipped " + fault}};
}

/// `files` become those whose change may change the choice.
Choice choose(const TemplateSource& source, const Example& example, std::vector<Path>& files) {
  const CacheEntry entry(key_of(source, example.structure_file, example.structure.value().id),
                         {source.file, example.structure_file});
  if (const std::optional<std::string> bytes = entry.read_bytes(&files)) {
    return from_bytes<Choice>(*bytes);
  }
  bio::TemplateSet set = read(source, example);
  Choice choice{std::move(set.placements)};
  choice.tally.add({.chains = 1,
                    .served = set.templates.empty() ? 0 : 1,
                    .used = std::ssize(set.templates),
                    .skipped = std::ssize(set.skipped),
                    .left_out = set.left_out,
                    .reasons = std::move(set.skipped)});
  files = std::move(set.files);
  entry.write_bytes(to_bytes(choice), files);
  return choice;
}

bool has_files(const Path& folder) {
  std::error_code error;
  return fs::is_directory(folder, error) && !fs::is_empty(folder, error);
}

}  // namespace

void TemplateTally::add(const TemplateTally& other) {
  chains += other.chains;
  served += other.served;
  unread += other.unread;
  used += other.used;
  skipped += other.skipped;
  left_out.by_date += other.left_out.by_date;
  left_out.as_duplicates += other.left_out.as_duplicates;
  left_out.as_short += other.left_out.as_short;
  reasons.insert(reasons.end(), other.reasons.begin(), other.reasons.end());
  reasons.resize(std::min(reasons.size(), kReasonsShown));
}

std::vector<std::string> TemplateTally::describe() const {
  std::vector<std::string> lines;
  if (unread > 0) {
    lines.push_back(fmt::format(
        "the template hits of {} chains are not used, as there are no structures in mmcif/",
        unread));
  }
  if (chains > unread) {
    lines.push_back(
        fmt::format("{} templates for {} of the {} chains that list some; left out: {} by date, {} "
                    "as duplicates, {} as too short; {} skipped",
                    used, served, chains - unread, left_out.by_date, left_out.as_duplicates,
                    left_out.as_short, skipped));
  }
  for (const std::string& reason : reasons) {
    lines.push_back("  " + reason);
  }
  return lines;
}

std::vector<bio::Template> TemplateSource::load(const Example& chain) const {
  if (folder.empty()) {
    return {};
  }
  std::vector<Path> files;
  std::vector<bio::Template> templates;
  for (const bio::Placement& placement : choose(*this, chain, files).placements) {
    templates.push_back(
        placement.lay(load_chain(placement.file, placement.chain).structure.value()));
  }
  return templates;
}

TemplateTally examine_templates(const ChainFiles& files, Index& index) {
  const TemplateSource& source = files.templates.value();
  if (source.folder.empty()) {
    return {.chains = 1, .unread = 1};
  }
  const uint64_t stamp = stamp_of(std::array{source.file, files.structure});
  const auto is_current = [&](const Record& record) {
    const std::vector<Path> watched(record.watched.begin(), record.watched.end());
    return record.stamp == stamp && record.watched_stamp == stamp_of(watched);
  };
  const auto examine = [&] {
    std::vector<Path> watched;
    Choice choice = choose(source, load_chain(files.structure, files.chain), watched);
    // Hits lead to hundreds of structures, none of which can make the chain unreadable. So a start
    // only looks whether a missing one may have come.
    if (!bio::is_template_mapping(source.file)) {
      std::erase_if(watched, [](const Path& file) { return !fs::is_directory(file); });
    }
    return Record{
        stamp, {watched.begin(), watched.end()}, stamp_of(watched), std::move(choice.tally)};
  };
  const std::string name = key_of(source, files.structure, files.chain) + source.file.native();
  return index.get(name, is_current, examine).tally;
}

TemplateLayout::TemplateLayout(const Path& root, const Path& pdb, TemplateRules rules)
    : index_(root / "templates"),
      mmcif_(root / "mmcif"),
      hit_folder_(has_files(mmcif_) ? mmcif_ : pdb),
      rules_(std::move(rules)) {}

std::optional<TemplateSource> TemplateLayout::find(std::string_view id,
                                                   const Path& alignments) const {
  const std::optional<Path> file = index_.find(id);
  if (file && bio::is_template_mapping(*file)) {
    return TemplateSource{.file = *file, .folder = mmcif_, .rules = rules_};
  }
  if (file && rules_.read_hits) {
    return TemplateSource{.file = *file, .folder = hit_folder_, .rules = rules_};
  }
  if (!rules_.read_hits || alignments.empty() || hit_folder_.empty()) {
    return std::nullopt;
  }
  const Path beside =
      alignments.filename() == "a3m" ? alignments.parent_path() / "hhr" : alignments;
  std::error_code unreadable;
  for (const std::string name : kHitFiles) {
    for (const Path& hits : {beside / name, beside / (name + ".gz")}) {
      if (fs::exists(hits, unreadable)) {
        return TemplateSource{hits, hit_folder_, /*is_beside_alignments=*/true, rules_};
      }
    }
  }
  return std::nullopt;
}

}  // namespace pleat
