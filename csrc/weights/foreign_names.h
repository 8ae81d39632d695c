#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/alphafold.h"

namespace pleat {

inline constexpr std::string_view kAlphaFoldRoot = "alphafold/alphafold_iteration/";

/// What the other programs call a parameter, or a part of one. OpenFold stores it as Pleat does.
/// DeepMind's code transposes it, may split a dimension into heads, and stacks the blocks in one
/// array.
struct ForeignName {
  struct Place {
    std::string key;
    std::optional<int64_t> half;  ///< Of the outputs, where two layers are fused
  };

  /// A dimension of the transposed parameter, and the size of the first of its two parts.
  struct Split {
    int64_t dim;
    int64_t size;
  };

  /// Of outputs that Pleat orders as [coordinate, head, channel], the `count` channels from `first`
  /// on. The other programs order these as [head, coordinate, channel].
  struct Share {
    int64_t coordinates;
    int64_t heads;
    int64_t first;
    int64_t count;
  };

  Place openfold;
  Place alphafold;
  std::optional<int64_t> block;
  std::optional<Split> split;
  std::optional<Share> share;
  bool reads_scalar = false;  ///< A weight with one input, which is a vector in DeepMind's code
};

/// By Pleat's name, each parameter's parts in their order. Most have one.
using ForeignNames = std::map<std::string, std::vector<ForeignName>, std::less<>>;

/// Whether a triangle multiplication's left and right layers are one, as in the multimer's third
/// version.
enum class Projections { kSeparate, kFused };

/// Those of the newest official weights of that architecture.
Projections official_projections(const ModelConfig& config);

/// Of the parameters that `config` gives the model.
ForeignNames foreign_names(const ModelConfig& config, Projections projections);

/// Haiku's name for the layer `index` of those that share a name.
std::string haiku_name(std::string_view name, int64_t index);

}  // namespace pleat
