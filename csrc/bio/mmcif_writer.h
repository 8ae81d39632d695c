#pragma once

#include <span>
#include <string>

namespace pleat::bio {

/// A residue under the labels that its file's _atom_site gives it.
struct ResidueConfidence {
  std::string label_asym_id;
  int label_seq_id;
  std::string component;
  float plddt;
};

/// The text of ModelCIF's ma_qa_metric categories, from which viewers colour by confidence.
std::string confidence_categories(std::span<const ResidueConfidence> residues);

}  // namespace pleat::bio
