#include "train/covariance_start.h"

#include <ATen/CPUGeneratorImpl.h>

#include "base/error.h"
#include "bio/residues.h"
#include "weights/weights.h"

namespace pleat {
namespace {

/// Deviations over a position's channels: of its token, and of a constant that is added to it.
constexpr double kTokenScale = 0.5;
constexpr double kConstantScale = 0.7;
/// Covariances are small, and this brings them to the size of the pair representation.
constexpr double kCovarianceGain = 4;

/// [count, channel]: random orthonormal mixtures of the amino acids' channels.
Tensor draw_mixtures(int64_t count, int64_t channels, const at::Generator& generator) {
  const auto [vectors, rest] = torch::linalg_qr(torch::randn({bio::kAminoAcids, count}, generator));
  return torch::constant_pad_nd(vectors.t(), {0, channels - bio::kAminoAcids});
}

}  // namespace

void start_from_covariance(AlphaFold& model, Seed seed) {
  const EvoformerConfig& extra_msa = model->config().extra_msa;
  const int64_t channels = extra_msa.msa_channels;
  if (channels <= bio::kTokens) {
    fail("train.initialization=covariance needs model.extra_msa.msa_channels above {}",
         bio::kTokens);
  }
  // The outer product mean that follows the first column attention. A multimer's opens a block.
  const int64_t product_block = model->config().multimer ? 1 : 0;
  if (extra_msa.blocks <= product_block) {
    fail("train.initialization=covariance needs model.extra_msa.blocks above 1 in a multimer");
  }
  const std::vector<EvoformerBlock>& blocks = model->extra_msa->stack->blocks;
  const at::Generator generator = at::detail::createCPUGenerator(seed.value());
  const int64_t count = std::min<int64_t>({bio::kAminoAcids, extra_msa.outer_product_channels,
                                           extra_msa.column_attention.head_channels});
  const Tensor mixtures = draw_mixtures(count, channels, generator);
  const auto set_first_rows = [&](const Tensor& weight, const Tensor& rows) {
    weight.zero_().slice(0, 0, count).copy_(rows);
  };

  // Each token gets a channel of its own.
  const double spike = kTokenScale * std::sqrt(channels);
  const Tensor embedding = model->extra_msa->embedding->affine.weight.detach();
  embedding.zero_().diagonal().slice(0, 0, bio::kTokens).fill_(spike);

  // With no query, column attention takes each mixture's mean over the column. The first head
  // subtracts it, undoing the LayerNorm and the gate, which starts at sigmoid(1).
  const NamedTensors attention = parameters_of(*blocks.front()->column_attention);
  const double deviation = spike * std::sqrt(channels - 1) / static_cast<double>(channels);
  attention.at("query.weight").zero_();
  set_first_rows(attention.at("value.weight"), mixtures);
  set_first_rows(attention.at("output.weight").t(), -deviation * (1 + std::exp(-1)) * mixtures);
  // Without a constant, the next LayerNorm would blow up the faint rest of a conserved column.
  attention.at("output.bias")[-1] = kConstantScale * std::sqrt(channels);

  // The mean outer product of centred columns is their covariance.
  const NamedTensors product = parameters_of(*blocks[product_block]->outer_product_mean);
  set_first_rows(product.at("left.weight"), mixtures);
  set_first_rows(product.at("right.weight"), mixtures);
  product.at("output.weight").normal_(0, kCovarianceGain / static_cast<double>(count), generator);
}

}  // namespace pleat
