#pragma once

#include "predict/target_input.h"
#include "predict/template_library.h"

namespace pleat {

/// How inputs become targets, and where those find what else they need.
struct TargetSources {
  Path msas;  ///< A folder of alignments for the sequences of FASTA files
  /// Whether a sequence with no alignment there is predicted alone, and not refused.
  bool single_sequence = false;
  bool joins_records = false;  ///< Whether all of a FASTA file's records are one complex
  TemplateSources templates;
  bool takes_molecules = false;  ///< Whether any of the weights have the diffusion head
  Path dictionary;               ///< Of components, for those
};

struct Target {
  std::string name;  ///< As the user wrote it
  Path file;         ///< That it comes from
  std::vector<report::ChainLength> chains;
  uint64_t digest;  ///< Of its name and its input
  std::function<std::shared_ptr<const TargetInput>()> load;
  std::vector<int64_t> seeds;  ///< Its own, in place of the job's; may be empty
  bool has_molecules = false;  ///< Whether it is more than proteins of standard residues
};

/// The targets in FASTA files, alignments, AlphaFold 3's JSON, .npz files of AlphaFold's features,
/// and folders of the first three. All are read and checked here. The first `kept_bytes` of them
/// stay in memory, and `load` reads the others again; it is then an InputError if one has changed.
std::vector<Target> find_targets(std::span<const Path> inputs, const TargetSources& sources,
                                 int64_t kept_bytes = int64_t{1} << 30);

}  // namespace pleat
