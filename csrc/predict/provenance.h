#pragma once

#include <map>
#include <string>

namespace pleat {

/// What a job's results depend on besides each target's own files, as keys and values.
using Provenance = std::map<std::string, std::string>;

/// The key of the digest of a model's parameters.
inline constexpr const char* kWeightsKey = "weights";

/// "predict.recycles '3', not '2'", for a key whose values differ. Empty if none does.
std::string difference(Provenance earlier, Provenance now);

}  // namespace pleat
