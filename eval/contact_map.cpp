#include "eval/contact_map.h"

#include <fmt/format.h>

#include "metrics/contacts.h"
#include "metrics/neighbors.h"
#include "report/page.h"
#include "report/raster.h"

namespace pleat {

ContactMap ContactMap::of(std::span<const metrics::ResiduePair> residues,
                          std::span<const float> probabilities) {
  const size_t length = residues.size();
  const size_t per_cell = (length + kMostCells - 1) / kMostCells;
  const size_t side = (length + per_cell - 1) / per_cell;
  std::vector<bio::Vec3> in_native;
  std::vector<bio::Vec3> in_model;
  for (const metrics::ResiduePair& residue : residues) {
    in_native.push_back(metrics::pseudo_beta(*residue.native, bio::kLetters[residue.native_type]));
    in_model.push_back(metrics::pseudo_beta(*residue.model, bio::kLetters[residue.model_type]));
  }

  struct Cell {
    bool is_contact = false;
    float confidence = 0;
  };
  std::vector<Cell> upper(side * side);
  const auto cell_of = [&](size_t i, size_t j) -> Cell& {
    return upper[i / per_cell * side + j / per_cell];
  };
  const auto predict = [&](size_t i, size_t j, float confidence) {
    if (!std::isnan(in_native[i][0] + in_native[j][0])) {
      cell_of(i, j).confidence = std::max(cell_of(i, j).confidence, confidence);
    }
  };
  metrics::CellList(in_native, metrics::kContactDistance).for_each_pair([&](int i, int j) {
    cell_of(i, j).is_contact = true;
  });
  if (probabilities.empty()) {
    metrics::CellList(in_model, metrics::kContactDistance).for_each_pair([&](int i, int j) {
      predict(i, j, 1);
    });
  } else {
    for (size_t i = 0; i < length; ++i) {
      for (size_t j = i + 1; j < length; ++j) {
        predict(i, j, probabilities[i * length + j]);
      }
    }
  }

  ContactMap map{.cells = static_cast<int>(side)};
  report::Grid grid(side * side);
  for (size_t row = 0; row < side; ++row) {
    for (size_t column = row + 1; column < side; ++column) {
      const auto [is_contact, confidence] = upper[row * side + column];
      if (is_contact) {
        grid[column * side + row] = &map.native;
      }
      if (const int64_t shade = std::lround(confidence * kShades); shade > 0) {
        grid[row * side + column] = &(is_contact ? map.right : map.wrong).at(shade - 1);
      }
    }
  }
  report::trace(grid, side);
  return map;
}

std::string ContactMap::svg() const {
  const auto path = [](std::string_view style, double opacity, const std::string& strokes) {
    return fmt::format(R"(<path class="{}" opacity="{}" d="{}"/>)", style, opacity,
                       report::escape(strokes));
  };
  std::string paths = path("native", 1, native);
  for (int shade = 0; shade < kShades; ++shade) {
    const double opacity = (shade + 1.0) / kShades;
    paths += path("", opacity, right[shade]) + path("accent", opacity, wrong[shade]);
  }
  return fmt::format(R"(<svg class="map" viewBox="0 -0.5 {0} {0}" role="img">{1}</svg>)", cells,
                     paths);
}

}  // namespace pleat
