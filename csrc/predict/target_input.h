#pragma once

#include <variant>

#include "bio/assembly.h"
#include "data/batch.h"
#include "data/example.h"
#include "predict/digest.h"
#include "report/picture.h"

/// What a model is given, and all that a job needs to know about each kind of it.
namespace pleat {

using TargetInput = std::variant<Example, Batch>;

/// The molecules that its prediction will have, without atoms.
bio::Assembly outline_of(const TargetInput& input);

/// The contents that decide its prediction, and their size.
struct Fingerprint {
  Digest digest;
  int64_t bytes = 0;
};

Fingerprint fingerprint_of(const TargetInput& input);

/// The picture of its alignment.
std::string coverage_picture(const report::Subject& subject, const TargetInput& input);

}  // namespace pleat
