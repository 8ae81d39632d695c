#include "loss/renaming.h"

#include "bio/residues.h"
#include "geometry/residue_tables.h"

namespace pleat::loss {
namespace {

/// Atoms that can swap names lie in these atom14 slots, whatever the residue.
constexpr int64_t kFirstSwappable = 6;
constexpr int64_t kSwappable = 4;

/// From the swappable slots of `from` to every atom of `to`: [residue × 4, residue × 14].
Tensor distances(const Tensor& from, const Tensor& to) {
  constexpr int64_t kByMatrixProduct = 1;
  const Tensor centre = to.select(1, bio::kCA).mean(0);  // Small numbers cancel less.
  return torch::cdist((from.narrow(1, kFirstSwappable, kSwappable) - centre).flatten(0, 1),
                      (to - centre).flatten(0, 1), 2, kByMatrixProduct);
}

}  // namespace

RenamedTruth rename_symmetric_atoms(const Tensor& predicted, const Labels& labels,
                                    const Tensor& types) {
  const torch::NoGradGuard no_gradients;
  const ResidueTables& tables = residue_tables(types.device());
  const Tensor slots = torch::arange(bio::kAtom14, types.options());
  const Tensor equivalent = for_types(tables.atom14_equivalent, types);
  const Atoms& truth = labels.atom14;

  const Tensor anchors = (truth.mask * (equivalent == slots)).flatten();
  const Tensor swappable =
      (truth.mask * (equivalent != slots)).narrow(1, kFirstSwappable, kSwappable);
  const Tensor predicted_distances = distances(predicted, predicted);
  const auto error = [&](const Atoms& naming) {
    const Tensor by_atom =
        distances(naming.positions, truth.positions).sub_(predicted_distances).abs_().mv(anchors);
    return (by_atom.view_as(swappable) * swappable).sum(1);
  };
  const Tensor renamed = error(truth.gather(equivalent)) < error(truth);

  // Renaming turns the side chain's last group by half a circle about its x axis.
  const Tensor symmetry =
      torch::constant_pad_nd(for_types(tables.torsion_symmetry, types), {1, 0}, 1);
  Rigid groups{labels.groups.frames.rotation.clone(), labels.groups.frames.translation};
  groups.rotation.slice(-1, 1).mul_(
      symmetry.masked_fill(~renamed.unsqueeze(1), 1).unflatten(1, {-1, 1, 1}));
  return {renamed, truth.gather(torch::where(renamed.unsqueeze(1), equivalent, slots)), groups};
}

}  // namespace pleat::loss
