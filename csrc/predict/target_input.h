#pragma once

#include <variant>

#include "bio/assembly.h"
#include "data/batch.h"
#include "data/example.h"
#include "data/tokenized_example.h"
#include "predict/digest.h"
#include "report/picture.h"

/// What a model is given, and all that a job needs to know about each kind of it.
namespace pleat {

/// A target that is more than proteins of standard residues.
struct MolecularInput : TokenizedExample {
  std::shared_ptr<const bio::Components> components;
};

using TargetInput = std::variant<Example, Batch, MolecularInput>;

/// The molecules that its prediction will have. Their atoms, if any, are at the origin.
bio::Assembly outline_of(const TargetInput& input);

/// In residues, or in tokens.
std::vector<report::ChainLength> chains_of(const TargetInput& input);

/// The contents that decide its prediction, and their size.
struct Fingerprint {
  Digest digest;
  int64_t bytes = 0;
};

Fingerprint fingerprint_of(const TargetInput& input);

/// The picture of its alignment.
std::string coverage_picture(const report::Subject& subject, const TargetInput& input);

}  // namespace pleat
