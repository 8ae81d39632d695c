#include "bio/templates.h"

#include <map>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace pleat::bio {
namespace {

using Json = nlohmann::json;

/// One template of a mapping file.
class Entry {
 public:
  Entry(const Json& json, std::string place) : json_(&json), place_(std::move(place)) {}

  std::string text(const char* key) const {
    if (!json_->contains(key) || !json_->at(key).is_string()) {
      fail("{}: expected \"{}\", a string", place_, key);
    }
    return json_->at(key);
  }

  Template lay_on_query(const Structure& structure, int64_t query_length) const {
    const Chain& chain = find_chain(structure);
    const std::vector<int64_t> to = indices("query_indices", query_length);
    const std::vector<int64_t> from = indices("template_indices", std::ssize(chain.sequence));
    if (to.size() != from.size()) {
      fail("{}: there are {} query_indices but {} template_indices", place_, to.size(),
           from.size());
    }
    Template laid{std::vector(query_length, kGap), std::vector<ResidueAtoms>(query_length)};
    for (size_t i = 0; i < to.size(); ++i) {
      if (laid.types[to[i]] != kGap) {
        fail("{}: query_indices has {} twice", place_, to[i]);
      }
      laid.types[to[i]] = aligned_token(chain.sequence[from[i]]);
      laid.residues[to[i]] = chain.residues[from[i]];
    }
    return laid;
  }

 private:
  const Chain& find_chain(const Structure& structure) const {
    const std::string id = text("auth_chain");
    const auto chain = std::ranges::find(structure.chains, id, &Chain::id);
    if (chain == structure.chains.end()) {
      std::vector<std::string> ids;
      std::ranges::transform(structure.chains, std::back_inserter(ids), &Chain::id);
      fail("{}: {} has no protein chain '{}', only {}", place_, text("file"), id, ids);
    }
    if (json_->contains("template_seqres")) {
      const std::string given = lower_case(text("template_seqres"));
      if (given != lower_case(chain->sequence)) {
        fail("{}: template_seqres is not the sequence of chain {} in {}, which is {}", place_, id,
             text("file"), chain->sequence);
      }
    }
    return *chain;
  }

  std::vector<int64_t> indices(const char* key, int64_t length) const {
    if (!json_->contains(key) || !json_->at(key).is_array()) {
      fail("{}: expected \"{}\", a list of whole numbers", place_, key);
    }
    for (const Json& index : json_->at(key)) {
      if (!index.is_number() || index < 0 || index >= length || index != index.get<int64_t>()) {
        fail("{}: {} must be whole numbers from 0 to {}, not {}", place_, key, length - 1,
             index.is_primitive() ? index.dump() : index.type_name());
      }
    }
    return json_->at(key);
  }

  const Json* json_;
  std::string place_;
};

Json read_json(const Path& path) {
  try {
    return Json::parse(read_text(path));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.NAME] CAUSE"
    fail("{}: not valid JSON: {}", path, message.substr(message.find(' ') + 1));
  }
}

}  // namespace

TemplateSet read_templates(const Path& mapping, const Path& folder, int64_t query_length) {
  const Json entries = read_json(mapping);
  if (!entries.is_array()) {
    fail("{}: expected a JSON list of templates", mapping);
  }
  TemplateSet set;
  std::map<Path, Structure> structures;
  for (const Json& json : entries) {
    const Entry entry(json, fmt::format("{}: template {}", mapping, set.templates.size() + 1));
    const Path file = folder / entry.text("file");
    if (!structures.contains(file)) {
      structures.emplace(file, read_structure(file));
      set.files.push_back(file);
    }
    set.templates.push_back(entry.lay_on_query(structures.at(file), query_length));
  }
  return set;
}

}  // namespace pleat::bio
