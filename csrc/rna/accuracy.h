#pragma once

#include <span>
#include <vector>

#include "rna/parameters.h"
#include "rna/records.h"

namespace pleat::rna {

/// Agreement in exact pairs. All three are 1 if neither structure has a pair, and 0 if one has
/// none.
struct Accuracy {
  double sensitivity = 0;
  double precision = 0;
  double f_measure = 0;
};

Accuracy compare(const Structure& predicted, const Structure& known);

/// Compares each record's structure with the one of least free energy.
std::vector<Accuracy> evaluate(std::span<const Record> records, const Model& model,
                               int64_t threads);

Accuracy mean(std::span<const Accuracy> accuracies);

}  // namespace pleat::rna
