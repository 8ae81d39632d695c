#pragma once

#include "eval/summary.h"

/// The files that an evaluation ends with. docs/evaluation.md describes them.
namespace pleat {

std::string summary_json(const Results& results, const Summary& summary);

/// A row for each target. Text that a spreadsheet would run as a formula gets a leading quote.
std::string targets_csv(const Results& results);

std::string report_html(const Results& results, const Summary& summary);

}  // namespace pleat
