#include "eval/prediction_folder.h"

#include <fnmatch.h>
#include <glob.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNameMark = "{}";

/// What glob() takes for exactly `text`.
std::string literal(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("*?[\\").contains(c) ? "\\" : "";
    escaped += c;
  }
  return escaped;
}

std::vector<Path> matching_files(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<Path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

/// The best model in a target's own folder. AlphaFold writes it both as mmCIF and as PDB.
std::optional<Path> model_in(const Path& folder) {
  std::vector<Path> files = FolderIndex(folder, FileKind::kStructure).files();
  std::ranges::stable_partition(files,
                                [](const Path& file) { return format_extension(file) == ".cif"; });
  for (const char* stem : {"model", "ranked_0"}) {
    for (const Path& file : files) {
      if (lower_case(format_stem(file)) == stem) {
        return file;
      }
    }
  }
  return std::nullopt;
}

/// Predictors write pLDDT in place of B-factors, from 0 to 100 or from 0 to 1. The column is
/// something else if it is constant or out of range, or if the structure is an experiment's.
void keep_plddt(bio::Structure& model) {
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (const bio::Chain& chain : model.chains) {
    for (size_t i = 0; i < chain.b_factors.size(); ++i) {
      if (chain.residues[i].present[bio::kCA]) {
        lowest = std::min(lowest, std::isnan(chain.b_factors[i]) ? -1 : chain.b_factors[i]);
        highest = std::max(highest, chain.b_factors[i]);
      }
    }
  }
  const bool is_plddt = model.resolution == 0 && lowest >= 0 && lowest < highest && highest <= 100;
  for (bio::Chain& chain : model.chains) {
    chain.b_factors.resize(is_plddt ? chain.b_factors.size() : 0);
    for (float& value : chain.b_factors) {
      value *= highest <= 1 ? 100 : 1;
    }
  }
}

std::optional<double> read_ptm(const Path& file) {
  using Json = nlohmann::json;
  const auto skip_the_rest = [](int, Json::parse_event_t event, const Json& key) {
    return event != Json::parse_event_t::key || key == "ptm";
  };
  Json confidence = Json::parse(read_text(file), skip_the_rest, /*allow_exceptions=*/false);
  if (confidence.is_discarded()) {
    fail("{}: not valid JSON", file);
  }
  if (!confidence.contains("ptm") || confidence["ptm"].is_null()) {
    return std::nullopt;
  }
  const Json& ptm = confidence["ptm"];
  if (!ptm.is_number() || ptm < 0 || ptm > 1) {
    fail("{}: ptm must be a number from 0 to 1", file);
  }
  return ptm.get<double>();
}

}  // namespace

Submission PredictionFiles::read() const {
  bio::Entry entry = bio::read_entry(structure);
  Submission submission{std::move(entry.structure)};
  keep_plddt(submission.structure);
  if (entry.assembly.molecules.size() > submission.structure.chains.size()) {
    submission.assembly = std::move(entry.assembly);
    return submission;  // Its pTM is not of the proteins alone, which TM-score is.
  }
  try {
    submission.ptm = confidence ? read_ptm(*confidence) : std::nullopt;
  } catch (const InputError& error) {
    note("{}; the structure is scored without its pTM", error.what());
  }
  return submission;
}

PredictionFolder::PredictionFolder(const Path& folder, std::string pattern)
    : folder_(folder), pattern_(std::move(pattern)), files_(folder, FileKind::kStructure) {
  if (!fs::is_directory(folder)) {
    fail("{}: no such folder", folder);
  }
  if (!pattern_.empty() && !pattern_.contains(kNameMark)) {
    fail("--pattern '{}' needs {} where the target's name goes", pattern_, kNameMark);
  }
}

void PredictionFolder::expect(const std::set<std::string>& names) {
  Names all;
  by_safe_name_.clear();
  for (const std::string& name : names) {
    all.add(name);
    by_safe_name_.emplace(safe_file_name(name), name);
  }
  targets_ = NameIndex(all);
}

PredictionFiles PredictionFolder::find(const std::string& name) const {
  PredictionFiles files{pattern_.empty() ? find_by_name(name) : find_by_pattern(name)};
  const std::string stem = format_stem(files.structure);
  const Path json =
      files.structure.parent_path() / ((stem == "model" ? "confidence" : stem) + ".json");
  if (fs::exists(json)) {
    files.confidence = json;
  }
  return files;
}

Path PredictionFolder::find_by_name(const std::string& name) const {
  if (const std::optional<Path> file = files_.find(name)) {
    const auto is_this_target = [&](size_t place) { return targets_[place] == name; };
    if (std::ranges::all_of(targets_.find(format_stem(*file)), is_this_target)) {
      return *file;
    }
  }
  for (const std::string& own_folder : {name, safe_file_name(name)}) {
    if (const std::optional<Path> file = model_in(folder_ / own_folder)) {
      for (auto [other, end] = by_safe_name_.equal_range(own_folder); other != end; ++other) {
        if (other->second != name) {
          fail("{}: may be the prediction for '{}' or for '{}'; rename one of these targets", *file,
               name, other->second);
        }
      }
      return *file;
    }
  }
  fail("{}: no prediction for '{}'; if its file is named otherwise, give --pattern", folder_, name);
}

std::string PredictionFolder::pattern_for(std::string_view name) const {
  std::string wanted = literal((folder_ / "").string());
  std::string_view rest = pattern_;
  for (size_t mark = 0; (mark = rest.find(kNameMark)) != std::string_view::npos;) {
    wanted.append(rest.substr(0, mark)).append(literal(name));
    rest.remove_prefix(mark + kNameMark.size());
  }
  return wanted.append(rest);
}

/// The pattern "{}*" finds T10's file for T1 too.
bool PredictionFolder::fits_longer_name(const Path& file, std::string_view name) const {
  const std::string_view path = std::string_view(file.native()).substr(folder_.native().size());
  for (size_t start = 0; start < path.size(); ++start) {
    for (size_t size = name.size() + 1; start + size <= path.size(); ++size) {
      const std::string_view other = path.substr(start, size);
      if (other.contains(name) && !targets_.find(other).empty() &&
          fnmatch(pattern_for(other).c_str(), file.c_str(), FNM_PATHNAME) == 0) {
        return true;
      }
    }
  }
  return false;
}

Path PredictionFolder::find_by_pattern(const std::string& name) const {
  const std::string wanted = pattern_for(name);
  std::vector<Path> files = matching_files(wanted);
  std::erase_if(files, [&](const Path& file) {
    return file_kind(file) != FileKind::kStructure || fits_longer_name(file, name);
  });
  if (files.empty()) {
    fail("{}: no such structure file", wanted);
  }
  if (files.size() > 1) {
    fail("{} and {} both fit --pattern; narrow it", files[0], files[1]);
  }
  return files[0];
}

}  // namespace pleat
