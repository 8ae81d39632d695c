#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "base/text.h"

/// Small PDB files for tests.
namespace pleat::testing {

struct AtomRecord {
  std::string_view name = "CA";
  std::string_view residue = "ALA";
  int number = 1;
  double x = 0;
  char chain = 'A';
  char conformer = ' ';
  double occupancy = 1;
  std::string_view record = "ATOM";
  double b_factor = 20;

  std::string line() const {
    return fmt::format("{:<6}    1  {:<3}{}{:<4}{}{:4}    {:8.3f}   0.000   0.000{:6.2f}{:6.2f}\n",
                       record, name, conformer, residue, chain, number, x, occupancy, b_factor);
  }
};

/// Bonded alpha carbons along the x axis, numbered from `number`, the first at `x`.
inline std::string trace(std::string_view residues, int number, double x, char chain = 'A') {
  std::string text;
  for (const std::string_view residue : words(residues)) {
    text += AtomRecord{"CA", residue, number++, x, chain}.line();
    x += 3.8;
  }
  return text;
}

/// At most 13 residues of chain A.
inline std::string seqres(std::string_view residues) {
  return fmt::format("SEQRES   1 A {:4}  {}\n", words(residues).size(), residues);
}

}  // namespace pleat::testing
