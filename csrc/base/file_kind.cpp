#include "base/file_kind.h"

#include <map>

namespace pleat {

FileKind file_kind(const Path& path) {
  using enum FileKind;
  static const std::map<std::string, FileKind> kKinds{
      {".cif", kStructure},       {".mmcif", kStructure}, {".pdb", kStructure},
      {".ent", kStructure},       {".a3m", kAlignment},   {".a2m", kAlignment},
      {".afa", kAlignment},       {".sto", kAlignment},   {".stk", kAlignment},
      {".stockholm", kAlignment}, {".fasta", kFasta},     {".fa", kFasta},
      {".faa", kFasta},           {".fas", kFasta},       {".json", kTemplateMapping},
      {".hhr", kTemplateHits}};
  const auto found = kKinds.find(format_extension(path));
  return found == kKinds.end() ? kOther : found->second;
}

}  // namespace pleat
