#pragma once

#include <set>

#include "predict/target_input.h"
#include "predict/target_reader.h"

namespace pleat {

/// The jobs in files of AlphaFold 3's JSON, of which one file's are in memory.
class FoldJobs {
 public:
  /// Unless the weights take molecules, a job of more than plain proteins is refused.
  FoldJobs(std::shared_ptr<TargetReader> reader, bool takes_molecules, Path dictionary)
      : reader_(std::move(reader)),
        takes_molecules_(takes_molecules),
        dictionary_(std::move(dictionary)) {}

  /// The JSON files in a folder that hold jobs, and not template mappings or results.
  static std::vector<Path> files_in(const Path& folder);

  /// Checks a file and notes its components. All files are added before the first `read`, so that
  /// one pass over the dictionary serves them all.
  void add(const Path& file);
  const std::vector<Path>& files() const { return files_; }
  /// Whether a job names this file as an alignment or a template.
  bool refers_to(const Path& file) const;

  /// Valid until another file's are asked for.
  const std::vector<bio::FoldInput>& in(const Path& file);
  /// A job of plain proteins gives an Example, which any model takes.
  TargetInput read(const Path& file, size_t index);

 private:
  std::shared_ptr<TargetReader> reader_;
  bool takes_molecules_;
  Path dictionary_;
  std::vector<Path> files_;
  std::set<Path> referred_;  ///< Canonical
  bio::Components::Wanted wanted_;
  std::shared_ptr<const bio::Components> components_;
  Path loaded_file_;
  std::vector<bio::FoldInput> loaded_;
};

}  // namespace pleat
