#include "predict/predictor.h"

#include <fmt/ranges.h>

#include "metrics/contacts.h"
#include "predict/distogram_folding.h"

namespace pleat {
namespace {

bio::Chain to_chain(const Tensor& types, const Tensor& indices, const Atoms& atom37) {
  bio::Chain chain{.id = "A", .residues = to_residues(atom37)};
  for (int64_t i = 0; i < types.size(0); ++i) {
    chain.sequence += bio::kLetters[types[i].item<int64_t>()];
    chain.residue_index.push_back(indices[i].item<int32_t>());
  }
  return chain;
}

/// The chain that the distogram implies. torsions: [residue, 7, 2], of which the chi angles are
/// kept.
Atoms fold_atoms(const DistanceLogits& distogram, const Residues& residues, const Tensor& torsions,
                 Seed seed) {
  const FoldedBackbone backbone = fold_distogram(distogram, residues, seed);
  const Rigid groups =
      build_groups(residues.type, backbone.frames, torsions.select_scatter(backbone.psi, 1, kPsi));
  return build_atoms(residues.type, groups);
}

std::string to_json(const Tensor& vector) {
  return fmt::format("[{:.4f}]", fmt::join(values_of(vector), ", "));
}

}  // namespace

std::span<const float> values_of(const Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous());
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

bio::Structure Prediction::structure() const {
  bio::Chain numbered = chain;
  for (const int32_t index : chain.residue_index) {
    numbered.numbers.push_back(std::to_string(index + 1));
  }
  numbered.components = bio::standard_components(bio::residue_types(chain.sequence));
  std::ranges::copy(values_of(plddt), std::back_inserter(numbered.b_factors));
  return {{numbered}};
}

void Prediction::write(std::string_view name, const Path& folder) const {
  std::string error = "\"pae\": null,\n \"ptm\": null";
  if (aligned_error) {
    std::vector<std::string> rows;
    std::ranges::transform(aligned_error->pae.unbind(), std::back_inserter(rows), to_json);
    error = fmt::format("\"pae\": [{}],\n \"ptm\": {}", fmt::join(rows, ",\n  "),
                        aligned_error->ptm.item<float>());
  }
  write_file(folder / "confidence.json",
             fmt::format("{{\"plddt\": {},\n {}}}\n", to_json(plddt), error));
  write_file(folder / "model.cif", bio::to_mmcif(name, chain, values_of(plddt)));
}

Predictor::Predictor(AlphaFold model, const PredictConfig& config, Execution execution, Seed seed,
                     bio::Components components)
    : model_(std::move(model)),
      config_(config),
      execution_(std::move(execution)),
      seed_(seed),
      components_(std::move(components)) {}

Prediction Predictor::operator()(const Example& example) {
  const Batch batch = make_batch(example, config_.features,
                                 {.seed = seed_,
                                  .passes = config_.recycles + 1,
                                  .components = model_->atom_encoder ? &components_ : nullptr,
                                  .with_labels = false});
  Prediction prediction = (*this)(batch);
  prediction.chain.sequence = example.alignment.query;
  return prediction;
}

Prediction Predictor::operator()(const Batch& batch) {
  const torch::NoGradGuard no_gradients;
  Batch complete = batch;
  if (model_->atom_encoder && !batch.atoms) {
    complete.atoms = standard_atom_features(batch.residues);
  }
  const Batch on_device = complete.to(execution_.device);
  const auto [representations, fold, logits] =
      model_(on_device, config_.recycles, execution_.context);

  TORCH_CHECK((fold.atom14.positions.sum() + logits.plddt.sum()).isfinite().item<bool>(),
              "the model's output is not finite");

  const Tensor real = on_device.residues.mask.nonzero().squeeze(1);
  const auto unpadded = [&](const Tensor& values) { return values.index_select(0, real).cpu(); };
  const auto pairs = [&](const DistanceLogits& head) {
    return DistanceLogits{head.logits.index({real.unsqueeze(1), real}), head.edges};
  };
  const Residues residues{unpadded(on_device.residues.type), unpadded(on_device.residues.index),
                          unpadded(on_device.residues.mask)};
  const DistanceLogits distogram = pairs(logits.distogram);
  Prediction prediction{.contacts =
                            contact_probabilities(distogram, metrics::kContactDistance).cpu()};
  Atoms atom37;
  if (route == Route::kDistogram) {
    const DistanceLogits on_cpu{distogram.logits.cpu(), distogram.edges.cpu()};
    atom37 =
        to_atom37(residues.type, fold_atoms(on_cpu, residues, unpadded(fold.torsions[-1]), seed_));
    prediction.plddt = distogram_lddt(on_cpu, beta_carbons(residues.type, atom37));
  } else {
    atom37 =
        to_atom37(residues.type, {unpadded(fold.atom14.positions), unpadded(fold.atom14.mask)});
    prediction.plddt = unpadded(expected_plddt(logits.plddt));
    if (logits.pae) {
      const AlignedError error = expected_aligned_error(pairs(*logits.pae));
      prediction.aligned_error = {error.pae.cpu(), error.ptm.cpu()};
    }
  }
  prediction.chain = to_chain(residues.type, residues.index, atom37);
  return prediction;
}

}  // namespace pleat
