#pragma once

#include "data/dataset.h"
#include "predict/predictor.h"

namespace pleat {

/// The scores that are cheap enough for validation.
inline constexpr std::array kQuickScores{"lddt_ca", "contact_precision", "plddt"};

/// A score is absent where it has no meaning: a short chain has no long-range pairs.
using QuickScores = std::array<std::optional<double>, kQuickScores.size()>;

/// Predicts a chain whole, and scores it against its structure.
QuickScores evaluate(Predictor& predictor, const ChainFiles& chain);

}  // namespace pleat
