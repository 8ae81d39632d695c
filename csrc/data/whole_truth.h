#pragma once

#include "data/crop.h"
#include "geometry/atoms.h"

namespace pleat {

/// The true structure of a complex before cropping, on the host. A chain of the prediction may turn
/// out to stand for an identical one, even one that the crop left out.
struct WholeTruth {
  std::vector<Column> columns;
  Atoms atom37;                  ///< [column]
  std::vector<int64_t> cropped;  ///< The column of each of the batch's residues, padding aside
};

}  // namespace pleat
