#include "bio/template_placement.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/error.h"
#include "bio/pairwise.h"

namespace pleat::bio {
namespace {

/// AlphaFold's limits, from alphafold/data/templates.py.
constexpr double kLeastIdentityToFile = 0.9;
constexpr float kLongestStep = 150;  // Å, from one alpha carbon to the next
constexpr size_t kFewestAtoms = 5;   // Those of an alanine

/// One unrelated chain in a thousand would pass for a template.
constexpr double kHighestEValue = 1e-3;

std::vector<Token> types_at(const Positions& positions, std::string_view sequence) {
  std::vector<Token> types;
  for (const int32_t position : positions) {
    types.push_back(position == kUnaligned ? kGap : aligned_token(sequence[position]));
  }
  return types;
}

/// The positions in a sequence, given those in a stretch and the `place` of each of its residues.
Positions through(Positions positions, const auto& place) {
  for (int32_t& position : positions) {
    position = position == kUnaligned ? kUnaligned : static_cast<int32_t>(place(position));
  }
  return positions;
}

Placement checked(Placement placement, const Chain& chain) {
  for (size_t i = 1; i < chain.residues.size(); ++i) {
    const ResidueAtoms& before = chain.residues[i - 1];
    const ResidueAtoms& after = chain.residues[i];
    const float step = distance(before.positions[kCA], after.positions[kCA]);
    if (before.present[kCA] && after.present[kCA] && step > kLongestStep) {
      fail("{}: residues {} and {} of chain {} are {:.0f} Å apart", placement.file,
           chain.numbers[i - 1], chain.numbers[i], chain.id, step);
    }
  }
  size_t atoms = 0;
  for (const int32_t position : placement.positions) {
    atoms += position == kUnaligned ? 0 : chain.residues[position].present.count();
  }
  if (atoms < kFewestAtoms) {
    fail("{}: the aligned residues of chain {} are not resolved", placement.file, chain.id);
  }
  return placement;
}

PairwiseAlignment align(std::string_view sequence, const Path& file, const Chain& chain) {
  try {
    return align_to_chain(sequence, chain);
  } catch (const InputError& error) {
    fail("{}: {}", file, error.what());
  }
}

/// The chain that has the hit's sequence, and where that starts.
std::optional<std::pair<const Chain*, size_t>> find_sequence(const Structure& structure,
                                                             std::string_view id,
                                                             std::string_view sequence) {
  for (const bool in_any_chain : {false, true}) {
    for (const Chain& chain : structure.chains) {
      const size_t start = chain.sequence.find(sequence);
      if ((in_any_chain || chain.id == id) && start != std::string::npos) {
        return std::pair(&chain, start);
      }
    }
  }
  for (const Chain& chain : structure.chains) {
    if (const std::optional<size_t> start = find_stretch(chain.sequence, sequence)) {
      return std::pair(&chain, *start);
    }
  }
  return std::nullopt;
}

/// For a database that has another version of the sequence than the file.
Placement realign(const Path& file, const Chain& chain, const TemplateHit& hit) {
  const PairwiseAlignment alignment = align(hit.sequence, file, chain);
  const size_t shorter = std::min(hit.sequence.size(), chain.sequence.size());
  if (static_cast<double>(alignment.identical) / static_cast<double>(shorter) <
      kLeastIdentityToFile) {
    fail("{}: chain {} has another sequence than the hit: {} of {} residues agree", file, chain.id,
         alignment.identical, shorter);
  }
  const auto in_chain = [&](int32_t position) { return alignment.positions[position]; };
  return place_residues(file, chain, through(hit.positions, in_chain));
}

void require_protein(const Structure& structure, const Path& file) {
  if (structure.chains.empty()) {
    fail("{}: holds no protein chain", file);
  }
}

}  // namespace

const Chain& find_chain(const Structure& structure, const Path& file, std::string_view id) {
  require_protein(structure, file);
  const auto chain = std::ranges::find(structure.chains, id, &Chain::id);
  if (chain == structure.chains.end()) {
    const auto ids = std::views::transform(structure.chains, &Chain::id);
    fail("{} has no protein chain '{}', only {}", file, id, fmt::join(ids, ", "));
  }
  return *chain;
}

Placement place_residues(const Path& file, const Chain& chain, Positions positions) {
  std::vector<Token> types = types_at(positions, chain.sequence);
  return {file, chain.id, std::move(positions), std::move(types)};
}

Placement place_hit(const Structure& structure, const Path& file, std::string_view id,
                    const TemplateHit& hit) {
  if (const auto found = find_sequence(structure, id, hit.sequence)) {
    const Chain& chain = *found->first;
    const auto in_chain = [&](int32_t position) { return found->second + position; };
    return checked(
        {file, chain.id, through(hit.positions, in_chain), types_at(hit.positions, hit.sequence)},
        chain);
  }
  const Chain& chain =
      structure.chains.size() == 1 ? structure.chains[0] : find_chain(structure, file, id);
  return checked(realign(file, chain, hit), chain);
}

Placement place_query(const Structure& structure, const Path& file, std::string_view id,
                      std::string_view query) {
  require_protein(structure, file);
  const std::span<const Chain> chains =
      id.empty() ? structure.chains : std::span(&find_chain(structure, file, id), 1);
  std::vector<PairwiseAlignment> alignments;
  for (const Chain& chain : chains) {
    alignments.push_back(align(query, file, chain));
  }
  const auto best = std::ranges::max_element(alignments, {}, &PairwiseAlignment::resolved_score);
  const Chain& chain = chains[best - alignments.begin()];
  // A peptide is too short to be significant, even where it is found whole.
  if (best->e_value > kHighestEValue && best->identical < std::ssize(query)) {
    fail(
        "{}: chain {}{} is not like the query where it has atoms (E-value {:.2g}); for a remote "
        "homologue, give a search's hits or a mapping of the residues",
        file, chain.id, chains.size() > 1 ? ", which fits best," : "", best->e_value);
  }
  return checked(place_residues(file, chain, std::move(best->positions)), chain);
}

}  // namespace pleat::bio
