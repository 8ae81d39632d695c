#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace pleat::bio {

nlohmann::json read_json(const Path& path);

/// A value in a JSON file. Whatever is not as expected is an InputError that gives its place.
class JsonValue {
 public:
  /// The whole of a file.
  JsonValue(const nlohmann::json& json, const Path& file) : json_(&json), file_(&file) {}

  const nlohmann::json& json() const { return *json_; }
  /// "in.json: sequences[0].protein.id"
  std::string place() const;

  template <typename... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }

  /// Refuses any key but the space-separated `keys`.
  void allow_only(std::string_view keys) const;
  /// Nothing if the key is absent or null.
  std::optional<JsonValue> find(const std::string& key) const;
  JsonValue at(const std::string& key) const;

  /// Those of a list of `least` to `most`.
  std::vector<JsonValue> items(int64_t least, int64_t most) const;
  const std::string& text() const;
  int64_t integer(int64_t least, int64_t most) const;
  bool boolean() const;

 private:
  JsonValue child(const nlohmann::json& json, std::string_view step) const;
  void require(bool is_expected, std::string_view expected) const;

  const nlohmann::json* json_;
  const Path* file_;
  std::string steps_;  ///< From the top: ".sequences[0]"
};

}  // namespace pleat::bio
