#pragma once

#include <nlohmann/json.hpp>

#include "bio/templates.h"

namespace pleat::bio {

/// One template of a JSON mapping. Its errors do not say which.
class MappingEntry {
 public:
  explicit MappingEntry(nlohmann::json json) : json_(std::move(json)) {}

  std::string file_name() const { return text("file"); }
  /// Any entry is for a query that has no chain id.
  bool is_for(std::string_view query_chain) const;
  /// An entry with no indices is aligned to the query.
  Placement place(const Structure& structure, const Path& file, std::string_view query) const;

 private:
  std::string text(const char* key) const;

  nlohmann::json json_;
};

std::vector<MappingEntry> read_mapping(const Path& file);

/// The placement that two lists of a JSON `object` give: positions in the query, and in the chain.
Placement place_by_indices(const nlohmann::json& object, const char* query_key,
                           const char* template_key, const Path& file, const Chain& chain,
                           int64_t query_length);

}  // namespace pleat::bio
