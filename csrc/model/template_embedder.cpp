#include "model/template_embedder.h"

#include "bio/residues.h"
#include "ops/attention.h"

namespace pleat {
namespace {

/// Residue type, torsions, alternate torsions, torsion mask.
constexpr int64_t kTorsionFeatures = kTemplateTypes + 5 * bio::kTorsions;

/// [residue, residue, feature] of one template.
Tensor pair_features(const Tensor& types, const Atoms& atom37, const DistanceBins& bins,
                     torch::Dtype dtype) {
  const int64_t count = types.size(0);
  const auto both = [&](const Tensor& mask) { return mask.outer(mask).unsqueeze(-1).to(dtype); };
  const Atoms beta = beta_carbons(types, atom37);
  const Tensor type = one_hot(types, kTemplateTypes, dtype);
  const Tensor has_backbone = both(atom37.mask.slice(-1, bio::kN, bio::kC + 1).amin(-1));
  return torch::cat({bins.encode(beta.positions, dtype), both(beta.mask),
                     type.expand({count, count, -1}), type.unsqueeze(1).expand({count, count, -1}),
                     type.new_zeros({count, count, 3}), has_backbone},
                    -1)
      .mul_(has_backbone);
}

}  // namespace

TemplatePairEmbedderImpl::TemplatePairEmbedderImpl(const TemplateConfig& config,
                                                   int64_t pair_channels)
    : stack(register_module("stack", TemplatePairStack(config.pair_stack))), config_(config) {
  const int64_t features = config.distances.count + kTemplatePairFeatures;
  const int64_t channels = config.pair_stack.channels;
  const int64_t width = config.pointwise_heads * config.pointwise_head_channels;
  embedding_ = register_module("embedding", Linear(features, channels, Init::kRelu));
  norm_ = register_module("norm", LayerNorm(channels));
  query_ = register_module("query", Linear(pair_channels, width, Init::kGlorot, Bias::kWithout));
  key_ = register_module("key", Linear(channels, width, Init::kGlorot, Bias::kWithout));
  value_ = register_module("value", Linear(channels, width, Init::kGlorot, Bias::kWithout));
  output_ = register_module("output", Linear(width, pair_channels, Init::kZero));
}

Tensor TemplatePairEmbedderImpl::forward(const Templates& templates, const Tensor& pair,
                                         const Tensor& pair_mask, const Context& context) {
  std::vector<Tensor> keys;
  std::vector<Tensor> values;
  for (int64_t t = 0; t < templates.count(); ++t) {
    const Atoms atoms{templates.atom37.positions[t], templates.atom37.mask[t]};
    Tensor embedded = embedding_(
        pair_features(templates.type[t], atoms, config_.distances, context.dtype), context);
    embedded = norm_(stack(std::move(embedded), pair_mask, context.at(t)), context);
    keys.push_back(key_(embedded, context));
    values.push_back(value_(embedded, context));
  }

  // Each pair of residues attends to that same pair in every template.
  const int64_t pairs = pair_mask.numel();
  const auto by_pair = [&](std::vector<Tensor>&& grids) {
    const int64_t count = std::ssize(grids);
    const Tensor stacked = torch::stack(std::exchange(grids, {}));  // Frees the parts at once.
    return stacked.view({count, pairs, config_.pointwise_heads, -1}).transpose(0, 1);
  };
  const ops::Attention attention{.query = by_pair({query_(pair, context)}),
                                 .key = by_pair(std::move(keys)),
                                 .value = by_pair(std::move(values)),
                                 .key_mask = templates.mask.expand({pairs, -1})};
  const Tensor update = output_(ops::run(attention, context.kernels).reshape({pairs, -1}), context);
  return pair.addcmul(update.view_as(pair), templates.mask.amax().to(context.dtype));
}

TemplateTorsionEmbedderImpl::TemplateTorsionEmbedderImpl(int64_t msa_channels)
    : hidden_(register_module("hidden", Linear(kTorsionFeatures, msa_channels, Init::kRelu))),
      output_(register_module("output", Linear(msa_channels, msa_channels, Init::kRelu))) {}

TemplateTorsionEmbedderImpl::Rows TemplateTorsionEmbedderImpl::forward(const Templates& templates,
                                                                       const Context& context) {
  const Torsions torsions = measure_torsions(templates.type, templates.atom37);
  const Tensor features =
      torch::cat({one_hot(templates.type, kTemplateTypes, torch::kFloat32),
                  torsions.angles.flatten(-2), torsions.alternate.flatten(-2), torsions.mask},
                 -1);
  return {output_(hidden_(features.to(context.dtype), context).relu(), context),
          torsions.mask.select(-1, kPsi)};
}

}  // namespace pleat
