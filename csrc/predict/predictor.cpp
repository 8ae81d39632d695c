#include "predict/predictor.h"

#include "base/error.h"
#include "metrics/contacts.h"
#include "predict/alphafold_features.h"
#include "predict/diffusion_samples.h"
#include "predict/distogram_folding.h"

namespace pleat {
namespace {

bio::Chain to_chain(const Residues& residues, const Atoms& atom37) {
  bio::Chain chain{.residues = to_residues(atom37)};
  for (int64_t i = 0; i < residues.count(); ++i) {
    chain.sequence += bio::kLetters[residues.type[i].item<int64_t>()];
    chain.residue_index.push_back(residues.index[i].item<int32_t>());
  }
  return chain;
}

/// Of a prediction that has all `chains` as one.
Prediction cut_into(Prediction joined, std::span<const ChainSpan> chains) {
  joined.chains = split_chains(joined.chains.front(), chains);
  for (size_t index = 0; index < chains.size(); ++index) {
    joined.chains[index].entity = std::to_string(chains[index].entity + 1);
  }
  return joined;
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

}  // namespace

std::span<const float> values_of(const Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous());
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

std::optional<double> Prediction::iptm() const {
  const size_t count = molecules ? molecules->spans.size() : chains.size();
  return aligned_error && count > 1 ? std::optional(aligned_error->iptm.item<double>())
                                    : std::nullopt;
}

double Prediction::ranking_confidence() const {
  const std::optional<double> interface = iptm();
  const double confidence =
      interface ? 0.8 * *interface + 0.2 * aligned_error.value().ptm.item<double>()
                : plddt.mean().item<double>();
  return confidence * (molecules ? molecules->chirality.value_or(1) : 1);
}

bio::Structure Prediction::structure() const {
  bio::Structure structure{chains};
  if (molecules) {
    return structure;
  }
  auto confidence = values_of(plddt).begin();
  for (bio::Chain& chain : structure.chains) {
    for (const int32_t index : chain.residue_index) {
      chain.numbers.push_back(std::to_string(index + 1));
      chain.b_factors.push_back(*confidence++);
    }
    chain.components = bio::standard_components(bio::residue_types(chain.sequence));
  }
  return structure;
}

Predictor::Predictor(AlphaFold model, const PredictConfig& config, Execution execution, Seed seed,
                     bio::Components components)
    : model_(std::move(model)),
      config_(config),
      execution_(std::move(execution)),
      seed_(seed),
      components_(std::move(components)) {}

void Predictor::require_takes(std::string_view name, int64_t chains) const {
  if (takes_molecules() && route == Route::kDistogram) {
    fail("{}: --from-distogram needs a structure module, but these weights have the diffusion head",
         name);
  }
  if (chains > 1 && !takes_complexes()) {
    fail("{}: has {} chains, but {}", name, chains,
         model_->config().multimer ? "--from-distogram folds only one"
                                   : "these weights are a monomer's; use multimer weights");
  }
}

Prediction Predictor::operator()(const Example& example, std::optional<Seed> seed) {
  return std::move(samples(example, seed).front());
}

std::vector<Prediction> Predictor::samples(const Example& example, std::optional<Seed> seed) {
  if (takes_molecules()) {
    return samples(tokenize(example, components_), components_, seed);
  }
  const torch::NoGradGuard no_gradients;
  const std::vector<ChainSpan> chains = chains_of(example);
  require_takes(example.name, std::ssize(chains));
  const Sampling sampling = sampling_for(seed);
  Prediction prediction =
      fold_chains(make_batch(example, features_for(example), sampling), &example, sampling);
  prediction.chains.front().sequence = example.alignment.query;
  return {cut_into(std::move(prediction), chains)};
}

std::vector<Prediction> Predictor::samples(const TokenizedExample& example,
                                           const bio::Components& components,
                                           std::optional<Seed> seed) {
  TORCH_CHECK(takes_molecules(), "tokens need the diffusion head");
  const torch::NoGradGuard no_gradients;
  const Example& columns = example.by_token;
  require_takes(columns.name, std::ssize(columns.chains));
  const Sampling sampling = sampling_for(seed);
  const Batch batch = make_batch(example, features_for(columns), sampling).to(execution_.device);
  return sample_molecules(*model_, example, components, batch, run_model(batch, &columns, sampling),
                          config_, sampling.seed.at("diffusion"), execution_.context);
}

Prediction Predictor::operator()(const Batch& batch, std::optional<Seed> seed) {
  const torch::NoGradGuard no_gradients;
  if (takes_molecules()) {
    fail("weights with the diffusion head cannot read AlphaFold 2's features");
  }
  const std::vector<ChainSpan> chains = chains_of(batch.residues);
  require_takes("the batch", std::ssize(chains));
  return cut_into(fold_chains(batch, nullptr, sampling_for(seed)), chains);
}

Sampling Predictor::sampling_for(std::optional<Seed> seed) const {
  return {.seed = seed.value_or(seed_),
          .passes = 0,
          .components = model_->atom_encoder ? &components_ : nullptr,
          .with_labels = false,
          .multimer = model_->config().multimer};
}

FeatureConfig Predictor::features_for(const Example& example) const {
  FeatureConfig features = config_.features;  // The model embeds all its empty slots as one.
  features.templates = std::min(features.templates, std::ssize(example.templates));
  return features;
}

Outputs Predictor::run_model(const Batch& on_device, const Example* example,
                             const Sampling& sampling) {
  Recycling recycling{config_.recycles, config_.recycle_tolerance};
  if (example != nullptr) {
    recycling.draw_msa = [&](int64_t pass) {
      const Batch drawn{.msa = {sample_msa(*example, config_.features, sampling, pass)}};
      return drawn.to(execution_.device).msa.front();
    };
  }
  return model_->recycle(on_device, recycling, execution_.context);
}

Prediction Predictor::fold_chains(Batch batch, const Example* example, const Sampling& sampling) {
  if (model_->atom_encoder && !batch.atoms) {
    batch.atoms = standard_atom_features(batch.residues);
  }
  const Outputs outputs = run_model(batch.to(execution_.device), example, sampling);
  const Fold& fold = outputs.fold;
  const Logits& logits = outputs.logits;
  TORCH_CHECK((fold.atom14.positions.sum() + logits.plddt.sum()).isfinite().item<bool>(),
              "the model's output is not finite");

  const Tensor real = batch.residues.mask.cpu().nonzero().squeeze(1);
  const auto unpadded = [&](const Tensor& values) { return values.cpu().index_select(0, real); };
  const Residues residues{unpadded(batch.residues.type), unpadded(batch.residues.index),
                          unpadded(batch.residues.mask), unpadded(batch.residues.chain)};
  const auto pairs = [&](const DistanceLogits& head) {
    return DistanceLogits{head.logits.index({real.unsqueeze(1), real}), head.edges};
  };
  const DistanceLogits distogram = pairs(logits.distogram);
  Prediction prediction{
      .contacts = contact_probabilities(distogram, metrics::kContactDistance).cpu(),
      .recycles = outputs.recycles};
  Atoms atom37;
  if (route == Route::kDistogram) {
    const DistanceLogits on_cpu{distogram.logits.cpu(), distogram.edges.cpu()};
    atom37 = to_atom37(residues.type,
                       fold_atoms(on_cpu, residues, unpadded(fold.torsions[-1]), sampling.seed));
    prediction.plddt = distogram_lddt(on_cpu, beta_carbons(residues.type, atom37));
  } else {
    atom37 =
        to_atom37(residues.type, {unpadded(fold.atom14.positions), unpadded(fold.atom14.mask)});
    prediction.plddt = unpadded(expected_plddt(logits.plddt));
    if (logits.pae) {
      const auto [pae, ptm, iptm, largest] =
          expected_aligned_error(pairs(*logits.pae), residues.chain.to(execution_.device));
      prediction.aligned_error = {pae.cpu(), ptm.cpu(), iptm.cpu(), largest};
    }
  }
  prediction.chains = {to_chain(residues, atom37)};
  return prediction;
}

}  // namespace pleat
