#include "train/covariance_start.h"

#include <ATen/CPUGeneratorImpl.h>

#include "base/error.h"
#include "bio/residues.h"
#include "weights/weights.h"

namespace pleat {
namespace {

using bio::kTokens;

/// Deviations over a position's channels: of its token, and of a constant that is added to it.
constexpr double kTokenScale = 0.5;
constexpr double kConstantScale = 0.7;
/// Covariances are small, and this brings them to the size of the pair representation.
constexpr double kCovarianceGain = 4;

}  // namespace

void start_from_covariance(AlphaFold& model, const EvoformerConfig& extra_msa, Seed seed) {
  const int64_t channels = extra_msa.msa_channels;
  if (channels <= kTokens || extra_msa.column_attention.head_channels < kTokens) {
    fail(
        "train.initialization=covariance needs model.extra_msa.msa_channels above {0} and "
        "model.extra_msa.column_attention.head_channels of at least {0}",
        kTokens);
  }
  const auto set_diagonal = [](const Tensor& weight, double value) {
    weight.zero_().diagonal().slice(0, 0, kTokens).fill_(value);
  };

  // Each token gets a channel of its own.
  const double spike = kTokenScale * std::sqrt(channels);
  set_diagonal(model->extra_msa->embedding->affine.weight.detach(), spike);

  // With no query, column attention is a column's mean. The first head subtracts it, undoing the
  // LayerNorm and the gate, which starts at sigmoid(1).
  const EvoformerBlock& block = model->extra_msa->stack->blocks.front();
  NamedTensors attention = parameters_of(*block->column_attention);
  attention.at("query.weight").zero_();
  set_diagonal(attention.at("value.weight"), 1);
  const double deviation = spike * std::sqrt(channels - 1) / static_cast<double>(channels);
  set_diagonal(attention.at("output.weight"), -deviation * (1 + std::exp(-1)));
  // Without a constant, the next LayerNorm would blow up the faint rest of a conserved column.
  attention.at("output.bias")[-1] = kConstantScale * std::sqrt(channels);

  // The mean outer product of centred columns is their covariance.
  const at::Generator generator = at::detail::createCPUGenerator(seed.value());
  NamedTensors product = parameters_of(*block->outer_product_mean);
  const Tensor mixtures = product.at("left.weight").zero_().slice(1, 0, bio::kAminoAcids);
  const auto [left, values, right] =
      torch::linalg_svd(torch::randn(mixtures.sizes(), generator), /*full_matrices=*/false);
  mixtures.copy_(left.mm(right));  // Orthonormal, so that no direction is lost.
  product.at("right.weight").copy_(product.at("left.weight"));
  product.at("output.weight")
      .normal_(0, kCovarianceGain / static_cast<double>(extra_msa.outer_product_channels),
               generator);
}

}  // namespace pleat
