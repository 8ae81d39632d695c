#include "data/chain_summary.h"

#include <set>

#include "bio/components.h"
#include "data/chain_files.h"

namespace pleat {
namespace {

ChainSummary summarize(const bio::Chain& chain, const bio::Structure& structure) {
  const std::vector<bio::Token> types = bio::residue_types(chain.sequence);
  const std::vector<std::string> codes = bio::reference_components(chain);
  std::array<int32_t, bio::kResidueTypes> counts{};
  std::set<std::string> components;
  for (size_t i = 0; i < types.size(); ++i) {
    ++counts[types[i]];
    if (codes[i] != bio::residue(types[i]).name) {
      components.insert(codes[i]);
    }
  }
  return {.chain = chain.id,
          .entity = chain.entity,
          .sequence = hash_of(chain.sequence),
          .length = static_cast<int32_t>(types.size()),
          .resolved = static_cast<int32_t>(chain.resolved_residues()),
          .commonest = std::ranges::max(counts),
          .highest_b_factor = std::ranges::max(chain.b_factors),
          .resolution = structure.resolution,
          .release_date = structure.release_date,
          .components = {components.begin(), components.end()}};
}

ChainSummary summarize(const bio::Molecule& molecule, const bio::Assembly& assembly) {
  ChainSummary summary{.chain = molecule.id,
                       .kind = molecule.kind,
                       .sequence = hash_of(molecule.components()),
                       .resolution = assembly.resolution,
                       .release_date = assembly.release_date};
  std::set<std::string> components;
  for (const bio::Monomer& residue : molecule.residues) {
    ++summary.length;
    summary.resolved += residue.atoms.empty() ? 0 : 1;
    summary.highest_b_factor = std::max(summary.highest_b_factor, residue.b_factor);
    components.insert(residue.component);
  }
  summary.components.assign(components.begin(), components.end());
  return summary;
}

}  // namespace

std::vector<ChainSummary> summarize_chains(const bio::Structure& structure) {
  std::vector<ChainSummary> summaries;
  std::ranges::transform(structure.chains, std::back_inserter(summaries),
                         [&](const bio::Chain& chain) { return summarize(chain, structure); });
  return summaries;
}

std::vector<ChainSummary> summarize_molecules(const bio::Entry& entry) {
  std::vector<ChainSummary> summaries = summarize_chains(entry.structure);
  std::ranges::transform(
      std::span(entry.assembly.molecules).subspan(summaries.size()), std::back_inserter(summaries),
      [&](const bio::Molecule& molecule) { return summarize(molecule, entry.assembly); });
  return summaries;
}

ChainSummary summarize_together(std::span<const ChainSummary> molecules) {
  ChainSummary whole = molecules.front();
  if (whole.kind != bio::MoleculeKind::kProtein) {
    whole.chain = kNoProtein;
  }
  for (const ChainSummary& each : molecules.subspan(1)) {
    if (each.kind == bio::MoleculeKind::kProtein) {
      whole.chain += kChainSeparator + each.chain;
    }
    whole.sequence = Seed(whole.sequence).at(each.sequence).value();
    whole.length += each.length;
    whole.resolved += each.resolved;
    whole.commonest += each.commonest;
    whole.highest_b_factor = std::max(whole.highest_b_factor, each.highest_b_factor);
    std::ranges::copy(each.components, std::back_inserter(whole.components));
  }
  return whole;
}

}  // namespace pleat
