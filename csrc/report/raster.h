#pragma once

#include <string>
#include <vector>

namespace pleat::report {

/// [row, column]: the SVG path that each cell of a raster belongs to, if any.
using Grid = std::vector<std::string*>;

/// Adds each run of cells along a row to its path, as a stroke. Row `r` is centred on y = `r`.
void trace(const Grid& grid, size_t columns);

}  // namespace pleat::report
