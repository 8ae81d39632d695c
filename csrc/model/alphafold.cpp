#include "model/alphafold.h"

#include "base/error.h"

namespace pleat {
namespace {

/// Å: the root mean square change of the distances between points [residue, 3].
double distance_change(const Tensor& before, const Tensor& after, const Tensor& mask) {
  const Tensor change = squared_distances(after).sqrt() - squared_distances(before).sqrt();
  return masked_mean(change.square(), mask.outer(mask)).sqrt().item<double>();
}

}  // namespace

AlphaFoldImpl::AlphaFoldImpl(const ModelConfig& config) : config_(config) {
  if (config.diffuses() && !(config.multimer && config.atom_encoder.enabled)) {
    fail("model.head=diffusion needs model.multimer=true and model.atom_encoder.enabled=true");
  }
  const Variant variant = config.variant();
  const int64_t msa = config.evoformer.msa_channels;
  const int64_t pair = config.pair_channels;
  const int64_t single = config.single_channels;
  int64_t atom_channels = 0;
  if (config.atom_encoder.enabled) {
    atom_encoder = register_module("atom_encoder", AtomEncoder(config.atom_encoder));
    atom_channels =
        config.atom_encoder.token_channels + (config.diffuses() ? bio::kTokenClasses : 0);
  }
  input_embedder = register_module(
      "input_embedder",
      InputEmbedder(msa, pair, config.max_relative_position, atom_channels, variant));
  if (config.diffuses()) {
    bond_embedder = register_module("bond_embedder", BondEmbedder(pair));
  }
  recycling_embedder = register_module("recycling_embedder",
                                       RecyclingEmbedder(msa, pair, config.recycled_distances));
  if (config.templates.enabled) {
    template_pairs = register_module("template_pairs",
                                     make_template_pair_embedder(config.templates, pair, variant));
    template_torsions = register_module("template_torsions", TemplateTorsionEmbedder(msa, variant));
  }
  extra_msa = register_module("extra_msa", ExtraMsaStack(config.extra_msa, pair, variant));
  evoformer = register_module("evoformer",
                              Evoformer(config.evoformer, pair, Queries::kPerSequence, variant));
  single_projection = register_module("single_projection", Linear(msa, single));
  HeadInputs<int64_t> channels{msa, pair, single, 0};
  if (config.diffuses()) {
    const Trunk<int64_t> trunk{single, pair};
    diffusion =
        register_module("diffusion", DiffusionModule(config.diffusion, atom_channels, trunk));
    confidence = register_module(
        "confidence", ConfidenceHead(config.confidence, config.heads, atom_channels, trunk));
  } else {
    structure_module = register_module(
        "structure_module", StructureModule(config.structure_module, single, pair, variant));
    channels.structure = config.structure_module.channels;
  }
  heads = register_module("heads", Heads(config.heads, channels, variant));
}

Outputs AlphaFoldImpl::forward(const Batch& batch, int64_t recycles, const Context& context) {
  return recycle(batch, Recycling{.limit = recycles}, context);
}

Outputs AlphaFoldImpl::recycle(const Batch& batch, const Recycling& recycling,
                               const Context& context) {
  const Residues& residues = batch.residues;
  const Tensor pooled_atoms = encode_atoms(batch, context);
  std::optional<Recycled> previous;
  const auto run = [&](int64_t pass) {
    const MsaSample sample = recycling.draw_msa ? recycling.draw_msa(pass) : batch.msa_for(pass);
    return run_pass(batch, pooled_atoms, sample, std::exchange(previous, {}), context.at(pass));
  };

  int64_t recycles = 0;
  Tensor alpha_carbons = residues.mask.new_zeros({residues.count(), 3});
  for (bool settled = false; recycles < recycling.limit && !settled; ++recycles) {
    const torch::NoGradGuard no_gradients;
    const Outputs outputs = run(recycles);
    previous = {
        outputs.representations.msa[0].to(context.dtype, /*non_blocking=*/false, /*copy=*/true),
        outputs.representations.pair.to(context.dtype), residues.mask.new_zeros({1, 3})};
    if (structure_module) {  // As in AlphaFold 3, a diffusion model recycles no coordinates.
      const Atoms atom37 = to_atom37(residues.type, outputs.fold.atom14);
      previous->beta_carbons = beta_carbons(residues.type, atom37).positions;
      const Tensor before = std::exchange(alpha_carbons, atom37.positions.select(1, bio::kCA));
      settled = recycling.tolerance > 0 &&
                distance_change(before, alpha_carbons, residues.mask) <= recycling.tolerance;
    }
  }
  Outputs outputs = run(recycles);
  outputs.logits = heads(outputs.representations, context);
  outputs.recycles = recycles;
  return outputs;
}

Tensor AlphaFoldImpl::encode_atoms(const Batch& batch, const Context& context) {
  if (!atom_encoder) {
    return {};
  }
  TORCH_CHECK(batch.atoms, "the atom encoder needs a batch with atom features");
  const AtomConditioning conditioning = atom_encoder->condition(*batch.atoms, {}, context);
  Tensor pooled =
      atom_encoder(*batch.atoms, batch.residues.count(), conditioning, Tensor(), context).tokens;
  if (!diffusion) {
    return pooled;
  }
  TORCH_CHECK(batch.tokens, "the diffusion head needs a batch of tokens");
  return torch::cat({one_hot(batch.tokens->type, bio::kTokenClasses, context.dtype), pooled}, -1);
}

Outputs AlphaFoldImpl::run_pass(const Batch& batch, const Tensor& pooled_atoms,
                                const MsaSample& sample, std::optional<Recycled> previous,
                                const Context& context) {
  const MsaAndPair trunk = run_trunk(batch, pooled_atoms, sample, std::move(previous), context);
  const Tensor msa = trunk.msa.slice(0, 0, sample.mask.size(0)).to(torch::kFloat32);
  const Tensor pair = trunk.pair.to(torch::kFloat32);
  const Tensor single = single_projection(msa[0], context);
  if (diffusion) {
    const Residues& residues = batch.residues;
    const TokenPlaces places{residues.chain, residues.entity, residues.copy, residues.index,
                             batch.tokens.value().index};
    return {.representations = {msa, pair, single},
            .diffusion_inputs = DiffusionInputs{
                batch.atoms.value(), places, residues.mask, pooled_atoms, {single, pair}}};
  }
  const Fold fold = structure_module(single, pair, batch.residues, context.at("structure module"));
  return {.representations = {msa, pair, single, fold.single}, .fold = fold};
}

MsaAndPair AlphaFoldImpl::run_trunk(const Batch& batch, const Tensor& pooled_atoms,
                                    const MsaSample& sample, std::optional<Recycled> previous,
                                    const Context& context) {
  MsaAndPair masks{sample.mask, batch.residues.mask.outer(batch.residues.mask)};
  MsaAndPair state = input_embedder(batch.residues, sample, context, pooled_atoms);
  if (bond_embedder) {
    state.pair = bond_embedder(state.pair, batch.tokens.value(), batch.atoms.value());
  }
  state = recycling_embedder(state, std::move(previous), context);
  if (template_pairs) {
    state.pair = template_pairs(batch.templates, batch.residues.chain, state.pair, masks.pair,
                                context.at("templates"));
  }
  if (template_torsions && batch.templates.count() > 0) {
    const TemplateRows rows = template_torsions(batch.templates, context);
    state.msa = torch::cat({state.msa, rows.values});
    masks.msa = torch::cat({masks.msa, rows.mask});
  }
  state.pair = extra_msa(sample, std::move(state.pair), masks.pair, context.at("extra MSA"));
  return evoformer(std::move(state), masks, context.at("Evoformer"));
}

}  // namespace pleat
