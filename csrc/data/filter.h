#pragma once

#include "data/set_config.h"
#include "data/survey.h"

namespace pleat {

/// The limits of a set's config, as a test of chains.
class Filter {
 public:
  /// `section` is the config's place among the settings, for errors: "data".
  Filter(SetConfig config, std::string_view section);

  /// The key that leaves a chain out, or nothing.
  std::string_view objection(const Finding& finding) const;

 private:
  SetConfig config_;
};

}  // namespace pleat
