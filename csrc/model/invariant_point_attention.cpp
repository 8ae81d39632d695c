#include "model/invariant_point_attention.h"

#include <numbers>

#include "ops/batched_product.h"

namespace pleat {
namespace {

/// Scalars, points and the pair each bring a third of the logits' variance.
constexpr double kTermWeight = std::numbers::inv_sqrt3;
constexpr double kMaskPenalty = 1e5;

}  // namespace

InvariantPointAttentionImpl::InvariantPointAttentionImpl(const PointAttentionConfig& config,
                                                         int64_t channels, int64_t pair_channels,
                                                         Bias scalar_bias)
    : config_(config) {
  const auto [heads, keys, values, key_points, value_points] = config;
  const double softplus_is_one = std::log(std::numbers::e - 1);
  point_weights_ = register_parameter("point_weights", torch::full({heads}, softplus_is_one));
  query_ = register_module("query", Linear(channels, heads * keys, Init::kLeCun, scalar_bias));
  key_value_ = register_module(
      "key_value", Linear(channels, heads * (keys + values), Init::kLeCun, scalar_bias));
  query_points_ = register_module("query_points", Linear(channels, 3 * heads * key_points));
  key_value_points_ = register_module("key_value_points",
                                      Linear(channels, 3 * heads * (key_points + value_points)));
  pair_bias_ = register_module("pair_bias", Linear(pair_channels, heads));
  const int64_t results = heads * (values + 4 * value_points + pair_channels);
  output_ = register_module("output", Linear(results, channels, Init::kZero));
}

Tensor InvariantPointAttentionImpl::bias(const Tensor& pair, const Tensor& mask,
                                         const Context& context) {
  const Tensor logits = pair_bias_(pair, context).permute({2, 0, 1}).contiguous();
  return kTermWeight * logits + kMaskPenalty * (mask - 1);
}

Tensor InvariantPointAttentionImpl::forward(const Tensor& single, const Tensor& pair,
                                            const Tensor& bias, const Rigid& frames,
                                            const Context& context) {
  const int64_t count = single.size(0);
  const int64_t heads = config_.heads;
  // Both give [head, residue, channel], with a point as three channels.
  const auto scalars = [&](Linear& projection) {
    return projection(single, context).view({count, heads, -1}).transpose(0, 1);
  };
  const auto points = [&](Linear& projection) {
    const Tensor local = projection(single, context).view({count, 3, -1}).mT();
    return frames.to_global(local).view({count, heads, -1}).transpose(0, 1);
  };
  const std::vector<Tensor> key_value =
      scalars(key_value_).split_with_sizes({config_.key_channels, config_.value_channels}, -1);
  const std::vector<Tensor> key_value_points =
      points(key_value_points_)
          .split_with_sizes({3 * config_.key_points, 3 * config_.value_points}, -1);

  // -|q - k|² / 2 is q · k - |k|² / 2 and a term in q alone, which the softmax ignores. So the
  // distances join the scalars in one matrix product.
  const Tensor& key_points = key_value_points[0];
  const double scalar_weight = kTermWeight / std::sqrt(config_.key_channels);
  const Tensor point_weight =
      torch::softplus(point_weights_).view({heads, 1, 1}) *
      (kTermWeight / std::sqrt(4.5 * static_cast<double>(config_.key_points)));
  const Tensor queries =
      torch::cat({scalar_weight * scalars(query_), point_weight * points(query_points_),
                  (-0.5 * point_weight).expand({heads, count, 1})},
                 -1);
  const Tensor keys = torch::cat({key_value[0], key_points, key_points.square().sum(-1, true)}, -1);
  const auto product = [&](const Tensor& left, const Tensor& right) {
    return ops::run(ops::BatchedProduct{left, right}, context.kernels);
  };
  const Tensor attention = (product(queries, keys.mT()) + bias).softmax(-1);

  const auto attend = [&](const Tensor& values) {
    return product(attention, values).transpose(0, 1);
  };
  const Tensor local_points = frames.to_local(attend(key_value_points[1]).reshape({count, -1, 3}));
  const Tensor coordinates = local_points.mT().contiguous();
  const Tensor results = torch::cat({attend(key_value[1]).flatten(1), coordinates.flatten(1),
                                     (coordinates.square().sum(1) + 1e-8).sqrt(),
                                     product(attention.transpose(0, 1), pair).flatten(1)},
                                    -1);
  return output_(results, context);
}

}  // namespace pleat
