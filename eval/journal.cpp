#include "eval/journal.h"

#include <fstream>
#include <set>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "weights/weights.h"

namespace pleat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContactMap, cells, native, right, wrong)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TargetResult, name, error, input_digest, native_digest, length,
                                   msa_rows, scores, residues, contacts)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* kFileName = "results.jsonl";
constexpr int kFormat = 1;

std::string dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

/// What comes back of a value once it is stored: paths and names need not be valid UTF-8.
template <typename Value>
Value as_stored(const Value& value) {
  return Json::parse(dump(value)).template get<Value>();
}

struct Contents {
  size_t bytes = 0;  ///< Of whole lines. A job that is killed may leave part of another.
  std::string title;
  Provenance provenance;
  std::map<std::string, TargetResult> targets;  ///< The last word on each
  std::vector<std::string> finished;            ///< Empty unless the last line lists them
};

Contents read_contents(const Path& path) {
  Contents contents;
  std::ifstream file(path);
  std::string line;
  for (int64_t number = 1; std::getline(file, line); ++number) {
    try {
      const Json row = Json::parse(file.eof() ? "" : line);  // A line with no end is torn.
      if (number == 1) {
        if (row.at("format") != kFormat) {
          fail("{}: has format version {}, which needs a newer Pleat", path, dump(row["format"]));
        }
        contents.title = row.at("title");
        contents.provenance = row.at("provenance");
      } else if (row.contains("finished")) {
        contents.finished = row["finished"];
      } else {
        contents.targets[row.at("name")] = row;
        contents.finished.clear();
      }
    } catch (const Json::exception&) {
      if (number == 1) {
        fail("{}: already exists, and is not an evaluation's; choose another --out", path);
      }
      break;  // What follows a damaged line is computed again.
    }
    contents.bytes += line.size() + 1;
  }
  return contents;
}

/// Another release may go on with a job. One that did not know a setting ran as with its default.
void require_same(const Path& folder, Provenance earlier, Provenance now) {
  earlier.erase(kReleaseKey);
  now.erase(kReleaseKey);
  ModelCard defaults;
  for (const auto& [key, value] : Settings(defaults).values()) {
    if (now.contains(key)) {
      earlier.try_emplace(key, value);
    }
  }
  if (const std::string change = difference(earlier, now); !change.empty()) {
    fail("{}: already holds results with {}; choose another --out", folder, change);
  }
}

Path claim(const Path& folder) {
  Journal::check(folder);
  return folder / kFileName;
}

}  // namespace

void Journal::check(const Path& folder) {
  if (!fs::exists(folder / kFileName)) {
    require_unused(folder);
  }
}

Journal::Journal(const Path& folder, const std::string& title, const Provenance& provenance,
                 const std::vector<std::string>& names)
    : log_(claim(folder), "evaluation") {
  Contents contents = read_contents(log_.path());
  earlier_ = std::move(contents.targets);
  std::erase_if(earlier_, [](const auto& entry) { return entry.second.failed(); });
  if (earlier_.empty()) {
    contents.bytes = 0;
  } else {
    require_same(folder, contents.provenance, as_stored(provenance));
  }
  const auto wanted = as_stored(std::set(names.begin(), names.end()));
  for (const auto& [name, result] : earlier_) {
    if (!wanted.contains(name)) {
      fail("{}: already holds a score for '{}', which is no target now; choose another --out",
           folder, name);
    }
  }

  log_.truncate(contents.bytes);
  if (contents.bytes == 0) {
    log_.append(dump({{"format", kFormat}, {"title", title}, {"provenance", provenance}}));
  }
}

std::optional<TargetResult> Journal::find(const std::string& name, uint64_t input_digest) const {
  const auto found = earlier_.find(as_stored(name));
  if (found == earlier_.end() || found->second.input_digest != input_digest) {
    return std::nullopt;
  }
  return found->second;
}

void Journal::add(const TargetResult& result) { log_.append(dump(result)); }

void Journal::finish(const std::vector<std::string>& names) {
  log_.append(dump({{"finished", names}}));
}

Results read_results(const Path& folder) {
  require_file(folder / kFileName);
  Contents contents = read_contents(folder / kFileName);
  const auto has_result = [&](const std::string& name) { return contents.targets.contains(name); };
  if (contents.finished.empty() || !std::ranges::all_of(contents.finished, has_result)) {
    fail("{}: this evaluation is not finished; run its command again", folder);
  }
  Results results{contents.title, contents.provenance};
  for (const std::string& name : contents.finished) {
    results.targets.push_back(contents.targets[name]);
  }
  return results;
}

}  // namespace pleat
