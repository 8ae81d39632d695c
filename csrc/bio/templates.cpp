#include "bio/templates.h"

#include <map>

#include <fmt/ranges.h>
#include <gemmi/util.hpp>

#include "base/disk_error.h"
#include "base/text.h"
#include "bio/template_mapping.h"
#include "bio/template_placement.h"

namespace pleat::bio {
namespace {

namespace fs = std::filesystem;

/// AlphaFold's prefilter, from alphafold/data/templates.py.
constexpr size_t kShortestHit = 10;
constexpr double kLeastCoverage = 0.1;
constexpr double kDuplicateShare = 0.95;

double share(auto part, auto whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

int64_t count_aligned(const Positions& positions) {
  return std::ssize(positions) - std::ranges::count(positions, kUnaligned);
}

bool is_duplicate(std::string_view stretch, std::string_view query) {
  return share(stretch.size(), query.size()) > kDuplicateShare && query.contains(stretch);
}

/// The same, or nearly, where the two are aligned, however little of the query that is.
bool is_same_protein(const Placement& placement, std::string_view query) {
  int64_t identical = 0;
  for (size_t i = 0; i < query.size(); ++i) {
    identical += placement.types[i] == aligned_token(query[i]) ? 1 : 0;
  }
  return identical > 0 && share(identical, count_aligned(placement.positions)) >= kDuplicateShare;
}

/// "1abc" for chain A of 1ABC.cif, 1abc_A.pdb or pdb1abc.ent.
std::string entry_of(const Path& file, std::string_view chain) {
  std::string entry = lower_case(format_stem(file));
  if (const std::string suffix = "_" + lower_case(chain); entry.ends_with(suffix)) {
    entry.resize(entry.size() - suffix.size());
  }
  return format_extension(file) == ".ent" && entry.starts_with("pdb") ? entry.substr(3) : entry;
}

/// A file that was made from an entry often adds to its name, as 1abc-assembly1.cif does.
bool is_own_entry(const Placement& placement, const TemplateFilter::Answer& answer) {
  const std::string entry = entry_of(placement.file, placement.chain);
  const std::string own = entry_of(answer.file, answer.chain);
  std::error_code no_such_file;
  return own == entry || own.starts_with(entry + "_") || own.starts_with(entry + "-") ||
         fs::equivalent(placement.file, answer.file, no_such_file);
}

void add_template(TemplateSet& set, const Structure& structure, Placement placement) {
  set.templates.push_back(placement.lay(find_chain(structure, placement.file, placement.chain)));
  set.placements.push_back(std::move(placement));
}

class Selection {
 public:
  Selection(const Path& folder, std::string_view query, const TemplateFilter& filter,
            const std::function<Structure(const Path&)>& read)
      : folders_{folder}, query_(query), filter_(filter), read_(read) {
    if (fs::is_directory(folder / "mmcif")) {
      folders_.push_back(folder / "mmcif");
    }
  }

  TemplateSet from_mapping(const Path& mapping) && {
    for (int64_t number = 0; const MappingEntry& entry : read_mapping(mapping)) {
      ++number;
      if (const std::string fault = fault_of([&] { add(entry); }); !fault.empty()) {
        fail("{}: template {}: {}", mapping, number, fault);
      }
    }
    return std::move(set_);
  }

  /// As in AlphaFold, only hmmsearch's hits must differ from each other: its database has every
  /// copy of a chain, whereas HHsearch's is clustered.
  TemplateSet from_hits(const Path& file) && {
    const bool must_differ = format_extension(file) != ".hhr";
    for (const TemplateHit& hit : read_hits(file, query_)) {
      if (std::ssize(set_.templates) >= filter_.count) {
        break;
      }
      if (const std::string fault = fault_of([&] { add(hit, must_differ); }); !fault.empty()) {
        set_.skipped.push_back(fmt::format("skipped hit {}: {}", hit.name, fault));
      }
    }
    return std::move(set_);
  }

 private:
  void add(const MappingEntry& entry) {
    if (!entry.is_for(filter_.query_chain)) {
      return;
    }
    const Path beside = folders_.front() / entry.file_name();
    std::error_code unreadable;  // Reading says so.
    const Path file = fs::exists(beside, unreadable) ? beside : folders_.back() / entry.file_name();
    const Structure& structure = open(file);
    Placement placement = entry.place(structure, file, query_);
    if (is_late(structure)) {
      ++set_.left_out.by_date;
    } else if (may_be_answer(structure, placement)) {
      ++set_.left_out.as_duplicates;
    } else {
      add_template(set_, structure, std::move(placement));
    }
  }

  void add(const TemplateHit& hit, bool must_differ) {
    if (hit.sequence.size() < kShortestHit ||
        share(count_aligned(hit.positions), query_.size()) <= kLeastCoverage) {
      ++set_.left_out.as_short;
      return;
    }
    if (!filter_.keep_duplicates && is_duplicate(hit.sequence, query_)) {
      ++set_.left_out.as_duplicates;
      return;
    }
    const size_t mark = hit.name.rfind('_');
    const std::string chain = mark == std::string::npos ? "" : hit.name.substr(mark + 1);
    const Path file = find_file(hit.name.substr(0, mark), hit.name);
    Structure& structure = open(file);
    if (is_late(structure)) {
      structure.chains.clear();  // There may be thousands of these.
      ++set_.left_out.by_date;
      return;
    }
    Placement placement = place_hit(structure, file, chain, hit);
    if (may_be_answer(structure, placement) ||
        (must_differ &&
         std::ranges::contains(set_.placements, placement.types, &Placement::types))) {
      ++set_.left_out.as_duplicates;
    } else {
      add_template(set_, structure, std::move(placement));
    }
  }

  /// The file of a hit's entry, or of its chain alone. A mirror of the PDB keeps 1abc in ab/.
  Path find_file(const std::string& entry, const std::string& chain) {
    const std::string lower = lower_case(entry);
    if (safe_file_name(chain) != chain || entry.empty()) {
      fail("its name is not that of a file");
    }
    std::vector<Path> places;
    for (const Path& folder : folders_) {
      places.insert(places.end(), {folder, folder / lower.substr(1, 2)});
    }
    std::erase_if(places, [](const Path& place) { return !fs::is_directory(place); });
    for (const char* extension : {".cif", ".cif.gz", ".pdb", ".pdb.gz"}) {
      for (const std::string& name : {lower, gemmi::to_upper(entry), entry, chain}) {
        for (const Path& place : places) {
          if (Path file = place / (name + extension); fs::exists(file)) {
            return file;
          }
        }
      }
    }
    std::erase_if(places, [&](const Path& place) { return std::ranges::count(set_.files, place); });
    set_.files.insert(set_.files.end(), places.begin(), places.end());
    fail("there is no {}.cif in {}", lower, folders_.back());
  }

  Structure& open(const Path& file) {
    const auto [place, is_new] = opened_.try_emplace(file);
    Opened& opened = place->second;
    if (is_new) {
      set_.files.push_back(file);
      opened.fault = fault_of([&] { opened.structure = read_(file); });
    }
    if (!opened.fault.empty()) {
      throw InputError(opened.fault);
    }
    return opened.structure;
  }

  /// Entries of one day are often one crystal, or one study's views of one protein.
  bool is_late(const Structure& structure) const {
    const std::string& date = structure.release_date;
    const std::string own_date = filter_.answer ? filter_.answer->release_date : "";
    return (!filter_.latest_date.empty() && (date.empty() || date > filter_.latest_date)) ||
           (!own_date.empty() && date >= own_date);
  }

  bool may_be_answer(const Structure& structure, const Placement& placement) const {
    if (!filter_.answer) {
      return false;
    }
    const TemplateFilter::Answer& answer = *filter_.answer;
    std::string letters;
    for (const Token type : placement.types) {
      letters += type == kGap ? "" : kLetters.substr(type, 1);
    }
    const bool is_earlier = !answer.release_date.empty() && !structure.release_date.empty();
    return is_own_entry(placement, answer) || is_duplicate(letters, query_) ||
           (!is_earlier && is_same_protein(placement, query_));
  }

  struct Opened {
    Structure structure;
    std::string fault;
  };

  std::vector<Path> folders_;
  std::string_view query_;
  const TemplateFilter& filter_;
  const std::function<Structure(const Path&)>& read_;
  std::map<Path, Opened> opened_;
  TemplateSet set_;
};

}  // namespace

Template Placement::lay(const Chain& source) const {
  Template laid{types};
  for (const int32_t position : positions) {
    laid.residues.push_back(position == kUnaligned ? ResidueAtoms() : source.residues.at(position));
  }
  return laid;
}

std::vector<std::string> TemplateSet::describe() const {
  constexpr int64_t kMostLines = 20;
  std::vector lines(skipped.begin(), skipped.begin() + std::min(std::ssize(skipped), kMostLines));
  if (lines.size() < skipped.size()) {
    lines.push_back(fmt::format("skipped {} more hits", skipped.size() - lines.size()));
  }
  std::vector<std::string> used;
  used.reserve(placements.size());
  for (const Placement& placement : placements) {
    used.push_back(fmt::format("{} chain {} ({} residues)", format_stem(placement.file),
                               placement.chain, count_aligned(placement.positions)));
  }
  lines.push_back(used.empty() ? "no templates"
                               : fmt::format("templates: {}", fmt::join(used, ", ")));
  for (const auto& [count, reason] : {std::pair{left_out.by_date, "by date"},
                                      {left_out.as_duplicates, "as duplicates"},
                                      {left_out.as_short, "as too short"}}) {
    lines.back() += count > 0 ? fmt::format("; {} left out {}", count, reason) : "";
  }
  return lines;
}

TemplateSet read_templates(const Path& file, const Path& folder, std::string_view query,
                           const TemplateFilter& filter,
                           const std::function<Structure(const Path&)>& read) {
  Selection selection(folder, query, filter, read);
  return is_template_mapping(file) ? std::move(selection).from_mapping(file)
                                   : std::move(selection).from_hits(file);
}

TemplateSet align_template(const Structure& structure, const Path& file, std::string_view chain,
                           std::string_view query) {
  TemplateSet set{.files = {file}};
  add_template(set, structure, place_query(structure, file, chain, query));
  return set;
}

}  // namespace pleat::bio
