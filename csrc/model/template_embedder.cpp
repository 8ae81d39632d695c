#include "model/template_embedder.h"

#include "ops/attention.h"

namespace pleat {
namespace {

/// The multimer's mean is over this many templates, however few of them are real.
constexpr int64_t kTemplateSlots = 4;

Atoms atoms_of(const Templates& templates, int64_t index) {
  return {templates.atom37.positions[index], templates.atom37.mask[index]};
}

/// The one layer that gives the sum of `layers` from their inputs side by side.
ops::Affine join(const std::vector<Linear>& layers) {
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  for (const Linear& layer : layers) {
    weights.push_back(layer->affine.weight);
    biases.push_back(layer->affine.bias);
  }
  return {torch::cat(weights, 1), torch::stack(biases).sum(0)};
}

/// The monomer attends to the templates (Jumper et al. 2021, Algorithm 2, lines 9 to 13, and
/// Algorithm 17).
class PointwiseAttention final : public TemplatePairEmbedderImpl {
 public:
  PointwiseAttention(const TemplateConfig& config, int64_t pair_channels);

  Tensor forward(const Templates& templates, const Tensor& chain, const Tensor& pair,
                 const Tensor& pair_mask, const Context& context) override;

 private:
  DistanceBins distances_;
  int64_t heads_;
  Linear embedding_{nullptr};
  Linear query_{nullptr};
  Linear key_{nullptr};
  Linear value_{nullptr};
  Linear output_{nullptr};
};

PointwiseAttention::PointwiseAttention(const TemplateConfig& config, int64_t pair_channels)
    : TemplatePairEmbedderImpl(config.pair_stack, Variant::kMonomer),
      distances_(config.distances),
      heads_(config.pointwise_heads) {
  const int64_t channels = config.pair_stack.channels;
  const int64_t features = config.distances.count + kTemplatePairFeatures;
  const int64_t width = config.pointwise_heads * config.pointwise_head_channels;
  embedding_ = register_module("embedding", Linear(features, channels, Init::kRelu));
  query_ = register_module("query", Linear(pair_channels, width, Init::kGlorot, Bias::kWithout));
  key_ = register_module("key", Linear(channels, width, Init::kGlorot, Bias::kWithout));
  value_ = register_module("value", Linear(channels, width, Init::kGlorot, Bias::kWithout));
  output_ = register_module("output", Linear(width, pair_channels, Init::kZero));
}

Tensor PointwiseAttention::forward(const Templates& templates, const Tensor& /*chain*/,
                                   const Tensor& pair, const Tensor& pair_mask,
                                   const Context& context) {
  if (templates.count() == 0) {
    return pair;
  }
  std::vector<Tensor> keys;
  std::vector<Tensor> values;
  for (int64_t t = 0; t < templates.count(); ++t) {
    Tensor embedded = embedding_(
        monomer_pair_features(templates.type[t], atoms_of(templates, t), distances_, context.dtype),
        context);
    embedded = refine(std::move(embedded), pair_mask, context.at(t));
    keys.push_back(key_(embedded, context));
    values.push_back(value_(embedded, context));
  }

  // Each pair of residues attends to that same pair in every template.
  const int64_t pairs = pair_mask.numel();
  const auto by_pair = [&](std::vector<Tensor>&& grids) {
    const int64_t count = std::ssize(grids);
    const Tensor stacked = torch::stack(std::exchange(grids, {}));  // Frees the parts at once.
    return stacked.view({count, pairs, heads_, -1}).transpose(0, 1);
  };
  const ops::Attention attention{.query = by_pair({query_(pair, context)}),
                                 .key = by_pair(std::move(keys)),
                                 .value = by_pair(std::move(values)),
                                 .key_mask = templates.mask.expand({pairs, -1})};
  const Tensor update = output_(ops::run(attention, context.kernels).reshape({pairs, -1}), context);
  return pair.addcmul(update.view_as(pair), templates.mask.amax().to(context.dtype));
}

/// The multimer gives the stack the query's pair representation too, and takes the mean.
class MeanOverSlots final : public TemplatePairEmbedderImpl {
 public:
  MeanOverSlots(const TemplateConfig& config, int64_t pair_channels);

  Tensor forward(const Templates& templates, const Tensor& chain, const Tensor& pair,
                 const Tensor& pair_mask, const Context& context) override;

 private:
  DistanceBins distances_;
  std::vector<Linear> embeddings_;  ///< One for each feature
  LayerNorm query_norm_{nullptr};
  Linear query_{nullptr};
  Linear output_{nullptr};
};

MeanOverSlots::MeanOverSlots(const TemplateConfig& config, int64_t pair_channels)
    : TemplatePairEmbedderImpl(config.pair_stack, Variant::kMultimer),
      distances_(config.distances) {
  const int64_t channels = config.pair_stack.channels;
  const auto list = register_module("embeddings", std::make_shared<torch::nn::Module>());
  const auto add_embedding = [&](int64_t width) {
    embeddings_.emplace_back(list->register_module(std::to_string(embeddings_.size()),
                                                   Linear(width, channels, Init::kRelu)));
  };
  add_embedding(config.distances.count);
  std::ranges::for_each(kTemplatePairWidths, add_embedding);
  query_norm_ = register_module("query_norm", LayerNorm(pair_channels));
  query_ = register_module("query", Linear(pair_channels, channels, Init::kRelu));
  output_ = register_module("output", Linear(channels, pair_channels, Init::kRelu));
}

Tensor MeanOverSlots::forward(const Templates& templates, const Tensor& chain, const Tensor& pair,
                              const Tensor& pair_mask, const Context& context) {
  const ops::Affine embedding = join(embeddings_);
  const Tensor query = query_->after(query_norm_, pair, context);
  const auto embed = [&](int64_t slot, const Tensor& types, const Atoms& atoms) {
    Tensor embedded = multimer_pair_features(types, atoms, chain, distances_, context.dtype);
    embedded = query + ops::run(ops::Linear{embedded, {}, embedding}, context.kernels);
    return refine(std::move(embedded), pair_mask, context.at(slot));
  };

  const int64_t count = templates.count();
  Tensor sum = torch::zeros_like(query);
  for (int64_t t = 0; t < count; ++t) {
    sum = sum + embed(t, templates.type[t], atoms_of(templates, t));
  }
  if (count < kTemplateSlots) {  // Empty slots are all alike, so one stands for all.
    const Tensor none = torch::zeros({chain.size(0), bio::kAtom37, 3}, chain.device());
    sum = sum.add(embed(count, torch::zeros_like(chain), {none, none.select(-1, 0)}),
                  kTemplateSlots - count);
  }
  return pair + output_((sum / std::max(count, kTemplateSlots)).relu(), context);
}

}  // namespace

TemplatePairEmbedderImpl::TemplatePairEmbedderImpl(const TemplatePairStackConfig& config,
                                                   Variant variant)
    : stack(register_module("stack", TemplatePairStack(config, variant))),
      norm_(register_module("norm", LayerNorm(config.channels))) {}

Tensor TemplatePairEmbedderImpl::refine(Tensor embedded, const Tensor& pair_mask,
                                        const Context& context) {
  return norm_(stack(std::move(embedded), pair_mask, context), context);
}

TemplatePairEmbedder make_template_pair_embedder(const TemplateConfig& config,
                                                 int64_t pair_channels, Variant variant) {
  using Pointer = std::shared_ptr<TemplatePairEmbedderImpl>;
  return variant == Variant::kMonomer
             ? Pointer(std::make_shared<PointwiseAttention>(config, pair_channels))
             : Pointer(std::make_shared<MeanOverSlots>(config, pair_channels));
}

TemplateTorsionEmbedderImpl::TemplateTorsionEmbedderImpl(int64_t msa_channels, Variant variant)
    : variant_(variant),
      hidden_(register_module("hidden",
                              Linear(count_torsion_features(variant), msa_channels, Init::kRelu))),
      output_(register_module("output", Linear(msa_channels, msa_channels, Init::kRelu))) {}

TemplateRows TemplateTorsionEmbedderImpl::forward(const Templates& templates,
                                                  const Context& context) {
  const auto [features, mask] = torsion_features(templates, variant_);
  return {output_(hidden_(features.to(context.dtype), context).relu(), context), mask};
}

}  // namespace pleat
