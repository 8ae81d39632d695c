#pragma once

#include <map>
#include <string_view>

namespace pleat {

/// The YAML of each file of configs/, which is built in, by name: "small" for small.yaml.
const std::map<std::string_view, std::string_view>& presets();

}  // namespace pleat
