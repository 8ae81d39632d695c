#pragma once

#include "bio/fasta.h"
#include "bio/fold_input.h"
#include "predict/alignment_library.h"
#include "predict/template_library.h"

namespace pleat {

/// The proteins of a target.
struct Sequences {
  struct Chain {
    std::string id;
    AlignmentLibrary::Query query;
    /// What a job brings. The rest is looked for.
    std::shared_ptr<const bio::Homologs> given = std::make_shared<bio::Homologs>();
  };

  AlignmentLibrary::Query whole;  ///< Its first name is the target's
  std::vector<Chain> chains;

  const std::string& name() const { return whole.names[0]; }
};

Sequences join_records(std::span<const bio::FastaRecord> records, std::vector<std::string> names,
                       const Path& file);

/// Gives targets their alignments and templates: first to check them, and again if they are not
/// kept.
class TargetReader {
 public:
  TargetReader(const Path& alignments, bool single_sequence, const TemplateSources& sources)
      : msas(alignments), templates(sources), single_sequence_(single_sequence) {}

  /// The query of an alignment, named after its file.
  Example read(const Path& alignment);
  Example read(const Sequences& target, AlignmentLibrary& library);
  /// The proteins of a job in `file`, of which there may be none, with its assembly.
  Example read(const bio::FoldInput& job, const Path& file);

  AlignmentLibrary msas;
  TemplateLibrary templates;
  std::vector<std::string> log;

 private:
  AlignmentLibrary::Found read_chain(const Sequences& target, const Sequences::Chain& chain,
                                     AlignmentLibrary& library) const;
  /// Adds the names and the templates. `alignments` has each chain's own files, or is empty.
  Example complete(Example example, const Sequences& target,
                   std::span<const std::vector<Path>> alignments);
  /// The same, where all chains have their rows from the same files.
  Example complete(AlignmentLibrary::Found found, const Sequences& target);

  bool single_sequence_;
};

}  // namespace pleat
