#include "predict/targets.h"

#include "base/error.h"
#include "base/log.h"
#include "bio/fasta.h"
#include "data/complex.h"
#include "predict/alignment_library.h"
#include "predict/alphafold_features.h"
#include "weights/npz.h"
#include "weights/weights.h"

namespace pleat {
namespace {

namespace fs = std::filesystem;
using Query = AlignmentLibrary::Query;

/// A target of a FASTA file. The first name of the whole is the target's.
struct Sequences {
  Query whole;
  std::vector<Query> chains;
};

/// What a chain's files may be named after, if it has no record of its own.
std::string chain_name(const std::string& target, size_t chain, size_t chains) {
  return chains > 1 ? target + "_" + chain_letters(static_cast<int64_t>(chain)) : target;
}

Sequences join_records(std::span<const bio::FastaRecord> records, std::vector<std::string> names,
                       const Path& file) {
  Sequences target{{std::move(names), {}, file}};
  for (const bio::FastaRecord& record : records) {
    for (const std::string& sequence : record.chains) {
      target.whole.sequences.push_back(sequence);
      target.chains.push_back({{}, {sequence}, file});
      if (record.chains.size() == 1) {
        target.chains.back().names.push_back(record.name);
      }
    }
  }
  for (size_t index = 0; Query& chain : target.chains) {
    chain.names.push_back(chain_name(target.whole.names[0], index++, target.chains.size()));
  }
  return target;
}

/// Reads inputs: first to check them, and again if they are not kept.
struct Reader {
  bool single_sequence;
  AlignmentLibrary msas;
  TemplateLibrary templates;
  std::vector<std::string> log;

  /// An example whose chains all have their rows from `files`.
  Example complete(Example example, const std::string& name, const std::vector<Path>& files,
                   std::span<const Query> queries = {}) {
    const size_t count = chains_of(example).size();
    std::vector<TemplateLibrary::ChainNames> chains;
    chains.reserve(count);
    for (size_t index = 0; index < count; ++index) {
      chains.push_back(
          {queries.empty() ? std::vector{chain_name(name, index, count)} : queries[index].names,
           count > 1 ? std::vector<Path>() : files});
    }
    example.name = name;
    return with_templates(std::move(example), chains);
  }

  Example read(const Sequences& target, AlignmentLibrary& library) {
    const std::string& name = target.whole.names[0];
    const auto is_named = [&](const Query& query) {
      return library.named(query.names).has_value();
    };
    // One file for the whole target comes first, but is not searched for if each chain has its own.
    if (is_named(target.whole) || !std::ranges::all_of(target.chains, is_named)) {
      if (std::optional<AlignmentLibrary::Found> found = library.read(target.whole)) {
        return complete(std::move(found->example), name, found->files, target.chains);
      }
    }
    std::vector<Example> chains;
    std::vector<bio::Alignment> pairing;
    std::vector<TemplateLibrary::ChainNames> names;
    for (const Query& chain : target.chains) {
      AlignmentLibrary::Found found = read_chain(target, chains.size(), library);
      chains.push_back(std::move(found.example));
      pairing.push_back(library.read_pairing(chain, found.files));
      names.push_back({chain.names, found.files});
    }
    Example example = chains.size() > 1 ? join_chains(name, chains, pairing) : std::move(chains[0]);
    example.name = name;
    return with_templates(std::move(example), names);
  }

 private:
  AlignmentLibrary::Found read_chain(const Sequences& target, size_t index,
                                     AlignmentLibrary& library) const {
    const Query& chain = target.chains[index];
    if (std::optional<AlignmentLibrary::Found> found = library.read(chain)) {
      return std::move(*found);
    }
    if (!single_sequence) {
      fail("{}: no alignment for {}'{}'; give --msas DIR with {}.a3m in it, or --single-sequence",
           chain.file,
           target.chains.size() > 1
               ? fmt::format("chain {} of ", chain_letters(static_cast<int64_t>(index)))
               : "",
           target.whole.names[0], safe_file_name(chain.names[0]));
    }
    return {{.alignment = bio::single_sequence(chain.sequences[0])}};
  }

  Example with_templates(Example example, std::span<const TemplateLibrary::ChainNames> chains) {
    std::ranges::move(templates.add_to(example, chains), std::back_inserter(log));
    return example;
  }
};

TargetInput read_features(const Path& file) {
  const TensorFile features = read_npz(file);
  if (!features.tensors.empty() &&
      features.tensors.begin()->first.find("//") != std::string::npos) {
    fail("{}: aatype is missing, and these are weights; give each set its own --weights", file);
  }
  return input_from_alphafold_features(features);
}

class TargetFinder {
 public:
  TargetFinder(const TargetSources& sources, int64_t kept_bytes)
      : sources_(sources),
        spare_bytes_(kept_bytes),
        reader_(
            std::make_shared<Reader>(Reader{sources.single_sequence, AlignmentLibrary(sources.msas),
                                            TemplateLibrary(sources.templates)})) {}

  void add_file(const Path& file) {
    require_file(file);
    const std::string name = format_stem(file);
    if (format_extension(file) == ".npz") {
      if (!sources_.templates.empty()) {
        fail("{}: processed features bring their own templates; leave out --templates", file);
      }
      add(name, file, [file] { return read_features(file); });
    } else if (file_kind(file) == FileKind::kAlignment) {
      add(name, file, [reader = reader_, name, file] {
        return reader->complete(read_example(name, file), name, {file});
      });
    } else if (file_kind(file) == FileKind::kFasta) {
      std::ranges::for_each(read_sequences(file), [&](const auto& each) { add_sequences(each); });
    } else {
      fail("{}: expected a .fasta, .a3m, .sto or .npz file{}", file,
           names_weights(file) ? "; give each set of weights its own --weights" : "");
    }
  }

  /// A FASTA file beside an alignment of the same name is that alignment's query.
  void add_folder(const Path& folder) {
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
      } else {
        add_file(file);
      }
    }
    std::ranges::for_each(others, [&](const Sequences& each) { add_sequences(each); });
    if (targets_.size() == before) {
      fail("{}: no .fasta, .a3m or .sto files here", folder);
    }
  }

  std::vector<Target> finish() && {
    reader_->templates.require_all_used();
    if (fs::is_regular_file(sources_.templates.hits) && targets_.size() > 1) {
      fail("--templates {}: one file serves one target, not {}; give a folder with a file for each",
           sources_.templates.hits, targets_.size());
    }
    std::ranges::for_each(reader_->log, log_line);
    return std::move(targets_);
  }

 private:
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
    add(target.whole.names[0], target.whole.file,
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
    if (const Example* example = std::get_if<Example>(input.get())) {
      check_residues(name, *example);
    }
    const auto [digest, bytes] = fingerprint_of(*input);
    Target target{.name = name, .file = file, .digest = Digest(digest).add(name).value()};
    for (const bio::Molecule& molecule : outline_of(*input).molecules) {
      target.chains.push_back({molecule.id, std::ssize(molecule.residues)});
    }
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
  std::shared_ptr<Reader> reader_;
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
