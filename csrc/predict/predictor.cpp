#include "predict/predictor.h"

#include <fmt/ranges.h>

#include "metrics/contacts.h"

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

std::string to_json(const Tensor& vector) {
  return fmt::format("[{:.4f}]", fmt::join(values_of(vector), ", "));
}

}  // namespace

std::span<const float> values_of(const Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous());
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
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

  const Tensor real = on_device.residues.mask.nonzero().squeeze(1);
  const auto residues = [&](const Tensor& values) { return values.index_select(0, real).cpu(); };
  const auto pairs = [&](const DistanceLogits& head) {
    return DistanceLogits{head.logits.index({real.unsqueeze(1), real}), head.edges};
  };
  const Atoms atom37 = to_atom37(on_device.residues.type, fold.atom14);
  Prediction prediction{
      .chain = to_chain(residues(on_device.residues.type), residues(on_device.residues.index),
                        {residues(atom37.positions), residues(atom37.mask)}),
      .plddt = residues(expected_plddt(logits.plddt)),
      .contacts = contact_probabilities(pairs(logits.distogram), metrics::kContactDistance).cpu()};
  TORCH_CHECK((atom37.positions.sum() + prediction.plddt.sum()).isfinite().item<bool>(),
              "the model's output is not finite");
  if (logits.pae) {
    const AlignedError error = expected_aligned_error(pairs(*logits.pae));
    prediction.aligned_error = {error.pae.cpu(), error.ptm.cpu()};
  }
  return prediction;
}

}  // namespace pleat
