#include "base/presets.h"

namespace pleat {

const std::map<std::string_view, std::string_view>& presets() {
  static const std::map<std::string_view, std::string_view> all{
#include "presets.inc"
  };
  return all;
}

}  // namespace pleat
