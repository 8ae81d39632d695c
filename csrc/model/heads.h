#pragma once

#include "model/distance_bins.h"
#include "model/layers.h"
#include "model/variant.h"

namespace pleat {

struct HeadsConfig {
  DistanceBins distogram{.count = 64, .first_edge = 2.3125, .last_edge = 21.6875};
  int64_t plddt_channels = 128;
  int64_t plddt_bins = 50;
  bool pae = true;
  DistanceBins pae_bins{.count = 64, .first_edge = 0, .last_edge = 31};

  void describe(Settings& settings) {
    settings.add("distogram", distogram);
    settings.add("plddt_channels", plddt_channels);
    settings.add("plddt_bins", plddt_bins);
    settings.add("pae", pae);
    settings.add("pae_bins", pae_bins);
  }
};

/// What the heads read, or how many channels each has.
template <typename Each>
struct HeadInputs {
  Each msa;        ///< [sequence, residue, channel], without the templates' rows
  Each pair;       ///< [residue, residue, channel]
  Each single;     ///< [residue, channel]
  Each structure;  ///< [residue, channel]: the structure module's last single representation
};

struct DistanceLogits {
  Tensor logits;  ///< [residue, residue, bin]
  Tensor edges;   ///< [bin - 1], Å
};

struct Logits {
  DistanceLogits distogram;
  Tensor masked_msa;  ///< [sequence, residue, token]; the multimer leaves the mask token out
  Tensor plddt;       ///< [residue, bin]
  Tensor resolved;    ///< [residue, 37]
  std::optional<DistanceLogits> pae;
};

/// The auxiliary heads (Jumper et al. 2021, Supplement 1.9.6 to 1.9.10), in float32. With no
/// channels from a structure module, there are only the distogram and the masked MSA.
class HeadsImpl : public torch::nn::Module {
 public:
  HeadsImpl(const HeadsConfig& config, const HeadInputs<int64_t>& channels, Variant variant);

  Logits forward(const HeadInputs<Tensor>& inputs, const Context& context);

 private:
  HeadsConfig config_;
  Linear distogram_{nullptr};
  Linear masked_msa_{nullptr};
  LayerNorm plddt_norm_{nullptr};
  Linear plddt_first_{nullptr};
  Linear plddt_second_{nullptr};
  Linear plddt_{nullptr};
  Linear resolved_{nullptr};
  Linear pae_{nullptr};
};
TORCH_MODULE(Heads);

}  // namespace pleat
