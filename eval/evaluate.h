#pragma once

#include "data/dataset.h"
#include "predict/predictor.h"

namespace pleat {

/// The scores that are cheap enough for validation.
inline constexpr std::array kQuickScores{"lddt_ca",       "contact_precision", "plddt",    "dockq",
                                         "lddt_assembly", "ligand_rmsd",       "chirality"};

/// A score is absent where it has no meaning: a short chain has no long-range pairs, one
/// chain no DockQ, and a complex no contact precision. The last three are the diffusion head's.
using QuickScores = std::array<std::optional<double>, kQuickScores.size()>;

/// The true chains of an example that has a structure.
bio::Structure native_of(const Example& example);

/// Predicts a chain or a complex whole, and scores it against its structure.
QuickScores evaluate(Predictor& predictor, const ChainFiles& files);

}  // namespace pleat
