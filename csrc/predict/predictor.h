#pragma once

#include "predict/confidence.h"
#include "runtime/execution.h"
#include "weights/weights.h"

namespace pleat {

/// A chain as the model sees it, on the CPU and without padding.
struct Prediction {
  bio::Chain chain;
  Tensor plddt;
  std::optional<AlignedError> aligned_error;  ///< If the model has that head
  Tensor contacts;                            ///< [residue, residue] probabilities

  /// As if read from model.cif: numbered from 1, with pLDDT as the B-factor.
  bio::Structure structure() const;
  /// Writes model.cif and confidence.json.
  void write(std::string_view name, const Path& folder) const;
};

/// Where a prediction's backbone comes from.
enum class Route {
  kStructureModule,
  kDistogram,  ///< By fold_distogram. The pLDDT is then the distogram's, and there is no PAE.
};

/// Runs a model on whole chains.
class Predictor {
 public:
  /// `model` is on the execution's device. An atom encoder needs `components` to hold the residues
  /// of the examples' structures.
  Predictor(AlphaFold model, const PredictConfig& config, Execution execution, Seed seed,
            bio::Components components = {});

  /// The example's structure, if it has one, is not read, but for its numbering and component
  /// codes. Every example sees the same random draws, so a result does not depend on what else is
  /// predicted.
  Prediction operator()(const Example& example);
  Prediction operator()(const Batch& batch);

  /// Whether templates would make a difference.
  bool reads_templates() const { return model_->template_pairs && config_.features.templates > 0; }

  Route route = Route::kStructureModule;

 private:
  AlphaFold model_;
  PredictConfig config_;
  Execution execution_;
  Seed seed_;
  bio::Components components_;
};

/// The values of a contiguous float32 tensor on the CPU.
std::span<const float> values_of(const Tensor& tensor);

}  // namespace pleat
