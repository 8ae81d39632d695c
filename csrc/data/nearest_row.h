#pragma once

#include <span>
#include <vector>

#include "bio/residues.h"

namespace pleat {

/// Finds the centre that shares the most residues with a row; the first, if several do. Gaps and
/// mask tokens never count as shared.
class NearestRow {
 public:
  /// centres: [centre, column].
  NearestRow(std::span<const bio::Token> centres, int64_t columns);

  int64_t operator()(std::span<const bio::Token> row) const;
  /// All the centres that share as many.
  std::vector<int64_t> all(std::span<const bio::Token> row) const;

 private:
  int64_t count_;
  /// [block, column, centre within the block], so that one vector compares a residue with a block.
  std::vector<bio::Token> blocks_;
};

}  // namespace pleat
