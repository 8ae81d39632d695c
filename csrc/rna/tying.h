#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "rna/energy.h"
#include "rna/records.h"

namespace pleat::rna {

using Vector = std::vector<double>;

/// How many free parameters there are. Each level keeps those of the one before, so that an entry
/// that the data says little about follows its relatives.
enum class Detail {
  kCoarse,  ///< About as in Andronescu et al. (2007): a few hundred
  kFine,    ///< Also each mismatch, 1×1 loop and loop size, and the commonest hairpins
  kFull,    ///< Also each 2×1 and 2×2 loop
};

/// The linear map from the free parameters θ to the tables: Turner 1999 + Aθ, with θ in kcal/mol.
class Tying {
 public:
  /// The commonest hairpins are those of `records`, whose structures must be nested.
  Tying(Detail detail, std::span<const Record> records);

  int size() const { return static_cast<int>(lowest_.size()); }
  /// The values of a free parameter that are within `bound` of 0, and that a file can express.
  std::pair<double, double> limits(int index, double bound) const;

  Parameters parameters(const Vector& theta) const;
  /// As a file holds them.
  Parameters rounded(const Vector& theta) const;

  /// Aᵀc, in ascending order and without zeros.
  Terms project(const Terms& counts) const;
  /// Adds Aᵀc to `sum`.
  void project(const Vector& counts, Vector& sum) const;
  /// The energy of these counts at θ = 0, in kcal/mol.
  double base_energy(const Terms& counts) const;

 private:
  /// Adds the free parameter `name` to an entry, unless it needs more detail or has an N.
  void tie(Detail level, int entry, const std::string& name, double coefficient = 1);
  /// For an entry that must stay negative, of which the parameter may use up `room` hundredths.
  void tie_below(int entry, const std::string& name, double room);

  void tie_stacks_and_mismatches();
  void tie_stem_ends();
  void tie_side(int entry, std::string_view table, int pair, int first, int second);
  void tie_small_loops();
  void tie_sizes();
  void tie_special_hairpins(std::span<const Record> records);

  Detail detail_;
  Parameters base_;
  std::vector<Terms> rows_;  ///< Of A
  std::map<std::string, int> indices_;
  Vector lowest_;
  Vector highest_;
};

double dot(const Terms& terms, const Vector& values);

}  // namespace pleat::rna
