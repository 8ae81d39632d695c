#include "predict/alignment_library.h"

#include <fmt/ranges.h>

#include "base/disk_error.h"
#include "base/log.h"
#include "data/complex.h"
#include "predict/file_names.h"

namespace pleat {
namespace {

/// What follows the name of a chain's alignment in that of its rows for pairing.
constexpr std::array<std::string_view, 2> kPairingSuffixes{"_pairing", ".uniprot_hits"};

/// The same for sequences that the model cannot tell apart.
std::string key_of(std::span<const std::string> sequences) {
  std::string key;
  for (const std::string& sequence : sequences) {
    for (const bio::Token type : bio::residue_types(sequence)) {
      key += bio::kLetters[type];
    }
    key += ':';
  }
  return key;
}

std::string lengths_of(std::span<const std::string> sequences) {
  std::vector<size_t> lengths(sequences.size());
  std::ranges::transform(sequences, lengths.begin(), &std::string::size);
  return fmt::to_string(fmt::join(lengths, " + "));
}

AlignmentLibrary::Found merge(const std::vector<Path>& files) {
  Example example = read_example({}, files.front());
  for (const Path& file : std::span(files).subspan(1)) {
    if (example.chains.size() > 1) {
      fail("{} and {} are alignments of the same complex; name one after its target", files[0],
           file);
    }
    example.alignment.append(bio::read_alignment(file));
    example.alignment = bio::without_repeats(example.alignment);
  }
  return {std::move(example), files};
}

}  // namespace

std::vector<std::string> sequences_of(const Example& example) {
  std::vector<std::string> sequences;
  for (int64_t start = 0; const ChainSpan& chain : chains_of(example)) {
    sequences.push_back(example.alignment.query.substr(start, chain.length));
    start += chain.length;
  }
  return sequences;
}

std::vector<Path> AlignmentLibrary::files() const {
  std::vector<Path> files = index_.files();
  std::erase_if(files, [&](const Path& file) {
    const std::string name = format_stem(file);
    return std::ranges::any_of(kPairingSuffixes, [&](std::string_view suffix) {
      return name.ends_with(suffix) && index_.contains(name.substr(0, name.size() - suffix.size()));
    });
  });
  return files;
}

std::optional<Path> AlignmentLibrary::named(std::span<const std::string> names) const {
  return find_by_names(index_, names);
}

std::optional<AlignmentLibrary::Found> AlignmentLibrary::read(const Query& query) {
  const std::optional<Path> file = named(query.names);
  std::vector<std::string> in_file;
  if (file) {
    Example example = read_example({}, *file);
    in_file = sequences_of(example);
    if (key_of(in_file) == key_of(query.sequences)) {
      return Found{std::move(example), {*file}};
    }
  }
  if (const std::vector<Path>& files = with_query(query.sequences); !files.empty()) {
    if (file || files.size() > 1) {
      note("{}: using {} for its sequence{}", query.names.at(0), fmt::join(files, " and "),
           file ? fmt::format(", which is not that of {}", *file) : "");
    }
    return merge(files);
  }
  const auto is_in_file = [&](const std::string& sequence) {
    return key_of({&sequence, 1}) == key_of(in_file);
  };
  if (!file || std::ranges::any_of(query.sequences, is_in_file)) {
    return std::nullopt;
  }
  if (in_file.size() == 1 && query.sequences.size() == 1) {
    read_alignment_of(query.sequences[0], query.file, *file);  // Fails, and says where they differ.
  }
  fail("{}: its chains ({} residues) are not those in {} ({} residues), in that order", *file,
       lengths_of(in_file), query.file, lengths_of(query.sequences));
}

bio::Alignment AlignmentLibrary::read_pairing(const Query& query,
                                              std::span<const Path> files) const {
  for (const Path& file : files) {
    for (const std::string_view suffix : kPairingSuffixes) {
      if (const std::optional<Path> beside = index_.find(format_stem(file).append(suffix))) {
        return read_alignment_of(query.sequences.at(0), query.file, *beside);
      }
    }
  }
  return {};
}

const std::vector<Path>& AlignmentLibrary::with_query(std::span<const std::string> sequences) {
  if (!by_query_) {
    by_query_.emplace();
    for (const Path& file : files()) {
      try {
        (*by_query_)[key_of(sequences_of(read_example({}, file)))].push_back(file);
      } catch (const DiskError&) {
        throw;
      } catch (const InputError& error) {
        note("{}; it is left out of the search by sequence", error.what());
      }
    }
  }
  return (*by_query_)[key_of(sequences)];
}

}  // namespace pleat
