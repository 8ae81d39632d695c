#pragma once

#include <string>
#include <string_view>

#include "rna/parameters.h"

/// ViennaRNA's parameter files, version 2.0. Enthalpies are checked but not kept.
namespace pleat::rna {

/// `source` is "turner1999", "learned" or a file.
Parameters load_parameters(const std::string& source);

/// `origin` names the text in errors.
Parameters parse_parameters(std::string_view text, const std::string& origin);

/// Values are rounded to the format's hundredths of a kcal/mol.
std::string format_parameters(const Parameters& parameters);

}  // namespace pleat::rna
