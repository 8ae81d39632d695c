#include "data/survey.h"

#include <ranges>
#include <set>
#include <unordered_set>

#include <ATen/Parallel.h>
#include <fmt/ranges.h>

#include "base/disk_error.h"
#include "base/progress.h"
#include "base/text.h"
#include "data/cache.h"
#include "data/index.h"
#include "data/prefetcher.h"

namespace pleat {
namespace {

/// What came of parsing a structure file.
struct StructureRecord {
  uint64_t stamp = 0;
  std::string fault;
  std::vector<ChainSummary> chains;
};

auto fields(StructureRecord& record) { return std::tie(record.stamp, record.fault, record.chains); }

/// What came of loading a chain with its alignments.
struct LoadRecord {
  uint64_t stamp = 0;
  std::string fault;
};

auto fields(LoadRecord& record) { return std::tie(record.stamp, record.fault); }

/// The chain of that id or, failing that, of that id in another letter case.
const ChainSummary* find_chain(std::span<const ChainSummary> chains, std::string_view id) {
  auto found = std::ranges::find(chains, id, &ChainSummary::chain);
  if (found == chains.end()) {
    found = std::ranges::find(chains, lower_case(id),
                              [](const ChainSummary& chain) { return lower_case(chain.chain); });
  }
  return found == chains.end() ? nullptr : &*found;
}

class Surveyor {
 public:
  Surveyor(const Layout& layout, const SurveyOptions& options)
      : layout_(layout), options_(options), index_(layout.root()) {}

  /// The chains that one id of a list names. Any thread may ask.
  std::vector<Finding> find(const IdList& list, size_t index) {
    Finding failed{.files = {.id = std::string(list.ids[index])}};
    std::vector<Finding> findings;
    failed.files.fault = fault_of([&] {
      const Layout::Place place = layout_.locate(list, index);
      failed.structure = place.structure;
      failed.files.structure = layout_.structures().file(place.structure);
      findings = choose(place, chains_in(failed.files.structure));
    });
    for (Finding& finding : findings) {
      examine(finding);
    }
    return findings.empty() ? std::vector{std::move(failed)} : std::move(findings);
  }

 private:
  std::vector<ChainSummary> chains_in(const Path& file) {
    const uint64_t stamp = stamp_of({&file, 1});
    const auto is_current = [&](const StructureRecord& record) {
      return record.stamp == stamp && (record.fault.empty() || !options_.retry_faults);
    };
    const bool is_all_atom = layout_.unit() == Unit::kAssembly;
    StructureRecord found = index_.get(file.native() + (is_all_atom ? "//" : ""), is_current, [&] {
      StructureRecord record{stamp};
      record.fault = fault_of([&] {
        record.chains = is_all_atom ? summarize_molecules(parse_entry(file))
                                    : summarize_chains(parse_structure(file));
      });
      return record;
    });
    if (!found.fault.empty()) {
      throw InputError(found.fault);
    }
    return std::move(found.chains);
  }

  Finding finding_of(std::string_view id, size_t structure, const ChainSummary& chain) const {
    return {layout_.files_of(std::string(id), structure, chain.chain), structure, chain};
  }

  std::vector<Finding> choose(const Layout::Place& place,
                              const std::vector<ChainSummary>& chains) const {
    const std::string_view name = layout_.structures().name(place.structure);
    if (!place.chain.empty() && layout_.unit() == Unit::kAssembly) {
      fail("{}: '{}' names a chain, but an all-atom model reads whole entries",
           layout_.structures().file(place.structure), chain_id(name, place.chain));
    }
    if (!place.chain.empty()) {
      const ChainSummary* named = find_chain(chains, place.chain);
      if (named == nullptr) {
        const auto ids = std::views::transform(chains, &ChainSummary::chain);
        fail("{}: '{}' names none of its chains ({})", layout_.structures().file(place.structure),
             chain_id(name, place.chain), fmt::join(ids, ", "));
      }
      return {finding_of(chain_id(name, named->chain), place.structure, *named)};
    }
    if (layout_.unit() != Unit::kChain) {
      return {whole_entry(place.structure, chains)};
    }
    if (const ChainSummary* named = find_chain(chains, entry_and_chain(name).second)) {
      return {finding_of(name, place.structure, *named)};
    }
    std::vector<Finding> findings = chains_of_entry(place.structure, chains);
    // A file of one sequence goes by its own name, unless its alignments go by those of its chains.
    const auto is_copy = [&](const ChainSummary& chain) {
      return chain.sequence == chains[0].sequence;
    };
    if (std::ranges::all_of(chains, is_copy) &&
        (findings[0].files.alignments.empty() || !layout_.alignments_of(name).empty())) {
      return {finding_of(name, place.structure, chains[0])};
    }
    return findings;
  }

  Finding whole_entry(size_t structure, std::vector<ChainSummary> molecules) const {
    const auto is_unresolved = [](const ChainSummary& each) { return each.resolved == 0; };
    if (std::ranges::all_of(molecules, is_unresolved)) {
      fail("{}: no chain has a resolved residue", layout_.structures().file(structure));
    }
    if (layout_.unit() == Unit::kEntry) {  // An assembly is loaded as a whole.
      std::erase_if(molecules, is_unresolved);
    }
    Finding finding =
        finding_of(layout_.structures().name(structure), structure, summarize_together(molecules));
    std::erase_if(molecules,
                  [](const ChainSummary& each) { return each.kind == bio::MoleculeKind::kLigand; });
    finding.members = std::move(molecules);
    return finding;
  }

  std::vector<Finding> chains_of_entry(size_t structure,
                                       const std::vector<ChainSummary>& chains) const {
    const std::string_view name = layout_.structures().name(structure);
    std::vector<Finding> all;
    std::set<uint64_t> covered;  // Sequences
    for (const ChainSummary& chain : chains) {
      all.push_back(finding_of(chain_id(name, chain.chain), structure, chain));
      if (!all.back().files.alignments.empty()) {
        covered.insert(chain.sequence);
      }
    }
    std::vector<Finding> chosen;
    for (Finding& finding : all) {
      if (!finding.files.alignments.empty() || covered.insert(finding.summary.sequence).second) {
        chosen.push_back(std::move(finding));
      }
    }
    return chosen;
  }

  void examine(Finding& finding) {
    ChainFiles& files = finding.files;
    if (finding.summary.resolved == 0) {
      files.fault =
          fmt::format("{}: chain {} has no resolved residue", files.structure, files.chain);
    }
    if (files.fault.empty() && options_.objection) {
      finding.objection = options_.objection(finding);
    }
    if (files.fault.empty() && finding.objection.empty()) {
      files.fault = fault_of([&] { finding.templates = tally_templates(finding); });
    }
    if (files.fault.empty() && finding.objection.empty() && !files.sources().empty()) {
      files.fault = fault_in_loading(files, finding.summary.sequence);
    }
  }

  /// The copies of a chain in an entry share the templates of the first that has any.
  TemplateTally tally_templates(const Finding& finding) {
    TemplateTally tally;
    std::set<uint64_t> sequences;
    for (size_t index = 0; const ChainFiles& files : finding.files.chains()) {
      const uint64_t sequence = finding.chains()[index++].sequence;
      if (files.templates && sequences.insert(sequence).second) {
        tally.add(examine_templates(files, index_));
      }
    }
    return tally;
  }

  std::string fault_in_loading(const ChainFiles& files, uint64_t sequence) {
    const uint64_t stamp = Seed(stamp_of(files.sources())).at(sequence).value();
    const auto is_current = [&](const LoadRecord& record) {
      return record.stamp == stamp && (record.fault.empty() || !options_.retry_faults);
    };
    const auto load = [&] { return LoadRecord{stamp, fault_of([&] { files.load(); })}; };
    const std::string_view mark = files.members.empty() ? "/" : "/entry/";
    return index_
        .get(fmt::format("{}{}{}", files.structure.native(), mark, files.id), is_current, load)
        .fault;
  }

  const Layout& layout_;
  const SurveyOptions& options_;
  Index index_;
};

}  // namespace

void survey(const Layout& layout, const IdList& list, const SurveyOptions& options,
            const std::function<void(const Finding&)>& visit) {
  constexpr int64_t kAheadPerThread = 64;  // So that one large entry does not idle the others.
  const auto count = static_cast<int64_t>(list.ids.size());
  const int64_t threads = at::get_num_threads();
  Surveyor surveyor(layout, options);
  Prefetcher<std::vector<Finding>> finder([&](int64_t index) { return surveyor.find(list, index); },
                                          0, count, threads, threads * kAheadPerThread);
  std::unordered_set<uint64_t> seen;  // Only a user's list can repeat an id.
  Progress progress("reading");
  for (int64_t index = 0; index < count; ++index) {
    for (const Finding& finding : finder.next()) {
      if (list.file.empty() || seen.insert(hash_of(finding.files.id)).second) {
        visit(finding);
      }
    }
    progress.update(static_cast<double>(index + 1) / static_cast<double>(count), list.ids[index]);
  }
}

}  // namespace pleat
