#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Pictures of a prediction, each an SVG file that needs no other.
namespace pleat::report {

/// A chain's share of an axis on which all chains lie end to end.
struct ChainLength {
  std::string id;
  int64_t length;
};

int64_t total_length(std::span<const ChainLength> chains);

struct Subject {
  std::string title;
  std::vector<ChainLength> chains;
  std::string unit = "residue";  ///< What the lengths count
};

/// The most cells along a side of a Heatmap that are worth their bytes.
inline constexpr int64_t kMostCells = 200;

/// Cells of one size that together fill a plot, the first at its top left.
struct Heatmap {
  int64_t columns;
  std::vector<float> values;  ///< [row, column]; NaN is left blank
};

/// plddt: [residue], from 0 to 100.
std::string plddt_picture(const Subject& subject, std::span<const float> plddt);

/// pae: [aligned residue, scored residue], in Å from 0 to `largest`.
std::string pae_picture(const Subject& subject, const Heatmap& pae, double largest);

/// identity: [sequence, residue], from 0 to 1, of an alignment with `sequences` rows.
/// depth: [residue], the number of rows that are no gap there.
std::string coverage_picture(const Subject& subject, const Heatmap& identity, int64_t sequences,
                             std::span<const float> depth);

}  // namespace pleat::report
