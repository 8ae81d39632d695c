#include "data/survey.h"

#include <set>
#include <unordered_set>

#include <ATen/Parallel.h>
#include <fmt/ranges.h>

#include "base/disk_error.h"
#include "base/progress.h"
#include "base/text.h"
#include "bio/components.h"
#include "data/cache.h"
#include "data/entry.h"
#include "data/index.h"
#include "data/prefetcher.h"

namespace pleat {

static auto fields(ChainSummary& summary) {
  auto& [chain, entity, sequence, length, resolved, commonest, b_factor, resolution, date,
         components] = summary;
  return std::tie(chain, entity, sequence, length, resolved, commonest, b_factor, resolution, date,
                  components);
}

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

ChainSummary summarize(const Example& example) {
  const bio::Chain& chain = example.structure.value();
  const std::vector<bio::Token> types = bio::residue_types(chain.sequence);
  const std::vector<std::string> codes = bio::reference_components(chain);
  std::array<int32_t, bio::kResidueTypes> counts{};
  std::set<std::string> components;
  for (size_t i = 0; i < types.size(); ++i) {
    ++counts[types[i]];
    if (codes[i] != bio::residue(types[i]).name) {
      components.insert(codes[i]);
    }
  }
  return {.chain = chain.id,
          .entity = chain.entity,
          .sequence = hash_of(chain.sequence),
          .length = static_cast<int32_t>(types.size()),
          .resolved = static_cast<int32_t>(chain.resolved_residues()),
          .commonest = std::ranges::max(counts),
          .highest_b_factor = std::ranges::max(chain.b_factors),
          .resolution = example.resolution,
          .release_date = example.release_date,
          .components = {components.begin(), components.end()}};
}

std::vector<ChainSummary> summarize_chains(const Path& file) {
  std::vector<ChainSummary> summaries;
  std::ranges::transform(parse_chains(file), std::back_inserter(summaries), summarize);
  return summaries;
}

/// A ligand counts as one residue.
ChainSummary summarize_molecule(const bio::Molecule& molecule, const bio::Assembly& assembly) {
  ChainSummary summary{.sequence = hash_of(molecule.components()),
                       .resolution = assembly.resolution,
                       .release_date = assembly.release_date};
  std::set<std::string> components;
  for (const bio::Monomer& residue : molecule.residues) {
    ++summary.length;
    summary.resolved += residue.atoms.empty() ? 0 : 1;
    summary.highest_b_factor = std::max(summary.highest_b_factor, residue.b_factor);
    components.insert(residue.component);
  }
  summary.components.assign(components.begin(), components.end());
  return summary;
}

/// Those of a file's protein chains, with their ids, and then those of its other molecules.
std::vector<ChainSummary> summarize_assembly(const Path& file) {
  const bio::Assembly assembly = load_assembly(file);
  std::vector<ChainSummary> summaries;
  if (!bio::to_structure(assembly).chains.empty()) {
    summaries = summarize_chains(file);
  }
  for (size_t index = 0; const bio::Molecule& molecule : assembly.molecules) {
    ChainSummary summary = summarize_molecule(molecule, assembly);
    if (molecule.kind == bio::MoleculeKind::kProtein) {
      summaries.at(index++).components = std::move(summary.components);
    } else {
      summary.chain = kNoProtein;
      summaries.push_back(std::move(summary));
    }
  }
  if (summaries.empty()) {
    fail("{}: holds no protein, nucleic acid or ligand", file);
  }
  return summaries;
}

ChainSummary summarize_entry(std::span<const ChainSummary> chains) {
  ChainSummary entry = chains.front();
  for (const ChainSummary& chain : chains.subspan(1)) {
    entry.chain += chain.chain == kNoProtein ? "" : kChainSeparator + chain.chain;
    entry.sequence = Seed(entry.sequence).at(chain.sequence).value();
    entry.length += chain.length;
    entry.resolved += chain.resolved;
    entry.commonest += chain.commonest;
    entry.highest_b_factor = std::max(entry.highest_b_factor, chain.highest_b_factor);
    std::ranges::copy(chain.components, std::back_inserter(entry.components));
  }
  return entry;
}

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
      record.fault = fault_of(
          [&] { record.chains = is_all_atom ? summarize_assembly(file) : summarize_chains(file); });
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
    if (layout_.unit() == Unit::kAssembly) {
      if (!place.chain.empty()) {
        fail("{}: '{}' names a chain, but an all-atom model reads whole entries",
             layout_.structures().file(place.structure), chain_id(name, place.chain));
      }
      return {whole_assembly(place.structure, chains)};
    }
    if (!place.chain.empty()) {
      const ChainSummary* named = find_chain(chains, place.chain);
      if (named == nullptr) {
        std::vector<std::string> ids;
        std::ranges::transform(chains, std::back_inserter(ids), &ChainSummary::chain);
        fail("{}: '{}' names none of its chains ({})", layout_.structures().file(place.structure),
             chain_id(name, place.chain), fmt::join(ids, ", "));
      }
      return {finding_of(chain_id(name, named->chain), place.structure, *named)};
    }
    if (layout_.unit() == Unit::kEntry) {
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

  Finding whole_entry(size_t structure, std::vector<ChainSummary> chains) const {
    std::erase_if(chains, [](const ChainSummary& chain) { return chain.resolved == 0; });
    if (chains.empty()) {
      fail("{}: no protein chain has a resolved residue", layout_.structures().file(structure));
    }
    Finding finding =
        finding_of(layout_.structures().name(structure), structure, summarize_entry(chains));
    finding.members = std::move(chains);
    return finding;
  }

  Finding whole_assembly(size_t structure, std::vector<ChainSummary> molecules) const {
    Finding finding =
        finding_of(layout_.structures().name(structure), structure, summarize_entry(molecules));
    std::erase_if(molecules, [](const ChainSummary& each) { return each.chain == kNoProtein; });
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
    for (size_t i = 0; i < finding.chains().size(); ++i) {
      const ChainFiles& files = finding.members.empty() ? finding.files : finding.files.members[i];
      if (files.templates && sequences.insert(finding.chains()[i].sequence).second) {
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
