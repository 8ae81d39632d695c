#include "predict/diffusion_samples.h"

#include "bio/chirality.h"
#include "metrics/contacts.h"

namespace pleat {
namespace {

/// The token of each protein residue's beta carbon or, if it has none, its first.
Tensor protein_tokens(const TokenizedExample& example) {
  std::vector<int64_t> chosen;
  int32_t last_residue = -1;
  for (int64_t index = 0; const bio::ModelToken& token : example.tokens.tokens) {
    const bio::ModelAtom& atom = example.tokens.atoms[token.representative];
    if (example.assembly.molecules[token.molecule].kind == bio::MoleculeKind::kProtein) {
      if (std::exchange(last_residue, atom.space) != atom.space) {
        chosen.push_back(index);
      } else if (atom.name == "CB") {
        chosen.back() = index;
      }
    }
    ++index;
  }
  return torch::tensor(chosen, torch::kInt64);
}

std::vector<int32_t> residue_numbers(const Residues& residues) {
  const Tensor numbers = (residues.index + 1).to(torch::kCPU, torch::kInt32);
  const auto* first = numbers.const_data_ptr<int32_t>();
  return {first, first + numbers.numel()};
}

/// [token], of `values`: [atom].
Tensor token_means(const Tensor& values, const Tensor& token, int64_t tokens) {
  return values.new_zeros({tokens}).scatter_reduce_(0, token, values, "mean",
                                                    /*include_self=*/false);
}

}  // namespace

std::vector<Prediction> sample_molecules(AlphaFoldImpl& model, const TokenizedExample& example,
                                         const bio::Components& components, const Batch& batch,
                                         const Outputs& outputs, const PredictConfig& config,
                                         Seed seed, const Context& context) {
  const DiffusionInputs& inputs = outputs.diffusion_inputs.value();
  const TokenFeatures& tokens = batch.tokens.value();
  const Tensor samples = model.diffusion->sample(
      config.sampler, model.diffusion->condition(inputs, context), config.samples, seed, context);
  const Tensor residues = protein_tokens(example);
  const Tensor contacts = contact_probabilities(outputs.logits.distogram, metrics::kContactDistance)
                              .cpu()
                              .index({residues.unsqueeze(1), residues});
  const std::vector<int32_t> numbers = residue_numbers(batch.residues);
  const Tensor token_of_atom = inputs.atoms.token.cpu();

  std::vector<Prediction> predictions;
  for (const Tensor& positions : samples.unbind()) {
    const ConfidenceLogits logits = model.confidence(inputs, tokens, positions, context);
    const Tensor plddt = expected_plddt(logits.plddt).cpu();
    TORCH_CHECK(positions.sum().isfinite().item<bool>() && plddt.sum().isfinite().item<bool>(),
                "the model's output is not finite");
    const auto [pae, ptm, iptm, largest] =
        expected_aligned_error(logits.pae, batch.residues.chain, tokens.has_frame);
    bio::Assembly assembly = bio::with_positions(example.assembly, example.tokens,
                                                 to_points(positions), values_of(plddt));
    const std::optional<double> chirality = bio::right_chirality(assembly, components);
    predictions.push_back({.chains = bio::to_structure(assembly).chains,
                           .plddt = token_means(plddt, token_of_atom, batch.residues.count()),
                           .aligned_error = AlignedError{pae.cpu(), ptm.cpu(), iptm.cpu(), largest},
                           .contacts = contacts,
                           .recycles = outputs.recycles,
                           .molecules = SampledMolecules{
                               std::move(assembly), example.by_token.chains, numbers, chirality}});
  }
  std::ranges::stable_sort(predictions, std::greater(), &Prediction::ranking_confidence);
  return predictions;
}

}  // namespace pleat
