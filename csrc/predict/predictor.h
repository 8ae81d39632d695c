#pragma once

#include "predict/confidence.h"
#include "runtime/execution.h"
#include "weights/weights.h"

namespace pleat {

/// A chain or a complex as the model sees it, on the CPU and without padding. The tensors have the
/// chains' residues end to end.
struct Prediction {
  std::vector<bio::Chain> chains;
  Tensor plddt;
  std::optional<AlignedError> aligned_error;  ///< If the model has that head
  Tensor contacts;                            ///< [residue, residue] probabilities
  int64_t recycles = 0;                       ///< Those that were made

  /// Of a complex, if the model has the PAE head.
  std::optional<double> iptm() const;
  /// What AlphaFold ranks by: 0.8 ipTM + 0.2 pTM where there is an ipTM, else the mean pLDDT.
  double ranking_confidence() const;

  /// As if read from model.cif: each chain numbered from 1, with pLDDT as the B-factor.
  bio::Structure structure() const;
  /// Writes model.cif and confidence.json.
  void write(std::string_view name, const Path& folder) const;
};

/// Where a prediction's backbone comes from.
enum class Route {
  kStructureModule,
  kDistogram,  ///< By fold_distogram. The pLDDT is then the distogram's, and there is no PAE.
};

/// Runs a model on whole chains and complexes.
class Predictor {
 public:
  /// `model` is on the execution's device. An atom encoder needs `components` to hold the residues
  /// of the examples' structures.
  Predictor(AlphaFold model, const PredictConfig& config, Execution execution, Seed seed,
            bio::Components components = {});

  /// The example's structure, if it has one, is not read, but for its numbering and component
  /// codes. The random draws depend on the seed alone, which is the constructor's unless one is
  /// given, and not on what else is predicted.
  Prediction operator()(const Example& example, std::optional<Seed> seed = {});
  Prediction operator()(const Batch& batch, std::optional<Seed> seed = {});

  /// Whether the model is a multimer and the route can place several chains.
  bool takes_complexes() const {
    return model_->config().multimer && route == Route::kStructureModule;
  }
  /// It is an InputError, which starts with `name` and says why, if a target of so many chains
  /// cannot be predicted.
  void require_takes(std::string_view name, int64_t chains) const;

  /// Whether templates would make a difference.
  bool reads_templates() const { return model_->template_pairs && config_.features.templates > 0; }

  Route route = Route::kStructureModule;

 private:
  /// With all chains as one. `draw_msa` is as in Recycling.
  Prediction predict(Batch batch, Seed seed, std::function<MsaSample(int64_t pass)> draw_msa = {});

  AlphaFold model_;
  PredictConfig config_;
  Execution execution_;
  Seed seed_;
  bio::Components components_;
};

/// The values of a contiguous float32 tensor on the CPU.
std::span<const float> values_of(const Tensor& tensor);

}  // namespace pleat
