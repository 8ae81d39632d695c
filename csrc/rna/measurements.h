#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rna/energy.h"
#include "rna/records.h"

namespace pleat::rna {

/// A structure's free energy from a melting experiment.
struct Measurement {
  Record record;
  std::optional<Record> reference;  ///< What `energy` is relative to, if not unfolded strands
  double energy;                    ///< kcal/mol

  Terms features(const Model& model) const;
  double predict(const Model& model) const;
};

/// Reads a tab-separated table with the columns id, sequence, structure and dg37, and optionally
/// sequence0 and structure0 for the reference. Rows with unknown letters are left out, with a note.
std::vector<Measurement> read_measurements(const Path& path);

/// In kcal/mol.
double root_mean_square_error(std::span<const Measurement> measurements, const Model& model);

}  // namespace pleat::rna
