#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/alphafold.h"

namespace pleat {

inline constexpr std::string_view kAlphaFoldRoot = "alphafold/alphafold_iteration/";

/// What the other programs call a parameter. OpenFold stores it as Pleat does. DeepMind's code
/// transposes it, may split a dimension into heads, and stacks the blocks in one array.
struct ForeignName {
  /// A dimension of the transposed parameter, and the size of the first of its two parts.
  struct Split {
    int64_t dim;
    int64_t size;
  };

  std::string openfold;
  std::string alphafold;
  std::optional<int64_t> block;
  std::optional<Split> split;
};

/// By Pleat's name.
using ForeignNames = std::map<std::string, ForeignName, std::less<>>;

/// Of the parameters that `config` gives the monomer model.
ForeignNames foreign_names(const ModelConfig& config);

/// Haiku's name for the layer `index` of those that share a name.
std::string haiku_name(std::string_view name, int64_t index);

}  // namespace pleat
