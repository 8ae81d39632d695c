#include "eval/prediction_folder.h"

#include <glob.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/log.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNameMark = "{}";

/// What glob() takes for exactly `text`.
std::string literal(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("*?[\\").find(c) == std::string_view::npos ? "" : "\\";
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
  Submission submission{bio::read_structure(structure)};
  keep_plddt(submission.structure);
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
  if (!pattern_.empty() && pattern_.find(kNameMark) == std::string::npos) {
    fail("--pattern '{}' needs {} where the target's name goes", pattern_, kNameMark);
  }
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
    return *file;
  }
  for (const std::string& own_folder : {name, safe_file_name(name)}) {
    const FolderIndex inside(folder_ / own_folder, FileKind::kStructure);
    for (const char* stem : {"model", "ranked_0"}) {
      if (const std::optional<Path> file = inside.find(stem)) {
        return *file;
      }
    }
  }
  fail("{}: no prediction for '{}'; if its file is named otherwise, give --pattern", folder_, name);
}

Path PredictionFolder::find_by_pattern(const std::string& name) const {
  std::string wanted = literal(folder_.string()) + "/";
  std::string_view rest = pattern_;
  for (size_t mark = 0; (mark = rest.find(kNameMark)) != std::string_view::npos;) {
    wanted.append(rest.substr(0, mark)).append(literal(name));
    rest.remove_prefix(mark + kNameMark.size());
  }
  std::vector<Path> files = matching_files(wanted.append(rest));
  std::erase_if(files, [](const Path& file) { return file_kind(file) != FileKind::kStructure; });
  if (files.empty()) {
    fail("{}: no such structure file", wanted);
  }
  if (files.size() > 1) {
    fail("{} and {} both fit --pattern; narrow it", files[0], files[1]);
  }
  return files[0];
}

}  // namespace pleat
