#include "loss/heads.h"

#include "geometry/residue_tables.h"
#include "loss/lddt.h"

namespace pleat::loss {
namespace {

Tensor cross_entropy(const Tensor& logits, const Tensor& classes, const Tensor& mask) {
  const Tensor errors = torch::nll_loss(logits.log_softmax(-1).flatten(0, -2), classes.flatten(),
                                        {}, torch::Reduction::None);
  return masked_mean(errors, mask.flatten());
}

/// For distances given as squares, between the pairs of residues that `mask` keeps.
Tensor binned_cross_entropy(const DistanceLogits& predicted, const Tensor& squares,
                            const Tensor& mask) {
  return cross_entropy(predicted.logits, torch::bucketize(squares, predicted.edges.square()),
                       mask.outer(mask));
}

}  // namespace

Tensor distogram(const DistanceLogits& predicted, const Atoms& true_beta_carbons) {
  return binned_cross_entropy(predicted, squared_distances(true_beta_carbons.positions),
                              true_beta_carbons.mask);
}

Tensor masked_msa(const Tensor& logits, const MsaSample& sample) {
  return cross_entropy(logits, sample.true_tokens.to(torch::kInt64), sample.corrupted);
}

Tensor plddt(const Tensor& logits, const Tensor& alpha_carbons, const Atoms& true_alpha_carbons) {
  const Tensor lddt = lddt_by_point(alpha_carbons.detach(), true_alpha_carbons);
  const int64_t bins = logits.size(-1);
  return cross_entropy(logits, (lddt * bins).to(torch::kInt64).clamp(0, bins - 1),
                       true_alpha_carbons.mask);
}

Tensor pae(const DistanceLogits& predicted, const Rigid& backbone, const MaskedFrames& truth) {
  const auto seen_from_each = [](const Rigid& frames) {
    return frames.to_local(frames.translation);
  };
  const Rigid fixed = backbone.map([](const Tensor& part) { return part.detach(); });
  const Tensor squares = (seen_from_each(fixed) - seen_from_each(truth.frames)).square().sum(-1);
  return binned_cross_entropy(predicted, squares, truth.mask);
}

Tensor experimentally_resolved(const Tensor& logits, const Residues& residues,
                               const Atoms& true_atom37) {
  const Tensor exists = for_types(residue_tables(logits.device()).atom37_mask, residues.type);
  const Tensor errors = torch::binary_cross_entropy_with_logits(logits, true_atom37.mask, {}, {},
                                                                torch::Reduction::None);
  return masked_mean(errors, exists * residues.mask.unsqueeze(-1));
}

}  // namespace pleat::loss
