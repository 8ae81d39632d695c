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
  Placement place_by_indices(const Path& file, const Chain& chain, int64_t query_length,
                             const char* query_key = "query_indices",
                             const char* template_key = "template_indices") const;

 private:
  std::string text(const char* key) const;
  std::vector<int32_t> indices(const char* key, int64_t length) const;

  nlohmann::json json_;
};

std::vector<MappingEntry> read_mapping(const Path& file);

}  // namespace pleat::bio
