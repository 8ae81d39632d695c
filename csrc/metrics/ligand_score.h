#pragma once

#include <optional>
#include <span>
#include <string>

namespace pleat::metrics {

/// How well a model places one of the native's ligands.
struct LigandScore {
  std::string native;      ///< Its id in the assembly
  std::string components;  ///< "NAG-NAG"
  std::string residue;     ///< The author's chain and number of its first residue: "A 301"
  bool is_ion = false;     ///< Whether it is one atom
  /// Whether it has three backbone atoms near it that the model has too.
  bool has_pocket = false;
  std::optional<std::string> model;  ///< The id of the model's ligand that stands for it
  std::optional<double> rmsd;        ///< Å; absent if `model` is
};

/// The mean over those that have an RMSD. Ions count only where the native has nothing else.
std::optional<double> mean_ligand_rmsd(std::span<const LigandScore> ligands);

}  // namespace pleat::metrics
