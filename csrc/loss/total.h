#pragma once

#include "model/alphafold.h"

namespace pleat {

/// How the diffusion head trains. The defaults are AlphaFold 3's, with all terms on.
struct DiffusionLossConfig {
  int64_t samples = 48;        ///< Noisy copies of the truth for each pass through the trunk
  int64_t rollout_steps = 20;  ///< Of the sample that the confidence head learns to judge
  double mse = 4;
  double bond = 4;
  double smooth_lddt = 4;

  void describe(Settings& settings) {
    settings.add("samples", samples, {1, 4096});
    settings.add("rollout_steps", rollout_steps, {1, 10'000});
    settings.add("mse", mse);
    settings.add("bond", bond);
    settings.add("smooth_lddt", smooth_lddt);
  }
};

/// The weight of each term; one of zero is not computed. The defaults are AlphaFold's fine-tuning.
struct LossConfig {
  double backbone_fape = 0.5;   ///< In a complex, within chains
  double interface_fape = 0.5;  ///< This and the next are for a multimer model alone
  double centre_of_mass = 0.05;
  double sidechain_fape = 0.5;
  double smooth_lddt = 0;  ///< Of each layer's alpha carbons
  double chi = 0.5;
  double angle_norm = 0.01;
  double violation = 1;
  double distogram = 0.3;
  double masked_msa = 2;
  double plddt = 0.01;
  double pae = 0.1;
  double experimentally_resolved = 0.01;
  /// The last three learn only from structures of a resolution in this range, in Å.
  double min_resolution = 0.1;
  double max_resolution = 3;
  /// That head has these terms, and of those above the distogram, masked MSA, pLDDT and PAE.
  DiffusionLossConfig diffusion;

  /// Whether a resolution, a float or a tensor of them, is in that range.
  auto trusts(const auto& resolution) const {
    return (resolution >= static_cast<float>(min_resolution)) &
           (resolution <= static_cast<float>(max_resolution));
  }

  void describe(Settings& settings) {
    settings.add("backbone_fape", backbone_fape);
    settings.add("interface_fape", interface_fape);
    settings.add("centre_of_mass", centre_of_mass);
    settings.add("sidechain_fape", sidechain_fape);
    settings.add("smooth_lddt", smooth_lddt);
    settings.add("chi", chi);
    settings.add("angle_norm", angle_norm);
    settings.add("violation", violation);
    settings.add("distogram", distogram);
    settings.add("masked_msa", masked_msa);
    settings.add("plddt", plddt);
    settings.add("pae", pae);
    settings.add("experimentally_resolved", experimentally_resolved);
    settings.add("min_resolution", min_resolution);
    settings.add("max_resolution", max_resolution);
    settings.add("diffusion", diffusion);
  }
};

struct Loss {
  struct Term {
    std::string_view name;
    Tensor value;  ///< Unweighted
  };

  Tensor total;
  std::vector<Term> terms;

  /// A term of no weight is not computed.
  void add(std::string_view name, double weight, const auto& compute) {
    if (weight > 0) {
      terms.push_back({name, compute()});
      total = total.add(terms.back().value, weight);
    }
  }
};

/// The loss of a batch with labels. `backbone_clamp` is a scalar in Å, infinite for unclamped FAPE.
/// A batch with its whole truth gets the terms of complexes, against the order of identical chains
/// that fits best; only that waits for the device.
Loss total_loss(const Outputs& outputs, const Batch& batch, const Tensor& backbone_clamp,
                const LossConfig& config, Kernels kernels);

}  // namespace pleat
