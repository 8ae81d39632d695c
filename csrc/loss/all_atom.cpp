#include "loss/all_atom.h"

#include "loss/diffusion.h"
#include "loss/heads.h"
#include "loss/lddt.h"
#include "loss/symmetry.h"

namespace pleat {
namespace {

Atoms select(const Atoms& atoms, const Tensor& places) {
  return {atoms.positions.index_select(0, places), atoms.mask.index_select(0, places)};
}

/// [token]: each token's frame, set at its centre.
MaskedFrames token_frames(const Atoms& atoms, const TokenFeatures& tokens) {
  const Atoms first = select(atoms, tokens.frame.select(1, 0));
  const Atoms middle = select(atoms, tokens.frame.select(1, 1));
  const Atoms last = select(atoms, tokens.frame.select(1, 2));
  return {
      Rigid::from_vectors(atoms.positions.index_select(0, tokens.centre),
                          last.positions - middle.positions, first.positions - middle.positions),
      tokens.has_frame * first.mask * middle.mask * last.mask};
}

/// Supplement 4.3.1: an atom's distances to the centres of the polymers' tokens count.
Tensor atom_plddt(const Tensor& logits, const Tensor& positions, const Atoms& truth,
                  const TokenFeatures& tokens) {
  const Tensor polymer = (tokens.is_ligand == 0).nonzero().squeeze(1);
  const auto [lddt, scored] =
      loss::lddt_against(positions, truth, tokens.centre.index_select(0, polymer),
                         tokens.is_nucleotide.index_select(0, polymer));
  return loss::plddt(logits, lddt, scored);
}

Tensor token_pae(const DistanceLogits& predicted, const Tensor& positions, const Atoms& truth,
                 const TokenFeatures& tokens) {
  return loss::pae(predicted, token_frames({positions, truth.mask}, tokens).frames,
                   token_frames(truth, tokens), truth.mask.index_select(0, tokens.centre));
}

}  // namespace

Loss all_atom_loss(AlphaFoldImpl& model, const Outputs& outputs, const Batch& batch,
                   const LossConfig& config, Seed seed, const Context& context) {
  TORCH_CHECK(batch.atom_truth, "a loss needs labels");
  const DiffusionInputs& inputs = outputs.diffusion_inputs.value();
  const TokenFeatures& tokens = batch.tokens.value();
  const DiffusionConditioning conditioning = model.diffusion->condition(inputs, context);

  // Plain Euler steps: the sampler's longer ones overshoot when there are so few.
  const SamplerConfig sampler{.steps = config.diffusion.rollout_steps, .churn = 0, .step_scale = 1};
  const Tensor rollout =
      model.diffusion->sample(sampler, conditioning, 1, seed.at("rollout"), context)[0];
  const Atoms truth = loss::matching_truth(rollout, tokens.centre, *batch.atom_truth);

  const NoiseConfig& noise = model.config().diffusion.noise;
  const NoisyAtoms noisy = add_noise(noise, truth, config.diffusion.samples, seed.at("noise"));
  const auto by_atom = [&](const Tensor& flags) {
    return flags.index_select(0, inputs.atoms.token);
  };
  const loss::DiffusionLosses denoising = loss::diffusion(
      model.diffusion(noisy, conditioning, context), noisy.levels, noise.data_deviation,
      {truth, by_atom(tokens.is_nucleotide), by_atom(tokens.is_ligand), tokens.bonds},
      context.kernels);

  Loss result{.total = rollout.new_zeros({})};
  result.add("diffusion_mse", config.diffusion.mse, [&] { return denoising.mse; });
  result.add("diffusion_bond", config.diffusion.bond, [&] { return denoising.bond; });
  result.add("diffusion_smooth_lddt", config.diffusion.smooth_lddt,
             [&] { return denoising.smooth_lddt; });
  result.add("distogram", config.distogram, [&] {
    return loss::distogram(outputs.logits.distogram, select(truth, tokens.representative));
  });
  result.add("masked_msa", config.masked_msa, [&] {
    return loss::masked_msa(outputs.logits.masked_msa, batch.msa_for(outputs.recycles));
  });

  if (config.plddt > 0 || config.pae > 0) {
    const ConfidenceLogits logits =
        model.confidence(inputs, tokens, rollout, context.at("confidence"));
    const int trusted = config.trusts(batch.atom_truth->resolution);
    result.add("plddt", config.plddt,
               [&] { return trusted * atom_plddt(logits.plddt, rollout, truth, tokens); });
    result.add("pae", config.pae,
               [&] { return trusted * token_pae(logits.pae, rollout, truth, tokens); });
  }
  return result;
}

}  // namespace pleat
