#include "loss/permutation.h"

#include "data/features.h"
#include "data/whole_truth.h"
#include "loss/chain_matching.h"

namespace pleat::loss {

Labels permuted_labels(const Batch& batch, const Tensor& alpha_carbons) {
  const WholeTruth& truth = *batch.whole_truth;
  const Labels& given = batch.labels.value();
  const auto predicted = to_points(alpha_carbons.slice(0, 0, std::ssize(truth.cropped)));
  const std::vector<int64_t> matched = match_chains(truth.columns, truth.cropped, predicted);
  if (matched == truth.cropped) {
    return given;
  }
  const auto gather = [&](const Tensor& whole, const Tensor& like) {
    Tensor padded = torch::zeros_like(like);
    padded.slice(0, 0, std::ssize(matched)).copy_(whole.index_select(0, torch::tensor(matched)));
    return padded;
  };
  Labels labels(batch.residues.type,
                {gather(truth.atom37.positions, given.atom37.positions),
                 gather(truth.atom37.mask, given.atom37.mask)},
                0);
  labels.resolution = given.resolution;
  return labels;
}

}  // namespace pleat::loss
