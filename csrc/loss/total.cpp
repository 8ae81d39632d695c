#include "loss/total.h"

#include "bio/residues.h"
#include "loss/centre_of_mass.h"
#include "loss/fape.h"
#include "loss/heads.h"
#include "loss/lddt.h"
#include "loss/permutation.h"
#include "loss/torsion.h"
#include "loss/violation.h"

namespace pleat {

Loss total_loss(const Outputs& outputs, const Batch& batch, const Tensor& backbone_clamp,
                const LossConfig& config, Kernels kernels) {
  TORCH_CHECK(batch.labels, "a loss needs labels");
  const Residues& residues = batch.residues;
  const Fold& fold = outputs.fold;
  const Logits& logits = outputs.logits;
  const bool is_multimer = batch.whole_truth != nullptr;
  const Tensor alpha_carbons = fold.atom14.positions.select(1, bio::kCA);
  const Labels labels = is_multimer ? loss::permuted_labels(batch, alpha_carbons) : *batch.labels;
  const Atoms true_alpha_carbons{labels.atom37.positions.select(1, bio::kCA),
                                 labels.atom37.mask.select(1, bio::kCA)};

  Loss result{.total = torch::zeros_like(labels.resolution)};
  if (is_multimer) {
    const auto by_chain = [&](const auto& fape) {
      return fape(fold.backbones, labels.backbone(), residues.chain, backbone_clamp, kernels)
          .mean();
    };
    result.add("backbone_fape", config.backbone_fape,
               [&] { return by_chain(loss::intra_chain_fape); });
    result.add("interface_fape", config.interface_fape,
               [&] { return by_chain(loss::interface_fape); });
    result.add("centre_of_mass", config.centre_of_mass, [&] {
      return loss::centre_of_mass(alpha_carbons, true_alpha_carbons, residues.chain);
    });
  } else {
    result.add("backbone_fape", config.backbone_fape, [&] {
      return loss::backbone_fape(fold.backbones, labels.backbone(), backbone_clamp, kernels).mean();
    });
  }
  result.add("sidechain_fape", config.sidechain_fape,
             [&] { return loss::sidechain_fape(fold, labels, residues.type, kernels); });
  result.add("smooth_lddt", config.smooth_lddt, [&] {
    return loss::smooth_lddt(fold.backbones.translation, true_alpha_carbons, kernels).mean();
  });
  result.add("chi", config.chi, [&] { return loss::chi(fold.torsions, labels.torsions); });
  result.add("angle_norm", config.angle_norm,
             [&] { return loss::angle_norm(fold.raw_torsions, residues.mask); });
  result.add("violation", config.violation,
             [&] { return loss::violations(fold.atom14, residues, kernels).sum(); });
  result.add("distogram", config.distogram,
             [&] { return loss::distogram(logits.distogram, labels.beta_carbons); });
  result.add("masked_msa", config.masked_msa,
             [&] { return loss::masked_msa(logits.masked_msa, batch.msa_for(outputs.recycles)); });

  const Tensor trusted = config.trusts(labels.resolution);
  result.add("plddt", config.plddt, [&] {
    return trusted * loss::plddt(logits.plddt,
                                 loss::lddt_by_point(alpha_carbons.detach(), true_alpha_carbons),
                                 true_alpha_carbons.mask);
  });
  if (const auto& pae = logits.pae) {
    result.add("pae", config.pae, [&] {
      return trusted * loss::pae(*pae, fold.backbones.select(0, -1), labels.backbone(),
                                 labels.backbone().mask);
    });
  }
  result.add("experimentally_resolved", config.experimentally_resolved, [&] {
    return trusted * loss::experimentally_resolved(logits.resolved, residues, labels.atom37);
  });
  return result;
}

}  // namespace pleat
