#include "bio/template_mapping.h"

#include "base/error.h"
#include "base/text.h"
#include "bio/json_file.h"
#include "bio/template_placement.h"

namespace pleat::bio {
namespace {

using Json = nlohmann::json;

std::vector<int32_t> indices(const Json& object, const char* key, int64_t length) {
  if (!object.contains(key) || !object.at(key).is_array()) {
    fail("expected \"{}\", a list of whole numbers", key);
  }
  for (const Json& index : object.at(key)) {
    if (!index.is_number() || index < 0 || index >= length || index != index.get<int64_t>()) {
      fail("{} must be whole numbers from 0 to {}, not {}", key, length - 1,
           index.is_primitive() ? index.dump() : index.type_name());
    }
  }
  return object.at(key);
}

}  // namespace

bool MappingEntry::is_for(std::string_view query_chain) const {
  return query_chain.empty() || !json_.contains("query_chain") ||
         text("query_chain") == query_chain;
}

Placement MappingEntry::place(const Structure& structure, const Path& file,
                              std::string_view query) const {
  // Keys that are misspelt, or are another program's, must not pass for no indices.
  const bool has_indices = std::ranges::any_of(
      json_.items(), [](const auto& item) { return lower_case(item.key()).contains("indices"); });
  const std::string id = has_indices || json_.contains("auth_chain") ? text("auth_chain") : "";
  if (json_.contains("template_seqres")) {
    const std::string& sequence = find_chain(structure, file, text("auth_chain")).sequence;
    if (lower_case(text("template_seqres")) != lower_case(sequence)) {
      fail("template_seqres is not the sequence of chain {} in {}, which is {}", id, file,
           sequence);
    }
  }
  return has_indices ? place_by_indices(json_, "query_indices", "template_indices", file,
                                        find_chain(structure, file, id), std::ssize(query))
                     : place_query(structure, file, id, query);
}

std::string MappingEntry::text(const char* key) const {
  if (!json_.contains(key) || !json_.at(key).is_string()) {
    fail("expected \"{}\", a string", key);
  }
  return json_.at(key);
}

Placement place_by_indices(const Json& object, const char* query_key, const char* template_key,
                           const Path& file, const Chain& chain, int64_t query_length) {
  const std::vector<int32_t> to = indices(object, query_key, query_length);
  const std::vector<int32_t> from = indices(object, template_key, std::ssize(chain.sequence));
  if (to.size() != from.size()) {
    fail("there are {} {} but {} {}", to.size(), query_key, from.size(), template_key);
  }
  Positions positions(query_length, kUnaligned);
  for (size_t i = 0; i < to.size(); ++i) {
    if (positions[to[i]] != kUnaligned) {
      fail("{} has {} twice", query_key, to[i]);
    }
    positions[to[i]] = from[i];
  }
  return place_residues(file, chain, std::move(positions));
}

std::vector<MappingEntry> read_mapping(const Path& file) {
  Json list = read_json(file);
  if (!list.is_array()) {
    fail("{}: expected a JSON list of templates", file);
  }
  std::vector<MappingEntry> entries;
  for (Json& entry : list) {
    entries.emplace_back(std::move(entry));
  }
  return entries;
}

}  // namespace pleat::bio
