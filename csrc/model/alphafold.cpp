#include "model/alphafold.h"

namespace pleat {

AlphaFoldImpl::AlphaFoldImpl(const ModelConfig& config) {
  const int64_t msa = config.evoformer.msa_channels;
  const int64_t pair = config.pair_channels;
  const int64_t single = config.single_channels;
  int64_t atom_channels = 0;
  if (config.atom_encoder.enabled) {
    atom_encoder = register_module("atom_encoder", AtomEncoder(config.atom_encoder));
    atom_channels = config.atom_encoder.token_channels;
  }
  input_embedder = register_module(
      "input_embedder", InputEmbedder(msa, pair, config.max_relative_position, atom_channels));
  recycling_embedder = register_module("recycling_embedder",
                                       RecyclingEmbedder(msa, pair, config.recycled_distances));
  if (config.templates.enabled) {
    template_pairs =
        register_module("template_pairs", TemplatePairEmbedder(config.templates, pair));
    template_torsions = register_module("template_torsions", TemplateTorsionEmbedder(msa));
  }
  extra_msa = register_module("extra_msa", ExtraMsaStack(config.extra_msa, pair));
  evoformer =
      register_module("evoformer", Evoformer(config.evoformer, pair, Queries::kPerSequence));
  single_projection = register_module("single_projection", Linear(msa, single));
  structure_module =
      register_module("structure_module", StructureModule(config.structure_module, single, pair));
  const HeadInputs<int64_t> channels{msa, pair, single, config.structure_module.channels};
  heads = register_module("heads", Heads(config.heads, channels));
}

Outputs AlphaFoldImpl::forward(const Batch& batch, int64_t recycles, const Context& context) {
  const Tensor& types = batch.residues.type;
  const Tensor pooled_atoms = encode_atoms(batch, context);
  std::optional<Recycled> previous;
  for (int64_t pass = 0; pass < recycles; ++pass) {
    const torch::NoGradGuard no_gradients;
    const auto [state, fold, no_logits] =
        run_pass(batch, pooled_atoms, pass, std::exchange(previous, {}), context.at(pass));
    previous = {state.msa[0].to(context.dtype, /*non_blocking=*/false, /*copy=*/true),
                state.pair.to(context.dtype),
                beta_carbons(types, to_atom37(types, fold.atom14)).positions};
  }
  Outputs outputs =
      run_pass(batch, pooled_atoms, recycles, std::move(previous), context.at(recycles));
  outputs.logits = heads(outputs.representations, context);
  return outputs;
}

Tensor AlphaFoldImpl::encode_atoms(const Batch& batch, const Context& context) {
  if (!atom_encoder) {
    return {};
  }
  TORCH_CHECK(batch.atoms, "the atom encoder needs a batch with atom features");
  const AtomConditioning conditioning = atom_encoder->condition(*batch.atoms, {}, context);
  return atom_encoder(*batch.atoms, batch.residues.count(), conditioning, Tensor(), context).tokens;
}

Outputs AlphaFoldImpl::run_pass(const Batch& batch, const Tensor& pooled_atoms, int64_t pass,
                                std::optional<Recycled> previous, const Context& context) {
  const MsaSample& sample = batch.msa_for(pass);
  const MsaAndPair trunk = run_trunk(batch, pooled_atoms, sample, std::move(previous), context);
  const Tensor msa = trunk.msa.slice(0, 0, sample.mask.size(0)).to(torch::kFloat32);
  const Tensor pair = trunk.pair.to(torch::kFloat32);
  const Tensor single = single_projection(msa[0], context);
  const Fold fold = structure_module(single, pair, batch.residues, context.at("structure module"));
  return {.representations = {msa, pair, single, fold.single}, .fold = fold};
}

MsaAndPair AlphaFoldImpl::run_trunk(const Batch& batch, const Tensor& pooled_atoms,
                                    const MsaSample& sample, std::optional<Recycled> previous,
                                    const Context& context) {
  MsaAndPair masks{sample.mask, batch.residues.mask.outer(batch.residues.mask)};
  MsaAndPair state = input_embedder(batch.residues, sample, context, pooled_atoms);
  state = recycling_embedder(state, std::move(previous), context);
  if (template_pairs && batch.templates.count() > 0) {
    state.pair = template_pairs(batch.templates, state.pair, masks.pair, context.at("templates"));
    const auto rows = template_torsions(batch.templates, context);
    state.msa = torch::cat({state.msa, rows.values});
    masks.msa = torch::cat({masks.msa, rows.mask});
  }
  state.pair = extra_msa(sample, std::move(state.pair), masks.pair, context.at("extra MSA"));
  return evoformer(std::move(state), masks, context.at("Evoformer"));
}

}  // namespace pleat
