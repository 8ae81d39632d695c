#pragma once

#include "base/files.h"

namespace pleat {

enum class FileKind { kStructure, kAlignment, kFasta, kTemplateMapping, kTemplateHits, kOther };

/// What a file holds, by its extension.
FileKind file_kind(const Path& path);

}  // namespace pleat
