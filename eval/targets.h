#pragma once

#include "data/dataset.h"
#include "data/layout.h"
#include "eval/job.h"
#include "eval/prediction_folder.h"
#include "predict/predictor.h"

/// The targets of an evaluation: where the predictions and the natives come from.
namespace pleat {

struct TestSet {
  Dataset chains;  ///< One that cannot be read, or an id with no file, fails when it is loaded
  bio::Components::Wanted components;
  TemplateTally templates;
};

/// The chains or entries of a data folder that `list` names: by default valid.txt, or all if there
/// is none.
TestSet read_test_set(const Path& data, const Path& list, Unit unit = Unit::kChain,
                      const TemplateRules& rules = {});

/// The targets refer to `predictor`, so they cannot be assessed at the same time.
std::vector<JobTarget> targets_for_model(Predictor& predictor, const Dataset& chains);

/// These refer to `predictions`, which learns their names, and may be assessed at the same time.
std::vector<JobTarget> targets_for_files(PredictionFolder& predictions, const Dataset& chains,
                                         metrics::Match match);

/// The same, where each file in `natives`, or each that `list` names, is a target with all its
/// chains.
std::vector<JobTarget> targets_for_files(PredictionFolder& predictions, const Path& natives,
                                         const Path& list, metrics::Match match);

}  // namespace pleat
