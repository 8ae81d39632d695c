#pragma once

#include "data/example.h"
#include "data/template_index.h"

/// The templates of the chains of a data folder.
namespace pleat {

class Index;
struct ChainFiles;

struct TemplateRules {
  /// Whether to leave out whatever may be a chain's own structure, or is newer than that.
  bool filter = true;
  std::string latest_date;  ///< "2018-04-30", or empty
  bool read_hits = true;    ///< They cost many structures, which not every job needs
};

/// What became of the templates of one chain, or of several.
struct TemplateTally {
  int64_t chains = 0;  ///< That have a mapping or hits
  int64_t served = 0;  ///< Of those, the chains that get a template
  int64_t unread = 0;  ///< Of those, the chains with hits but no structures for them
  int64_t used = 0;
  int64_t skipped = 0;
  bio::TemplatesLeftOut left_out;
  std::vector<std::string> reasons;  ///< For the first few that were skipped

  void add(const TemplateTally& other);
  /// A few lines for the log, or none if there are no templates to speak of.
  std::vector<std::string> describe() const;
};

/// Where the templates of one chain come from.
struct TemplateSource {
  Path file;    ///< A mapping, or hits
  Path folder;  ///< Of their structures; empty if there are none for hits
  /// Such hits were not asked for, so they are no fault of the chain if they cannot be read.
  bool is_beside_alignments = false;
  TemplateRules rules;

  /// `chain` has its structure. The cache keeps which residues were chosen, and each structure
  /// once for all the chains that use it.
  std::vector<bio::Template> load(const Example& chain) const;
};

/// Chooses the templates of a chain that has a source, unless `index` shows that this was done with
/// the same files. It is an InputError if they cannot be read.
TemplateTally examine_templates(const ChainFiles& files, Index& index);

/// Finds each chain's source: templates/<id>.json, .hhr or .sto, or else the hits that AlphaFold
/// and OpenFold leave with its alignments.
class TemplateLayout {
 public:
  TemplateLayout() = default;
  /// Hits lead into mmcif/ or, if the root has none, into `pdb`, which may be empty.
  TemplateLayout(const Path& root, const Path& pdb, TemplateRules rules);

  /// `alignments` is the folder that has this chain's alignments and no other's, or is empty.
  std::optional<TemplateSource> find(std::string_view id, const Path& alignments) const;

 private:
  TemplateIndex index_;
  Path mmcif_;
  Path hit_folder_;
  TemplateRules rules_;
};

}  // namespace pleat
