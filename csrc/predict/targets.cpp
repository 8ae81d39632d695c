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

class TargetFinder {
 public:
  explicit TargetFinder(const TargetSources& sources)
      : sources_(sources),
        msas_(sources.msas, FileKind::kAlignment),
        mappings_(sources.templates, FileKind::kTemplateMapping) {}

  void add_file(const Path& file) {
    require_file(file);
    if (format_extension(file) == ".npz") {
      add(format_stem(file), [file] { return from_alphafold_features(read_npz(file)); });
    } else if (file_kind(file) == FileKind::kAlignment) {
      add_chain(format_stem(file),
                [file] { return bio::without_repeats(bio::read_alignment(file)); });
    } else if (file_kind(file) == FileKind::kFasta) {
      const std::vector<bio::FastaRecord> records = bio::read_fasta(file);
      for (const bio::FastaRecord& record : records) {
        add_record(record, file, records.size() == 1);
      }
    } else {
      fail("{}: expected a .fasta, .a3m, .sto or .npz file", file);
    }
  }

  std::vector<Target> targets;

 private:
  static std::optional<Path> find(const FolderIndex& index, const std::string& name) {
    const std::optional<Path> exact = index.find(name);
    return exact ? exact : index.find(safe_file_name(name));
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
            bio::read_templates(*mapping, folder, example.alignment.length()).templates;
      }
      return example;
    });
  }

  void add(const std::string& name, decltype(Target::load) load) {
    std::string folder = safe_file_name(name);
    for (int repeat = 2; !folders_.insert(lower_case(folder)).second; ++repeat) {
      folder = fmt::format("{}_{}", safe_file_name(name), repeat);
    }
    targets.push_back({name, folder, std::move(load)});
  }

  TargetSources sources_;
  FolderIndex msas_;
  FolderIndex mappings_;
  std::set<std::string> folders_;  ///< In lower case, as some file systems ignore it
};

}  // namespace

std::vector<Target> find_targets(const Path& input, const TargetSources& sources) {
  for (const Path& folder : {sources.msas, sources.templates}) {
    if (!folder.empty() && !std::filesystem::is_directory(folder)) {
      fail("{}: no such folder", folder);
    }
  }
  TargetFinder finder(sources);
  if (!std::filesystem::is_directory(input)) {
    finder.add_file(input);
    return finder.targets;
  }
  // A FASTA file beside an alignment of the same name is that alignment's query.
  const FolderIndex alignments(input, FileKind::kAlignment);
  for (const Path& file : alignments.files()) {
    finder.add_file(file);
  }
  for (const Path& file : FolderIndex(input, FileKind::kFasta).files()) {
    const std::optional<Path> twin = alignments.find(format_stem(file));
    const std::vector<bio::FastaRecord> records = bio::read_fasta(file);
    if (twin && records.size() == 1 && records[0].chains.size() == 1) {
      read_alignment_of(records[0].chains[0], file, *twin);
    } else {
      finder.add_file(file);
    }
  }
  if (finder.targets.empty()) {
    fail("{}: no .fasta, .a3m or .sto files here", input);
  }
  return finder.targets;
}

}  // namespace pleat
