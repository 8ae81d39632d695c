#include "base/config.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <ranges>
#include <regex>
#include <set>

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/presets.h"
#include "base/text.h"

namespace pleat {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t substitution = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Whole numbers may also be written like 1e5.
std::optional<int64_t> parse_whole(std::string_view text) {
  if (const auto whole = parse_number<int64_t>(text)) {
    return whole;
  }
  const auto real = parse_number<double>(text);
  if (real && std::abs(*real) < 0x1p53 && *real == std::trunc(*real)) {
    return static_cast<int64_t>(*real);
  }
  return std::nullopt;
}

std::string describe_range(Range range) {
  if (range.high < Range{}.high) {
    return fmt::format("from {} to {}", range.low, range.high);
  }
  return range.low == kPositive.low ? "above 0" : fmt::format("of at least {}", range.low);
}

}  // namespace

std::string Settings::Field::text() const {
  return std::visit([](const auto* field) { return fmt::format("{}", *field); }, value);
}

void Settings::Field::set(std::string_view text, const std::string& place,
                          const Path& folder) const {
  const auto refuse = [&](std::string_view wanted) {
    fail("{}: {} must be {}, not '{}'", place, key, wanted, text);
  };
  const auto assign = [&](auto* field, auto number, std::string_view kind) {
    const double real = number ? static_cast<double>(*number) : std::nan("");
    if (!(real >= range.low && real <= range.high)) {
      refuse(fmt::format("{} {}", kind, describe_range(range)));
    }
    *field = number.value_or(0);
  };
  const std::string lower = lower_case(text);
  if (const auto* whole = std::get_if<int64_t*>(&value)) {
    assign(*whole, parse_whole(text), "a whole number");
  } else if (const auto* real = std::get_if<double*>(&value)) {
    assign(*real, parse_number<double>(text), "a number");
  } else if (const auto* flag = std::get_if<bool*>(&value)) {
    if (!YAML::convert<bool>::decode(YAML::Node(lower), **flag)) {
      refuse("true or false");
    }
  } else if (const auto* path = std::get_if<Path*>(&value)) {
    // Shells leave the ~ of data.root=~/data alone.
    const char* home = text.starts_with("~/") ? std::getenv("HOME") : nullptr;
    const Path full = home != nullptr ? home / Path(text.substr(2)) : folder / text;
    **path = text.empty() ? Path() : std::filesystem::weakly_canonical(full);
  } else if (choices.empty()) {
    *std::get<std::string*>(value) = text;
  } else if (std::ranges::contains(choices, lower)) {
    *std::get<std::string*>(value) = lower;
  } else {
    refuse(fmt::format("one of {}", fmt::join(choices, ", ")));
  }
}

/// One YAML text on its way into the settings.
class Settings::Document {
 public:
  Document(const std::string& yaml, std::string origin, std::optional<Path> folder)
      : origin_(std::move(origin)), folder_(std::move(folder)) {
    std::vector<YAML::Node> documents;
    try {
      documents = YAML::LoadAll(std::regex_replace(yaml, std::regex("\r\n?"), "\n"));
    } catch (const YAML::Exception& error) {
      fail("{}:{}: not valid YAML: {}", origin_, error.mark.line + 1, error.msg);
    }
    std::erase_if(documents, [](const YAML::Node& node) { return node.IsNull(); });
    if (documents.size() != 1 || !documents[0].IsMap()) {
      fail("{}: expected one YAML document of 'key: value' lines", origin_);
    }
    root_ = documents[0];
  }

  /// The file `name` in `folder` or, if there is none, the preset of that name. `prefix` starts
  /// the error if there is neither.
  static Document open(const Path& name, const Path& folder, std::string_view prefix = "") {
    const Path file = folder / name;
    std::error_code ignored;  // read_text tells why a file cannot be reached.
    const std::filesystem::file_status status = std::filesystem::status(file, ignored);
    const bool missing = status.type() == std::filesystem::file_type::not_found;
    // A run's folder may well be named after its preset.
    if ((missing || is_directory(status)) && presets().contains(name.native())) {
      return preset(name.native());
    }
    if (missing) {
      fail("{}{}: no such file or preset; the presets are {}", prefix, file,
           fmt::join(std::views::keys(presets()), ", "));
    }
    return {read_text(file), file.string(), std::filesystem::absolute(file).parent_path()};
  }

  /// Applies the files that this one extends, and then this one.
  void apply(Settings& settings, int depth = 0) {
    constexpr int kDeepest = 16;
    if (const YAML::Node parent = std::as_const(root_)["extends"]) {
      if (!parent.IsScalar() || depth == kDeepest) {
        fail("{}: 'extends' must name one other file, and never in a circle", place(parent));
      }
      const Path name = parent.Scalar();
      (folder_ ? open(name, *folder_, place(parent) + ": ") : preset(name.stem().native()))
          .apply(settings, depth + 1);
      root_.remove("extends");
    }
    apply(settings, root_, "");
  }

 private:
  static Document preset(std::string_view name) {
    return {std::string(presets().at(name)), fmt::format("preset {}", name), std::nullopt};
  }

  std::string place(const YAML::Node& node) const {
    return fmt::format("{}:{}", origin_, node.Mark().line + 1);
  }

  void apply(Settings& settings, const YAML::Node& map, const std::string& prefix) {
    for (const auto& entry : map) {
      const std::string key = prefix + entry.first.Scalar();
      const std::string where = place(entry.first);
      settings.open_entries(key);
      if (settings.is_section(key) && (entry.second.IsMap() || entry.second.IsNull())) {
        apply(settings, entry.second, key + ".");
        continue;
      }
      const Field& field = settings.find(key, where);
      if (entry.second.IsMap() || entry.second.IsSequence()) {
        fail("{}: {} takes one value", where, key);
      }
      if (!seen_.insert(key).second) {
        fail("{}: {} is set twice", where, key);
      }
      if (folder_ || !std::holds_alternative<Path*>(field.value)) {
        field.set(entry.second.Scalar(), where, folder_.value_or(Path()));
      }
    }
  }

  std::string origin_;
  /// Where relative paths start. A preset has none: it sets no paths, and extends only presets.
  std::optional<Path> folder_;
  YAML::Node root_;
  std::set<std::string> seen_;
};

void Settings::add(std::string_view name, int64_t& value, Range range) {
  fields_.push_back({prefix_ + std::string(name), &value, range});
}

void Settings::add(std::string_view name, double& value, Range range) {
  fields_.push_back({prefix_ + std::string(name), &value, range});
}

void Settings::add(std::string_view name, bool& value) {
  fields_.push_back({prefix_ + std::string(name), &value});
}

void Settings::add(std::string_view name, std::string& value, std::vector<std::string> choices) {
  fields_.push_back({prefix_ + std::string(name), &value, {}, std::move(choices)});
}

void Settings::add(std::string_view name, Path& value) {
  fields_.push_back({prefix_ + std::string(name), &value});
}

bool Settings::is_section(const std::string& key) const {
  const std::string section = key + ".";
  return open_sections_.contains(section) ||
         std::ranges::any_of(fields_, [&](const Field& f) { return f.key.starts_with(section); });
}

void Settings::open_entries(std::string_view key) {
  // An entry may add open sections of its own. They sort after it, so this loop reaches them.
  for (const auto& [section, open] : open_sections_) {
    if (key.starts_with(section) && key.size() > section.size()) {
      const std::string entry(split(key.substr(section.size()), '.').front());
      const std::string full = section + entry;
      if (!is_section(full) && !std::ranges::contains(fields_, full, &Field::key)) {
        open(*this, entry);
      }
    }
  }
}

const Settings::Field& Settings::find(std::string_view key, const std::string& place) const {
  const auto field = std::ranges::find(fields_, key, &Field::key);
  if (field != fields_.end()) {
    return *field;
  }
  if (open_sections_.contains(std::string(key) + ".")) {
    fail("{}: {} is a section; name an entry in it, as {}.NAME", place, key, key);
  }
  // Sections and last names count too, so that "trian" finds "train" and "steps" "train.steps".
  const std::string wanted = lower_case(key.substr(0, 200));
  std::tuple<size_t, ptrdiff_t, std::string> nearest{std::string::npos, 0, ""};
  const auto consider = [&](size_t distance, const std::string& name) {
    nearest = std::min(nearest, {distance, std::ranges::count(name, '.'), name});
  };
  for (const Field& candidate : fields_) {
    const std::string& full = candidate.key;
    if (full.starts_with(std::string(key) + ".")) {
      fail("{}: {} is a section; set one of its keys, such as {}", place, key, full);
    }
    const std::string name = full.substr(full.rfind('.') + 1);
    consider(full.starts_with(wanted + "_") ? 1 : edit_distance(wanted, full), full);
    consider(2 * edit_distance(wanted, name) + 1, full);
    for (size_t dot = full.find('.'); dot != std::string::npos; dot = full.find('.', dot + 1)) {
      consider(edit_distance(wanted, full.substr(0, dot)), full.substr(0, dot));
    }
  }
  for (const auto& [section, open] : open_sections_) {
    const std::string full = section.substr(0, section.size() - 1);
    const auto parts = static_cast<size_t>(std::ranges::count(section, '.'));
    std::vector<std::string_view> start = split(wanted, '.');
    start.resize(std::min(parts, start.size()));
    const size_t distance = edit_distance(fmt::to_string(fmt::join(start, ".")), full);
    if (!key.starts_with(section) && distance < std::get<0>(nearest)) {
      consider(distance, full);
    }
  }
  const auto& [distance, depth, name] = nearest;
  const bool is_close = 2 * distance <= wanted.size();
  fail("{}: unknown config key '{}'{}", place, key,
       is_close ? fmt::format("; did you mean '{}'?", name) : "");
}

void Settings::read(const Path& file) { Document::open(file, {}).apply(*this); }

void Settings::parse(const std::string& yaml, const std::string& origin) {
  Document(yaml, origin, std::filesystem::current_path()).apply(*this);
}

void Settings::apply(std::span<const std::string> overrides) {
  const std::string place = "command line";
  for (const std::string_view argument : overrides) {
    const size_t equals = argument.find('=');
    if (equals == std::string_view::npos) {
      fail("{}: expected key=value, not '{}'", place, argument);
    }
    set(trim(argument.substr(0, equals)), trim(argument.substr(equals + 1)), place);
  }
}

void Settings::set(std::string_view key, std::string_view value, const std::string& place) {
  open_entries(key);
  find(key, place).set(value, place, std::filesystem::current_path());
}

std::string Settings::yaml() const {
  const YAML::Node root(YAML::NodeType::Map);
  for (const Field& field : fields_) {
    YAML::Node node = root;
    for (const std::string_view name : split(field.key, '.')) {
      node.reset(node[std::string(name)]);
    }
    node = field.text();
  }
  return YAML::Dump(root) + "\n";
}

std::vector<std::pair<std::string, std::string>> Settings::values() const {
  std::vector<std::pair<std::string, std::string>> all;
  all.reserve(fields_.size());
  for (const Field& field : fields_) {
    all.emplace_back(field.key, field.text());
  }
  return all;
}

std::vector<std::string> Settings::differences(const Settings& other) const {
  std::map<std::string, std::string> unmatched;
  std::ranges::copy(other.values(), std::inserter(unmatched, unmatched.end()));
  std::vector<std::string> keys;
  for (const Field& field : fields_) {
    const auto theirs = unmatched.extract(field.key);
    if (!theirs || theirs.mapped() != field.text()) {
      keys.push_back(field.key);
    }
  }
  for (const auto& [key, text] : unmatched) {
    keys.push_back(key);
  }
  return keys;
}

}  // namespace pleat
