#pragma once

#include "metrics/chain_pair.h"
#include "metrics/superposition.h"

/// DockQ (Basu and Wallner 2016), with the conventions of version 2 of its program.
namespace pleat::metrics {

/// Where two chains of the native touch.
struct Interface {
  using ResiduePairs = std::vector<std::pair<int, int>>;  ///< Places in the receptor and the ligand

  int receptor;  ///< The chain with more resolved residues, or else the later
  int ligand;
  ResiduePairs contacts;   ///< With heavy atoms under 5 Å apart
  ResiduePairs neighbors;  ///< Under 10 Å
};

/// One for each two chains that have a contact.
std::vector<Interface> find_interfaces(std::span<const bio::Chain> native);

/// A chain of the model in the place of one of the native.
struct Subunit {
  explicit Subunit(ChainPair chains);

  ChainPair pair;
  Moments backbone;  ///< N, CA, C and O
};

struct DockQ {
  double fnat;            ///< The share of the native's contacts that the model has
  double interface_rmsd;  ///< Å, of the backbone of the residues in `neighbors`
  double ligand_rmsd;     ///< Å, of the ligand's backbone once the receptors are superposed

  /// From 0 to 1.
  double score() const;
};

DockQ dockq(const Interface& interface, const Subunit& receptor, const Subunit& ligand);

/// DockQ's scale for an RMSD of whole chains: 1 for none, and one half at 8.5 Å.
double scaled_chain_rmsd(double rmsd);

}  // namespace pleat::metrics
