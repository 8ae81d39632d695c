#pragma once

#include <span>

#include "bio/residues.h"

namespace pleat::metrics {

/// Each from 0 to 1, and each at the superposition that is best for it.
struct TmScores {
  double tm_score;
  double gdt_ts;
  double gdt_ha;
};

/// TM-score (Zhang and Skolnick 2004) and GDT (Zemla 2003), by the search of the TMscore program.
/// `model` and `native` are the finite positions of corresponding alpha carbons, in chain order.
/// `length` counts all of the native's, so those that the model lacks lower the scores.
TmScores tm_scores(std::span<const bio::Vec3> model, std::span<const bio::Vec3> native,
                   int64_t length);

}  // namespace pleat::metrics
