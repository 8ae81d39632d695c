#pragma once

#include "data/tokenized_example.h"
#include "predict/confidence.h"
#include "runtime/execution.h"
#include "weights/weights.h"

namespace pleat {

/// A sample of the diffusion head.
struct SampledMolecules {
  bio::Assembly assembly;        ///< With pLDDT as each atom's B-factor
  std::vector<ChainSpan> spans;  ///< Of the molecules, in tokens
  /// [token]: the number of its residue within its molecule, from 1.
  std::vector<int32_t> residue_numbers;
  /// The share of its stereocentres that are right, if it has any.
  std::optional<double> chirality;
};

/// A chain or a complex as the model sees it, on the CPU and without padding. The tensors have the
/// chains' residues end to end.
struct Prediction {
  std::vector<bio::Chain> chains;
  Tensor plddt;
  std::optional<AlignedError> aligned_error;  ///< If the model has that head
  Tensor contacts;                            ///< [residue, residue] probabilities
  int64_t recycles = 0;                       ///< Those that were made
  /// With these, `chains` and `contacts` are those of the proteins, and the rest is by token.
  std::optional<SampledMolecules> molecules;

  /// Of a complex, if the model has the PAE head.
  std::optional<double> iptm() const;
  /// What AlphaFold ranks by: 0.8 ipTM + 0.2 pTM where there is an ipTM, else the mean pLDDT. A
  /// sample's is multiplied by its chirality, as the confidence head sees only distances.
  double ranking_confidence() const;

  /// As if read from model.cif: each chain numbered from 1, with pLDDT as the B-factor.
  bio::Structure structure() const;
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
  /// The same, but every sample of a diffusion head and not only the first. The best lead.
  std::vector<Prediction> samples(const Example& example, std::optional<Seed> seed = {});
  std::vector<Prediction> samples(const TokenizedExample& example,
                                  const bio::Components& components, std::optional<Seed> seed = {});
  Prediction operator()(const Batch& batch, std::optional<Seed> seed = {});

  /// Whether the model is a multimer and the route can place several chains.
  bool takes_complexes() const {
    return model_->config().multimer && route == Route::kStructureModule;
  }
  /// It is an InputError, which starts with `name` and says why, if a target of so many chains
  /// cannot be predicted.
  void require_takes(std::string_view name, int64_t chains) const;

  /// The most templates that make a difference.
  int64_t templates_read() const { return model_->template_pairs ? config_.features.templates : 0; }

  bool takes_molecules() const { return model_->config().diffuses(); }

  Route route = Route::kStructureModule;

 private:
  Sampling sampling_for(std::optional<Seed> seed) const;
  FeatureConfig features_for(const Example& example) const;
  /// Without an `example`, the batch has the alignments of all passes.
  Outputs run_model(const Batch& on_device, const Example* example, const Sampling& sampling);
  /// With all chains as one.
  Prediction fold_chains(Batch batch, const Example* example, const Sampling& sampling);

  AlphaFold model_;
  PredictConfig config_;
  Execution execution_;
  Seed seed_;
  bio::Components components_;
};

/// The values of a contiguous float32 tensor on the CPU.
std::span<const float> values_of(const Tensor& tensor);

}  // namespace pleat
