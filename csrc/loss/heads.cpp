#include "loss/heads.h"

#include "geometry/residue_tables.h"

namespace pleat::loss {
namespace {

Tensor cross_entropy(const Tensor& logits, const Tensor& classes, const Tensor& mask) {
  const Tensor errors = torch::nll_loss(logits.log_softmax(-1).flatten(0, -2), classes.flatten(),
                                        {}, torch::Reduction::None);
  return masked_mean(errors, mask.flatten());
}

/// For distances given as squares, between the pairs that `mask` keeps.
Tensor binned_cross_entropy(const DistanceLogits& predicted, const Tensor& squares,
                            const Tensor& mask) {
  return cross_entropy(predicted.logits, torch::bucketize(squares, predicted.edges.square()), mask);
}

}  // namespace

Tensor distogram(const DistanceLogits& predicted, const Atoms& true_beta_carbons) {
  return binned_cross_entropy(predicted, squared_distances(true_beta_carbons.positions),
                              true_beta_carbons.mask.outer(true_beta_carbons.mask));
}

Tensor masked_msa(const Tensor& logits, const MsaSample& sample) {
  return cross_entropy(logits, sample.true_tokens.to(torch::kInt64), sample.corrupted);
}

Tensor plddt(const Tensor& logits, const Tensor& lddt, const Tensor& mask) {
  const int64_t bins = logits.size(-1);
  return cross_entropy(logits, (lddt * bins).to(torch::kInt64).clamp(0, bins - 1), mask);
}

Tensor pae(const DistanceLogits& predicted, const Rigid& frames, const MaskedFrames& truth,
           const Tensor& scored) {
  const auto seen_from_each = [](const Rigid& all) { return all.to_local(all.translation); };
  const Rigid fixed = frames.map([](const Tensor& part) { return part.detach(); });
  const Tensor squares = (seen_from_each(fixed) - seen_from_each(truth.frames)).square().sum(-1);
  return binned_cross_entropy(predicted, squares, truth.mask.outer(scored));
}

Tensor experimentally_resolved(const Tensor& logits, const Residues& residues,
                               const Atoms& true_atom37) {
  const Tensor exists = for_types(residue_tables(logits.device()).atom37_mask, residues.type);
  const Tensor errors = torch::binary_cross_entropy_with_logits(logits, true_atom37.mask, {}, {},
                                                                torch::Reduction::None);
  return masked_mean(errors, exists * residues.mask.unsqueeze(-1));
}

}  // namespace pleat::loss
