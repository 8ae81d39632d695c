#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/files.h"

namespace pleat {

/// The values that a numeric setting accepts, both ends included.
struct Range {
  double low;
  double high = std::numeric_limits<double>::max();
};

inline constexpr Range kPositive{1e-30};
inline constexpr Range kNotNegative{0};
inline constexpr Range kProbability{0, 1};
inline constexpr Range kBelowOne{0, 0.999999};

/// A view of a config struct as dotted keys, through which YAML and `key=value` overrides reach it.
/// A config is a struct of defaults that lists its fields:
///
///     void describe(Settings& settings) {
///       settings.add("heads", heads);
///       settings.add("transition", transition);  // Another config.
///     }
class Settings {
 public:
  explicit Settings(auto& config)
    requires requires(Settings& settings) { config.describe(settings); }
  {
    config.describe(*this);
  }

  void add(std::string_view name, int64_t& value, Range range = {1});
  void add(std::string_view name, double& value, Range range = kNotNegative);
  void add(std::string_view name, bool& value);
  /// Any text, or one of `choices`.
  void add(std::string_view name, std::string& value, std::vector<std::string> choices = {});
  /// A relative path starts at the folder of the file that gives it.
  void add(std::string_view name, Path& value);

  void add(std::string_view name, auto& config)
    requires requires(Settings& settings) { config.describe(settings); }
  {
    const std::string outer = prefix_;
    prefix_.append(name).append(".");
    config.describe(*this);
    prefix_ = outer;
  }

  /// A section whose keys the user names. An entry is made when a key first mentions it.
  template <typename Entry>
  void add(std::string_view name, std::map<std::string, Entry>& entries) {
    const std::string section = prefix_ + std::string(name) + ".";
    const auto open = [section, &entries](Settings& settings, const std::string& entry) {
      const std::string outer = std::exchange(settings.prefix_, section);
      settings.add(entry, entries[entry]);
      settings.prefix_ = outer;
    };
    open_sections_[section] = open;
    for (const auto& entry : entries) {
      open(*this, entry.first);
    }
  }

  /// Applies a YAML file, after the file that its `extends` key names.
  void read(const Path& file);
  /// Applies YAML text. `origin` names it in errors.
  void parse(const std::string& yaml, const std::string& origin);
  /// Applies `key=value` arguments.
  void apply(std::span<const std::string> overrides);
  /// `place` names the value's origin in errors.
  void set(std::string_view key, std::string_view value, const std::string& place);

  /// Every setting, as YAML that `parse` restores exactly.
  std::string yaml() const;
  /// Every key, with its value as text.
  std::vector<std::pair<std::string, std::string>> values() const;
  /// The keys that `other`, a view of the same type of config, lacks, adds or sets otherwise.
  std::vector<std::string> differences(const Settings& other) const;

 private:
  struct Field {
    std::string key;
    std::variant<int64_t*, double*, bool*, std::string*, Path*> value;
    Range range{};
    std::vector<std::string> choices;

    std::string text() const;
    void set(std::string_view text, const std::string& place, const Path& folder) const;
  };
  class Document;

  bool is_section(const std::string& key) const;
  /// Makes the entries of open sections that `key` mentions.
  void open_entries(std::string_view key);
  const Field& find(std::string_view key, const std::string& place) const;

  std::string prefix_;
  std::vector<Field> fields_;
  /// By their key and a dot.
  std::map<std::string, std::function<void(Settings&, const std::string&)>> open_sections_;
};

}  // namespace pleat
