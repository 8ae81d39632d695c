#include "predict/digest.h"

#include <fstream>

namespace pleat {

Digest& Digest::add_atoms(std::span<const bio::ResidueAtoms> residues) {
  for (const bio::ResidueAtoms& atoms : residues) {
    if (atoms.present.any()) {
      add(atoms.positions).add(std::array{atoms.present.to_ullong()});
    }
  }
  return *this;
}

Digest& Digest::add_file(const Path& file) {
  std::vector<char> piece(1 << 16);
  for (std::ifstream stream(file, std::ios::binary); stream;) {
    stream.read(piece.data(), std::ssize(piece));
    add(std::span(piece).first(stream.gcount()));
  }
  return *this;
}

}  // namespace pleat
