#include "report/raster.h"

#include <fmt/format.h>

namespace pleat::report {

void trace(const Grid& grid, size_t columns) {
  for (size_t row = 0; row * columns < grid.size(); ++row) {
    for (size_t first = 0, end = 0; first < columns; first = end) {
      std::string* path = grid[row * columns + first];
      while (end < columns && grid[row * columns + end] == path) {
        ++end;
      }
      if (path != nullptr) {
        *path += fmt::format("M{} {}h{}", first, row, end - first);
      }
    }
  }
}

}  // namespace pleat::report
