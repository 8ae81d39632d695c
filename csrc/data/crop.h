#pragma once

#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "base/random.h"
#include "bio/residues.h"

/// The choice of what a sample shows of an example. A column is a residue, or any other token.
namespace pleat {

struct Column {
  int64_t chain = 0;  ///< From 0. The columns of a chain are consecutive.
  /// Chains of one entity are copies of one molecule, whose columns correspond in order.
  int64_t entity = 0;
  std::optional<bio::Vec3> centre;  ///< Å, if it is resolved
  std::optional<int64_t> group;     ///< A crop has all the columns of a group, or none
};

/// At most `size` columns, in rising order (Evans et al. 2021, Algorithms 1 and 2). With a chance
/// of `spatial_fraction` they are those nearest to a column at an interface. Otherwise, or if no
/// chains touch, they are one stretch of each of several chains.
std::vector<int64_t> choose_columns(std::span<const Column> columns, int64_t size,
                                    double spatial_fraction, Seed seed);

/// Some columns of an example, followed by padding up to `padded_length`.
struct Crop {
  std::vector<int64_t> columns;
  int64_t padded_length;

  Crop(std::vector<int64_t> chosen, int64_t padded)
      : columns(std::move(chosen)), padded_length(padded) {}
  /// Consecutive columns.
  Crop(int64_t start, int64_t count, int64_t padded) : columns(count), padded_length(padded) {
    std::iota(columns.begin(), columns.end(), start);
  }

  int64_t length() const { return std::ssize(columns); }
};

}  // namespace pleat
