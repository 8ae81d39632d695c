#pragma once

#include <set>

#include "data/folder_index.h"
#include "eval/result.h"

namespace pleat {

/// The files of one prediction.
struct PredictionFiles {
  Path structure;
  std::optional<Path> confidence;  ///< JSON that may have a "ptm"

  Submission read() const;
};

/// Anyone's predictions, as structure files.
class PredictionFolder {
 public:
  /// `pattern` is a file's path in the folder, with {} for the target's name and * for any text.
  /// With none, the file is NAME, NAME/model or NAME/ranked_0, with a structure's extension.
  PredictionFolder(const Path& folder, std::string pattern);

  /// Names all that may have a prediction here, so that none is given another's.
  void expect(const std::set<std::string>& names);

  /// It is an error if the target has no file, or several.
  PredictionFiles find(const std::string& name) const;

 private:
  Path find_by_name(const std::string& name) const;
  Path find_by_pattern(const std::string& name) const;
  std::string pattern_for(std::string_view name) const;
  bool fits_longer_name(const Path& file, std::string_view name) const;

  Path folder_;
  std::string pattern_;
  FolderIndex files_;
  NameIndex targets_;
  std::multimap<std::string, std::string> by_safe_name_;  ///< The targets
};

}  // namespace pleat
