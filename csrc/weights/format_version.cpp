#include "weights/format_version.h"

#include "base/text.h"

namespace pleat {

void require_known_version(const TensorFile& file) {
  const auto stated = file.metadata.find(kVersionKey);
  if (stated == file.metadata.end()) {
    return;
  }
  const int64_t version = parse_number<int64_t>(stated->second).value_or(0);
  if (version < 1) {
    fail("{}: corrupt: {} is not a format version", file.path, kVersionKey);
  }
  if (version > kFormatVersion) {
    throw NewerFormatError(
        fmt::format("{}: has format version {}, which needs a newer Pleat", file.path, version));
  }
}

}  // namespace pleat
