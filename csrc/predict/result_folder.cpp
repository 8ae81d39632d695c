#include "predict/result_folder.h"

#include <set>

#include <nlohmann/json.hpp>

#include "base/disk_error.h"
#include "base/file_lock.h"
#include "base/log.h"
#include "base/text.h"
#include "predict/digest.h"
#include "predict/file_names.h"

/// A score that a model lacks is null.
template <>
struct nlohmann::adl_serializer<std::optional<double>> {
  static void to_json(ordered_json& json, const std::optional<double>& score) {
    json = score ? ordered_json(*score) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<double>& score) {
    score = json.is_null() ? std::nullopt : std::optional(json.get<double>());
  }
};

namespace pleat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Scores, mean_plddt, ptm, iptm, chirality, ranking_confidence,
                                   recycles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultFolder::Entry, folder, weights, origin, seed, scores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResultFolder::Record, input, is_computing, is_ranked, models,
                                   origins)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Entry = ResultFolder::Entry;

constexpr const char* kRecordFile = "job.json";
constexpr const char* kRankingFile = "ranking.json";
constexpr const char* kLockFile = ".lock";
constexpr int kFormat = 1;

/// Names and paths need not be valid UTF-8.
void write_json(const Path& file, const Json& json) {
  write_file(file,
             json.dump(1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n");
}

std::string key_of(const Origin& origin) {
  Digest digest;
  for (const auto& [key, value] : origin.provenance) {
    digest.add(key).add(value);
  }
  return fmt::format("{:016x}", digest.value());
}

/// Hidden files, such as the lock and what a killed job was writing, are no results.
bool holds_anything(const Path& path) {
  const auto is_visible = [](const fs::directory_entry& entry) {
    return !entry.path().filename().native().starts_with('.');
  };
  return fs::is_directory(path) ? std::ranges::any_of(fs::directory_iterator(path), is_visible)
                                : fs::exists(path);
}

ResultFolder::Record read_record(const Path& folder) {
  // The record is the first file that a job writes, so this order is safe beside a running one.
  if (!holds_anything(folder)) {
    return {};
  }
  const Path file = folder / kRecordFile;
  if (!fs::exists(file)) {
    fail("{}: already exists, with no {} to say what made it; choose another --out", folder,
         kRecordFile);
  }
  try {
    const Json json = Json::parse(read_text(file));
    if (json.at("format") != kFormat) {
      fail("{}: has format version {}, which needs a newer Pleat", file, json["format"].dump());
    }
    return json.get<ResultFolder::Record>();
  } catch (const Json::exception&) {
    fail("{}: is damaged, or is not a prediction's; choose another --out or remove its folder",
         file);
  }
}

/// Why `model` is none of those requested. Empty if it is one.
std::string objection(const Entry& model, const Provenance& provenance, const Request& request) {
  if (std::ranges::contains(request.origins, model.origin, key_of)) {
    const bool is_wanted = std::ranges::contains(request.seeds, model.seed);
    return is_wanted ? "" : fmt::format("seed {}, which is not asked for now", model.seed);
  }
  for (const Origin& origin : request.origins) {
    const auto weights = provenance.find(kWeightsKey);
    if (weights != provenance.end() && weights->second == origin.provenance.at(kWeightsKey)) {
      return difference(provenance, origin.provenance);
    }
  }
  return fmt::format("other weights (then in {})", model.weights);
}

/// A confidence with ipTM and one without are on different scales.
bool have_one_scale(const std::vector<Entry>& models) {
  return std::ranges::all_of(models, [&](const Entry& model) {
    return model.scores.iptm.has_value() == models.front().scores.iptm.has_value();
  });
}

/// A second name for the file, which takes no room, or a copy where the file system has no links.
void link_file(const Path& from, const Path& to) {
  std::error_code error;
  fs::create_hard_link(from, to, error);
  if (error) {
    replace_file(to, [&](const Path& temporary) { fs::copy_file(from, temporary); });
  }
}

bool are_alike(const Path& one, const Path& other) {
  return fs::exists(other) && (fs::equivalent(one, other) ||
                               Digest().add_file(one).value() == Digest().add_file(other).value());
}

}  // namespace

ResultFolder::ResultFolder(Path path, const Request& request)
    : path_(std::move(path)), request_(request) {
  read();
}

std::optional<uint64_t> ResultFolder::input_of(const Path& path) {
  const Record record = fs::exists(path / kRecordFile) ? read_record(path) : Record();
  return record.models.empty() ? std::nullopt : std::optional(record.input);
}

std::vector<int64_t> ResultFolder::missing_seeds(const Origin& origin) const {
  std::set<int64_t> seen;
  const std::string key = key_of(origin);
  for (const Entry& model : record_.models) {
    if (model.origin == key) {
      seen.insert(model.seed);
    }
  }
  std::vector<int64_t> seeds;
  std::ranges::copy_if(request_.seeds, std::back_inserter(seeds),
                       [&](int64_t seed) { return seen.insert(seed).second; });
  return seeds;
}

bool ResultFolder::is_finished() const {
  const auto has_all_seeds = [&](const Origin& origin) { return missing_seeds(origin).empty(); };
  return std::ranges::all_of(request_.origins, has_all_seeds) && shows_best() &&
         (!request_.relaxed || fs::exists(path_ / relaxed_file()));
}

bool ResultFolder::lock(bool waits) {
  fs::create_directories(path_);
  lock_.reset(std::fopen((path_ / kLockFile).c_str(), "ae"));
  if (!lock_) {
    throw DiskError(path_ / kLockFile, "write");
  }
  if (!try_lock(lock_.get())) {
    if (!waits) {
      return false;
    }
    note("waiting for another job that is working on {}", path_);
    wait_for_lock(lock_.get());
  }
  read();
  if (!is_finished()) {
    require_only_links();
  }
  return true;
}

void ResultFolder::add(const Origin& origin, int64_t seed,
                       const std::function<std::vector<Candidate>()>& predict) {
  record_.is_computing = true;
  save();
  record_.is_computing = false;
  try {
    const std::vector<Candidate> candidates = predict();
    std::vector<Entry> added;
    for (const Candidate& candidate : candidates) {
      const std::string folder = free_folder(
          origin, seed, candidates.size() > 1 ? fmt::format("_sample{}", added.size()) : "");
      write_candidate(candidate, request_.name, path_ / folder / model_file());
      added.push_back({folder, origin.weights, key_of(origin), seed, candidate.scores});
    }
    std::ranges::move(added, std::back_inserter(record_.models));
  } catch (...) {
    save();
    throw;
  }
  record_.origins[key_of(origin)] = origin.provenance;
  record_.is_ranked = false;
  save();
}

void ResultFolder::rank() {
  if (shows_best()) {
    return;
  }
  const auto score =
      have_one_scale(record_.models) ? &Scores::ranking_confidence : &Scores::mean_plddt;
  std::ranges::sort(record_.models, {}, [&](const Entry& model) {
    return std::tuple(-(model.scores.*score), model.seed, model.folder);
  });
  // The top never mixes two models' files, and has a structure only when it has all the rest.
  const std::vector<std::string> files = linked_files();
  fs::remove(path_ / kRankingFile);
  std::for_each(files.rbegin(), files.rend(), [&](const auto& file) { fs::remove(path_ / file); });
  const Path best = path_ / record_.models.front().folder;
  for (const std::string& file : files) {
    if (fs::exists(best / file)) {
      link_file(best / file, path_ / file);
    }
  }
  write_ranking();
  record_.is_ranked = true;
  save();
}

void ResultFolder::relax(const Relaxer& relaxer) {
  if (fs::exists(path_ / relaxed_file())) {
    return;
  }
  const Path relaxed = path_ / record_.models.front().folder / relaxed_file();
  if (!fs::exists(relaxed)) {
    relaxer(best_model(), relaxed);
  }
  link_file(relaxed, path_ / relaxed_file());
}

std::vector<std::string> ResultFolder::linked_files() const {
  std::vector<std::string> files(kConfidenceFiles.begin(), kConfidenceFiles.end());
  files.insert(files.end(), {relaxed_file(), model_file()});
  return files;
}

bool ResultFolder::shows_best() const {
  if (!record_.is_ranked || !has_any()) {
    return false;
  }
  const Path best = path_ / record_.models.front().folder;
  const auto is_lacking = [&](const std::string& file) {
    return !fs::exists(path_ / file) && fs::exists(best / file);
  };
  return fs::exists(best_model()) && fs::exists(path_ / kRankingFile) &&
         std::ranges::none_of(linked_files(), is_lacking);
}

void ResultFolder::read() {
  record_ = read_record(path_);
  if (has_any() && record_.input != request_.input) {
    fail(
        "{}: already exists, and is of another sequence, alignment or template; choose another "
        "--out or remove it",
        path_);
  }
  record_.input = request_.input;
  for (const Entry& model : record_.models) {
    const std::string why = objection(model, record_.origins[model.origin], request_);
    if (!why.empty()) {
      fail("{}: already exists, and was made with {}; choose another --out or remove it", path_,
           why);
    }
  }
  if (!is_finished()) {
    forget_deleted_models();
  }
}

/// The models of one call are made again together.
void ResultFolder::forget_deleted_models() {
  std::set<std::pair<std::string, int64_t>> calls;
  for (const Entry& model : record_.models) {
    if (!fs::exists(path_ / model.folder / model_file())) {
      calls.emplace(model.origin, model.seed);
      record_.is_ranked = false;
    }
  }
  std::erase_if(record_.models,
                [&](const Entry& model) { return calls.contains({model.origin, model.seed}); });
}

/// Ranking replaces the files at the top, so none may be the only one of its kind.
void ResultFolder::require_only_links() const {
  for (const std::string& file : linked_files()) {
    const auto has_it = [&](const Entry& model) {
      return are_alike(path_ / file, path_ / model.folder / file);
    };
    if (fs::exists(path_ / file) && std::ranges::none_of(record_.models, has_it)) {
      fail("{}: would be replaced, and is the file of no model in {}; move it away", path_ / file,
           path_ / "models");
    }
  }
}

std::string ResultFolder::free_folder(const Origin& origin, int64_t seed,
                                      std::string_view sample) const {
  const Path weights = (fs::absolute(origin.weights) / "").lexically_normal().parent_path();
  const std::string stem = safe_file_name(format_stem(weights));
  const auto is_taken = [&](const std::string& folder) {
    return std::ranges::any_of(record_.models, [&](const Entry& model) {
      return lower_case(model.folder) == lower_case(folder);
    });
  };
  for (int64_t repeat = 1;; ++repeat) {
    std::string folder = fmt::format("models/{}_seed{}{}", numbered(stem, repeat), seed, sample);
    if (!is_taken(folder)) {
      return folder;
    }
  }
}

void ResultFolder::write_ranking() const {
  Json models = Json::array();
  for (const auto& [folder, weights, origin, seed, scores] : record_.models) {
    models.push_back(
        {{"rank", models.size() + 1}, {"folder", folder}, {"weights", weights}, {"seed", seed}});
    models.back().update(Json(scores));
  }
  const char* key = have_one_scale(record_.models) ? "ranking_confidence" : "mean_plddt";
  write_json(path_ / kRankingFile,
             {{"name", request_.name}, {"ranked_by", key}, {"models", models}});
}

void ResultFolder::save() const {
  Json json{{"format", kFormat}};
  json.update(Json(record_));
  write_json(path_ / kRecordFile, json);
}

}  // namespace pleat
