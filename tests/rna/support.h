#pragma once

#include "base/random.h"
#include "rna/energy.h"
#include "rna/parameter_file.h"
#include "tests/support/support.h"

namespace pleat::rna {

using pleat::testing::FailsWith;
using pleat::testing::Scratch;
using pleat::testing::shared_file;

inline Sequence random_sequence(int length, Seed seed) {
  Random random(seed);
  Sequence sequence;
  for (int i = 0; i < length; ++i) {
    sequence.letters += "ACGU"[random.below(4)];
  }
  return sequence;
}

inline Model turner(Dangles dangles = Dangles::kBoth) {
  return {load_parameters("turner1999"), dangles};
}

inline double energy_of(std::string_view letters, std::string_view symbols, const Model& model) {
  const Sequence sequence = parse_sequence(letters, "test");
  return free_energy(sequence, parse_structure(symbols, sequence, "test"), model);
}

}  // namespace pleat::rna
