#include "bio/json_file.h"

#include <fmt/ranges.h>

#include "base/text.h"

namespace pleat::bio {

using Json = nlohmann::json;

Json read_json(const Path& path) {
  try {
    return Json::parse(read_text(path));
  } catch (const Json::exception& error) {
    constexpr size_t kLongest = 300;  // The cause quotes a token, which may be a whole alignment.
    const std::string_view message = error.what();  // "[json.exception.NAME] CAUSE"
    fail("{}: not valid JSON: {}", path, message.substr(message.find(' ') + 1, kLongest));
  }
}

std::string JsonValue::place() const {
  return steps_.empty()
             ? file_->string()
             : fmt::format("{}: {}", *file_, steps_.substr(steps_.starts_with('.') ? 1 : 0));
}

void JsonValue::allow_only(std::string_view keys) const {
  require(json_->is_object(), "an object");
  const std::vector<std::string_view> known = words(keys);
  for (const auto& item : json_->items()) {
    if (!std::ranges::contains(known, item.key())) {
      refuse("unknown key {:.60?}; expected {}", item.key(), fmt::join(known, ", "));
    }
  }
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
  require(json_->is_object(), "an object");
  const auto found = json_->find(key);
  return found == json_->end() || found->is_null() ? std::nullopt
                                                   : std::optional(child(*found, "." + key));
}

JsonValue JsonValue::at(const std::string& key) const {
  const std::optional<JsonValue> found = find(key);
  if (!found) {
    refuse("\"{}\" is missing", key);
  }
  return *found;
}

std::vector<JsonValue> JsonValue::items(int64_t least, int64_t most) const {
  require(json_->is_array(), "a list");
  const int64_t count = std::ssize(*json_);
  if (count < least || count > most) {
    refuse("expected at {} {} in the list, not {}", count < least ? "least" : "most",
           std::clamp(count, least, most), count);
  }
  std::vector<JsonValue> found;
  for (const Json& item : *json_) {
    found.push_back(child(item, fmt::format("[{}]", found.size())));
  }
  return found;
}

const std::string& JsonValue::text() const {
  require(json_->is_string(), "a string");
  return json_->get_ref<const std::string&>();
}

int64_t JsonValue::integer(int64_t least, int64_t most) const {
  const double number = json_->is_number() ? json_->get<double>() : NAN;
  require(number == std::floor(number) && number >= static_cast<double>(least) &&
              number <= static_cast<double>(most),
          fmt::format("a whole number from {} to {}", least, most));
  return static_cast<int64_t>(number);
}

bool JsonValue::boolean() const {
  require(json_->is_boolean(), "true or false");
  return json_->get<bool>();
}

JsonValue JsonValue::child(const Json& json, std::string_view step) const {
  JsonValue value = *this;
  value.json_ = &json;
  value.steps_ += step;
  return value;
}

void JsonValue::require(bool is_expected, std::string_view expected) const {
  if (!is_expected) {
    refuse("expected {}, not {:.60}", expected,
           json_->is_primitive() ? json_->dump(-1, ' ', /*ensure_ascii=*/true)
                                 : fmt::format("an {}", json_->type_name()));
  }
}

}  // namespace pleat::bio
