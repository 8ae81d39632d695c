#pragma once

#include <optional>

#include "bio/structure.h"

namespace pleat::bio {

/// Another structure's residues, laid on the positions of a query.
struct Template {
  std::vector<Token> types;            ///< kGap where nothing is aligned
  std::vector<ResidueAtoms> residues;  ///< One for each query position
};

/// For each position of a query, one in another sequence, or kUnaligned.
using Positions = std::vector<int32_t>;
inline constexpr int32_t kUnaligned = -1;

/// Where a template's residues come from.
struct Placement {
  std::string file;
  std::string chain;         ///< The author's id
  Positions positions;       ///< In the chain's whole sequence
  std::vector<Token> types;  ///< As in Template

  /// `source` is the chain that this names.
  Template lay(const Chain& source) const;
};

struct TemplateFilter {
  /// "2018-04-30". Leaves out structures that were released later, or that state no date.
  std::string latest_date;
  /// Whether to keep hits that are more than 95% of the query to the letter. AlphaFold does not.
  bool keep_duplicates = false;
  int64_t count = 20;  ///< Of hits. A mapping is used whole.
  /// If given, passes over the entries of a mapping that have another "query_chain".
  std::string query_chain;

  /// The query's own structure, which a model is trained or scored on.
  struct Answer {
    Path file;
    std::string chain;
    std::string release_date;  ///< Empty if unknown
  };
  /// If given, leaves out whatever may be this structure, from mappings too: its own entry,
  /// duplicates, what was not released before it and, where a date is lacking, the same protein.
  std::optional<Answer> answer;
};

/// The templates that were not used, by their reason.
struct TemplatesLeftOut {
  int64_t by_date = 0;
  int64_t as_duplicates = 0;  ///< Of the query, of its own structure, or of an earlier hit
  int64_t as_short = 0;
};

struct TemplateSet {
  std::vector<Template> templates;    ///< The best first
  std::vector<Placement> placements;  ///< One for each template
  /// The structure files that were read, and the folders in which one was not found.
  std::vector<Path> files;
  std::vector<std::string> skipped;  ///< A line for each hit whose file is missing or of no use
  TemplatesLeftOut left_out;

  /// Lines for a log: the first of `skipped`, and then what was used and left out.
  std::vector<std::string> describe() const;
};

/// Whether a file's extension is that of a mapping, and not of a search's hits.
inline bool is_template_mapping(const Path& file) { return format_extension(file) == ".json"; }

/// The templates that `file` gives for `query`, whose letters are in upper case. It is a JSON
/// mapping, HHsearch's .hhr or hmmsearch's Stockholm; docs/templates.md has the rules of each.
/// Structures are in `folder` or its mmcif/, and `read` is called once for each that is needed.
/// A hit that cannot be used is skipped, and such an entry of a mapping is an error.
TemplateSet read_templates(const Path& file, const Path& folder, std::string_view query,
                           const TemplateFilter& filter = {},
                           const std::function<Structure(const Path&)>& read = read_structure);

/// The template that `structure`, which was read from `file`, gives for `query`: `chain` or, if
/// that is empty, the chain that fits best. It is an error if that chain is not like the query.
TemplateSet align_template(const Structure& structure, const Path& file, std::string_view chain,
                           std::string_view query);

}  // namespace pleat::bio
