#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "rna/structure.h"

namespace pleat::rna {

struct Record {
  std::string name;
  std::string place;  ///< File, line and name, to start a message with
  Sequence sequence;
  Structure structure;      ///< With its pseudoknots; empty if the file gives none
  bool validation = false;  ///< Whether the header says split=validation
};

/// Reads CT (.ct), BPSEQ (.bpseq), or FASTA with or without dot-bracket lines (any other name).
/// Of a folder it reads the .ct, .bpseq and .dbn files, in the order of their names. Unknown
/// letters get a note.
std::vector<Record> read_records(const Path& path);

/// Throws an InputError for the first record that has no structure.
void require_structures(std::span<const Record> records);

}  // namespace pleat::rna
