#pragma once

#include <span>

#include "bio/assembly.h"

namespace pleat {

/// What the index knows of a chain or another molecule, all from its structure file.
struct ChainSummary {
  std::string chain;  ///< The author's id
  bio::MoleculeKind kind = bio::MoleculeKind::kProtein;
  std::string entity;     ///< Of a protein, if the file states it
  uint64_t sequence = 0;  ///< A hash
  int32_t length = 0;     ///< Each component of a ligand counts as a residue
  int32_t resolved = 0;   ///< Residues with an alpha carbon or, outside proteins, with any atom
  int32_t commonest = 0;  ///< Residues of the commonest amino acid
  float highest_b_factor = 0;
  float resolution = 0;
  std::string release_date;
  std::vector<std::string> components;  ///< Those that are not standard amino acids
};

std::vector<ChainSummary> summarize_chains(const bio::Structure& structure);

/// Those of the proteins, and then those of the other molecules.
std::vector<ChainSummary> summarize_molecules(const bio::Entry& entry);

/// One molecule or more as a whole, whose counts are the sums of theirs. Its `chain` names the
/// proteins, as ChainFiles::chain does.
ChainSummary summarize_together(std::span<const ChainSummary> molecules);

/// For data/record.h.
inline auto fields(ChainSummary& summary) {
  auto& [chain, kind, entity, sequence, length, resolved, commonest, b_factor, resolution, date,
         components] = summary;
  return std::tie(chain, kind, entity, sequence, length, resolved, commonest, b_factor, resolution,
                  date, components);
}

}  // namespace pleat
