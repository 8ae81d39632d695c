#pragma once

#include "base/error.h"
#include "weights/named_tensors.h"

/// The version of the files that Pleat writes, which their metadata state.
namespace pleat {

inline constexpr const char* kVersionKey = "pleat_format";
inline constexpr int64_t kFormatVersion = 1;

/// A file is sound for all that this release can tell, but a later one wrote it.
class NewerFormatError : public InputError {
 public:
  using InputError::InputError;
};

/// Accepts this version, and other programs' files, which state none.
void require_known_version(const TensorFile& file);

}  // namespace pleat
