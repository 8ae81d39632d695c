#include "predict/targets.h"

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "bio/fasta.h"
#include "data/folder_index.h"
#include "predict/alphafold_features.h"
#include "weights/npz.h"

namespace pleat {
namespace {

/// AlphaFold places no atoms for a residue of unknown type.
void check_residues(const Example& example) {
  const int64_t unknown =
      std::ranges::count(bio::residue_types(example.alignment.query), bio::kUnknown);
  if (unknown == example.alignment.length()) {
    fail("{}: none of its residues is one of the twenty amino acids", example.name);
  }
  if (unknown > 0) {
    note("{}: {} residues are none of the twenty amino acids, and get no atoms", example.name,
         unknown);
  }
}

int64_t bytes_of(const Example& example) {
  const bio::Alignment& alignment = example.alignment;
  return static_cast<int64_t>(
      std::span(alignment.tokens).size_bytes() + std::span(alignment.deletions).size_bytes() +
      example.templates.size() * alignment.query.size() * sizeof(bio::ResidueAtoms));
}

class TargetFinder {
 public:
  TargetFinder(const TargetSources& sources, int64_t kept_bytes)
      : sources_(sources),
        spare_bytes_(kept_bytes),
        msas_(sources.msas, FileKind::kAlignment),
        mappings_(sources.templates, FileKind::kTemplateMapping) {}

  void add_file(const Path& file) {
    require_file(file);
    if (format_extension(file) == ".npz") {
      if (!sources_.templates.empty()) {
        fail("{}: processed features bring their own templates; leave out --templates", file);
      }
      add(format_stem(file), [file] { return input_from_alphafold_features(read_npz(file)); });
    } else if (file_kind(file) == FileKind::kAlignment) {
      add_chain(format_stem(file),
                [file] { return bio::without_repeats(bio::read_alignment(file)); });
    } else if (file_kind(file) == FileKind::kFasta) {
      add_records(bio::read_fasta(file), file);
    } else {
      fail("{}: expected a .fasta, .a3m, .sto or .npz file", file);
    }
  }

  /// A FASTA file beside an alignment of the same name is that alignment's query.
  void add_folder(const Path& folder) {
    const FolderIndex alignments(folder, FileKind::kAlignment);
    std::map<Path, std::pair<std::string, Path>> queries;  // By alignment: a sequence, and its file
    std::map<Path, std::vector<bio::FastaRecord>> others;
    for (const Path& file : FolderIndex(folder, FileKind::kFasta).files()) {
      const std::optional<Path> twin = alignments.find(format_stem(file));
      const std::vector<bio::FastaRecord> records = bio::read_fasta(file);
      if (!twin || records.size() != 1 || records[0].chains.size() != 1 ||
          !queries.try_emplace(*twin, records[0].chains[0], file).second) {
        others[file] = records;
      }
    }
    for (const Path& file : alignments.files()) {
      if (queries.contains(file)) {
        add_chain(format_stem(file), [file, query = queries[file]] {
          return read_alignment_of(query.first, query.second, file);
        });
      } else {
        add_file(file);
      }
    }
    for (const auto& [file, records] : others) {
      add_records(records, file);
    }
    if (targets.empty()) {
      fail("{}: no .fasta, .a3m or .sto files here", folder);
    }
  }

  std::vector<Target> targets;

 private:
  static std::optional<Path> find(const FolderIndex& index, const std::string& name) {
    const std::optional<Path> exact = index.find(name);
    return exact ? exact : index.find(safe_file_name(name));
  }

  void add_records(const std::vector<bio::FastaRecord>& records, const Path& file) {
    for (const bio::FastaRecord& record : records) {
      add_record(record, file, records.size() == 1);
    }
  }

  void add_record(const bio::FastaRecord& record, const Path& file, bool is_alone) {
    if (record.chains.size() > 1) {
      fail("{}: '{}' has {} chains; Pleat predicts single chains", file, record.name,
           record.chains.size());
    }
    std::optional<Path> alignment = find(msas_, record.name);
    if (!alignment && is_alone) {
      alignment = msas_.find(format_stem(file));
    }
    if (!alignment && !sources_.single_sequence) {
      fail("{}: no alignment for '{}'; give --msas DIR with {}.a3m in it, or --single-sequence",
           file, record.name, safe_file_name(record.name));
    }
    add_chain(record.name, [sequence = record.chains.front(), file, alignment] {
      return alignment ? read_alignment_of(sequence, file, *alignment)
                       : bio::single_sequence(sequence);
    });
  }

  void add_chain(const std::string& name, const std::function<bio::Alignment()>& read_alignment) {
    const std::optional<Path> mapping = find(mappings_, name);
    if (!mapping && !sources_.templates.empty()) {
      note("{}: no {}.json in {}, so it has no templates", name, safe_file_name(name),
           sources_.templates);
    }
    add(name, [name, read_alignment, mapping, folder = sources_.templates] {
      Example example{.name = name, .alignment = read_alignment()};
      if (mapping) {
        example.templates =
            bio::read_templates(*mapping, folder, example.alignment.query).templates;
      }
      return example;
    });
  }

  void add(const std::string& name, const std::function<TargetInput()>& read) {
    decltype(Target::load) load = [read] { return std::make_shared<const TargetInput>(read()); };
    std::shared_ptr<const TargetInput> input = load();
    if (const Example* example = std::get_if<Example>(input.get())) {
      check_residues(*example);
      spare_bytes_ -= bytes_of(*example);
    }
    if (spare_bytes_ >= 0) {
      load = [kept = std::move(input)] { return kept; };
    }
    std::string folder = safe_file_name(name);
    for (int repeat = 2; !folders_.insert(lower_case(folder)).second; ++repeat) {
      folder = fmt::format("{}_{}", safe_file_name(name), repeat);
    }
    targets.push_back({name, folder, std::move(load)});
  }

  TargetSources sources_;
  int64_t spare_bytes_;
  FolderIndex msas_;
  FolderIndex mappings_;
  std::set<std::string> folders_;  ///< In lower case, as some file systems ignore it
};

}  // namespace

std::vector<Target> find_targets(const Path& input, const TargetSources& sources,
                                 int64_t kept_bytes) {
  for (const Path& folder : {sources.msas, sources.templates}) {
    if (!folder.empty() && !std::filesystem::is_directory(folder)) {
      fail("{}: no such folder", folder);
    }
  }
  TargetFinder finder(sources, kept_bytes);
  if (std::filesystem::is_directory(input)) {
    finder.add_folder(input);
  } else {
    finder.add_file(input);
  }
  return finder.targets;
}

}  // namespace pleat
