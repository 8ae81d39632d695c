#pragma once

#include "eval/evaluate.h"

namespace pleat {

/// {"count": ..., "mean": {"lddt_ca": ..., ...}}
std::string summary_json(const Evaluation& evaluation);

/// A row for each target. A name that a spreadsheet would run as a formula gets a leading quote.
std::string targets_csv(const Evaluation& evaluation);

}  // namespace pleat
