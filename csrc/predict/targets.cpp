#include "predict/targets.h"

#include "base/error.h"
#include "base/log.h"
#include "data/complex.h"
#include "predict/alphafold_features.h"
#include "predict/fold_jobs.h"
#include "weights/npz.h"
#include "weights/weights.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;

TargetInput read_features(const Path& file) {
  const TensorFile features = read_npz(file);
  if (!features.tensors.empty() && features.tensors.begin()->first.contains("//")) {
    fail("{}: aatype is missing, and these are weights; give each set its own --weights", file);
  }
  return std::visit([](auto input) { return TargetInput(std::move(input)); },
                    input_from_alphafold_features(features));
}

class TargetFinder {
 public:
  TargetFinder(const TargetSources& sources, int64_t kept_bytes)
      : sources_(sources),
        spare_bytes_(kept_bytes),
        reader_(std::make_shared<TargetReader>(sources.msas, sources.single_sequence,
                                               sources.templates)),
        jobs_(std::make_shared<FoldJobs>(reader_, sources.takes_molecules, sources.dictionary)) {}

  void add_file(const Path& file) {
    require_file(file);
    const std::string name = format_stem(file);
    if (format_extension(file) == ".npz") {
      if (sources_.takes_molecules) {
        fail("{}: weights with the diffusion head cannot read AlphaFold 2's features", file);
      }
      if (!sources_.templates.empty()) {
        fail("{}: processed features bring their own templates; leave out --templates", file);
      }
      add(name, file, [file] { return read_features(file); });
    } else if (file_kind(file) == FileKind::kAlignment) {
      add(name, file, [reader = reader_, file] { return reader->read(file); });
    } else if (file_kind(file) == FileKind::kFasta) {
      std::ranges::for_each(read_sequences(file), [&](const auto& each) { add_sequences(each); });
    } else if (format_extension(file) == ".json") {
      jobs_->add(file);
    } else {
      fail("{}: expected a .fasta, .a3m, .sto, .json or .npz file{}", file,
           names_weights(file) ? "; give each set of weights its own --weights" : "");
    }
  }

  /// A FASTA file beside an alignment of the same name is that alignment's query. An alignment that
  /// a job refers to is no target of its own.
  void add_folder(const Path& folder) {
    const std::vector<Path> job_files = FoldJobs::files_in(folder);
    std::ranges::for_each(job_files, [&](const Path& file) { jobs_->add(file); });
    const size_t before = targets_.size();
    const auto here = std::make_shared<AlignmentLibrary>(folder);
    const std::vector<Path> alignments = here->files();
    std::map<Path, Sequences> queries;  // By alignment
    std::vector<Sequences> others;
    for (const Path& file : FolderIndex(folder, FileKind::kFasta).files()) {
      const std::optional<Path> twin = here->named(std::array{format_stem(file)});
      const std::vector<Sequences> sequences = read_sequences(file);
      if (!twin || !std::ranges::binary_search(alignments, *twin) || sequences.size() != 1 ||
          !queries.try_emplace(*twin, sequences[0]).second) {
        others.insert(others.end(), sequences.begin(), sequences.end());
      }
    }
    for (const Path& file : alignments) {
      if (const auto query = queries.find(file); query != queries.end()) {
        Sequences& target = query->second;
        target.whole.names = {format_stem(file)};
        add(format_stem(file), file,
            [reader = reader_, here, target] { return reader->read(target, *here); });
      } else if (!jobs_->refers_to(file)) {
        add_file(file);
      }
    }
    std::ranges::for_each(others, [&](const Sequences& each) { add_sequences(each); });
    if (targets_.size() == before && job_files.empty()) {
      fail("{}: no .fasta, .a3m or .sto files here, and no jobs in .json", folder);
    }
  }

  std::vector<Target> finish() && {
    add_jobs();
    reader_->templates.require_all_used();
    if (fs::is_regular_file(sources_.templates.hits) && targets_.size() > 1) {
      fail("--templates {}: one file serves one target, not {}; give a folder with a file for each",
           sources_.templates.hits, targets_.size());
    }
    std::ranges::for_each(reader_->log, log_line);
    return std::move(targets_);
  }

 private:
  void add_jobs() {
    for (const Path& file : jobs_->files()) {
      for (size_t index = 0; const bio::FoldInput& job : jobs_->in(file)) {
        add(job.name, file,
            [jobs = jobs_, file, place = index++] { return jobs->read(file, place); });
        targets_.back().seeds = job.seeds;
      }
    }
  }

  std::vector<Sequences> read_sequences(const Path& file) const {
    const std::vector<bio::FastaRecord> records = bio::read_fasta(file);
    if (records.size() == 1) {
      return {join_records(records, {records[0].name, format_stem(file)}, file)};
    }
    if (sources_.joins_records) {
      return {join_records(records, {format_stem(file)}, file)};
    }
    std::vector<Sequences> targets;
    targets.reserve(records.size());
    for (const bio::FastaRecord& record : records) {
      targets.push_back(join_records({&record, 1}, {record.name}, file));
    }
    return targets;
  }

  void add_sequences(const Sequences& target) {
    add(target.name(), target.whole.file,
        [reader = reader_, target] { return reader->read(target, reader->msas); });
  }

  /// AlphaFold places no atoms for a residue of unknown type.
  void check_residues(const std::string& name, const Example& example) {
    int64_t unknown = 0;
    for (const std::string& sequence : sequences_of(example)) {
      const int64_t count = std::ranges::count(bio::residue_types(sequence), bio::kUnknown);
      if (count == std::ssize(sequence)) {
        fail("{}: none of {} residues is one of the twenty amino acids", name,
             example.chains.size() > 1 ? "one chain's" : "its");
      }
      unknown += count;
    }
    if (unknown > 0) {
      reader_->log.push_back(fmt::format(
          "{}: {} residues are none of the twenty amino acids, and get no atoms", name, unknown));
    }
  }

  void add(const std::string& name, const Path& file, const std::function<TargetInput()>& read) {
    auto input = std::make_shared<const TargetInput>(read());
    if (const Example* example = std::get_if<Example>(input.get());
        example && !sources_.takes_molecules) {
      check_residues(name, *example);
    }
    const auto [digest, bytes] = fingerprint_of(*input);
    Target target{.name = name, .file = file, .digest = Digest(digest).add(name).value()};
    target.chains = chains_of(*input);
    target.has_molecules = std::holds_alternative<MolecularInput>(*input);
    spare_bytes_ -= bytes;
    if (spare_bytes_ >= 0) {
      target.load = [kept = std::move(input)] { return kept; };
    } else {
      target.load = [read, name, file, checked = digest.value()] {
        auto again = std::make_shared<const TargetInput>(read());
        if (fingerprint_of(*again).digest.value() != checked) {
          fail("{}: the input of '{}' has changed since this job began", file, name);
        }
        return again;
      };
    }
    targets_.push_back(std::move(target));
  }

  const TargetSources& sources_;
  int64_t spare_bytes_;
  std::shared_ptr<TargetReader> reader_;
  std::shared_ptr<FoldJobs> jobs_;
  std::vector<Target> targets_;
};

}  // namespace

std::vector<Target> find_targets(std::span<const Path> inputs, const TargetSources& sources,
                                 int64_t kept_bytes) {
  if (!sources.msas.empty() && !fs::is_directory(sources.msas)) {
    fail("{}: no such folder", sources.msas);
  }
  TargetFinder finder(sources, kept_bytes);
  for (const Path& input : inputs) {
    if (fs::is_directory(input)) {
      finder.add_folder(input);
    } else {
      finder.add_file(input);
    }
  }
  return std::move(finder).finish();
}

}  // namespace pleat
