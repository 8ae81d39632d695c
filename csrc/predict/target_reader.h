#pragma once

#include "bio/fasta.h"
#include "bio/fold_input.h"
#include "predict/alignment_library.h"
#include "predict/template_library.h"

namespace pleat {

/// A target of a FASTA file. The first name of the whole is the target's.
struct Sequences {
  AlignmentLibrary::Query whole;
  std::vector<AlignmentLibrary::Query> chains;
};

Sequences join_records(std::span<const bio::FastaRecord> records, std::vector<std::string> names,
                       const Path& file);

/// Gives targets their alignments and templates: first to check them, and again if they are not
/// kept.
class TargetReader {
 public:
  TargetReader(const Path& alignments, bool single_sequence, const TemplateSources& sources)
      : msas(alignments),
        templates(sources),
        single_sequence_(single_sequence),
        has_templates_(!sources.empty()) {}

  /// An example whose chains all have their rows from `files`.
  Example complete(Example example, const std::string& name, const std::vector<Path>& files,
                   std::span<const AlignmentLibrary::Query> queries = {});

  Example read(const Sequences& target, AlignmentLibrary& library);

  /// The proteins of a job in `file`, with its assembly. What the job leaves open is looked for as
  /// for a FASTA file, under the name JOB_CHAIN.
  Example read(const bio::FoldInput& job, const Path& file);

  AlignmentLibrary msas;
  TemplateLibrary templates;
  std::vector<std::string> log;

 private:
  /// `label` names the chain in errors.
  AlignmentLibrary::Found read_chain(const AlignmentLibrary::Query& chain, std::string_view label,
                                     AlignmentLibrary& library) const;
  Example with_templates(Example example, std::span<const TemplateLibrary::ChainNames> chains);

  bool single_sequence_;
  bool has_templates_;
};

}  // namespace pleat
