#pragma once

#include "bio/residues.h"
#include "data/batch.h"
#include "model/distance_bins.h"
#include "model/variant.h"

/// What the model reads of a template.
namespace pleat {

/// Residue types, unknown and gap.
inline constexpr int64_t kTemplateTypes = 22;

/// The widths of the pair features that follow the distance bins: whether both residues have a
/// beta carbon, the types of the second and of the first, the direction from the first to the
/// second as x, y and z, and whether both have a backbone.
inline constexpr std::array<int64_t, 7> kTemplatePairWidths{
    1, kTemplateTypes, kTemplateTypes, 1, 1, 1, 1};
inline constexpr int64_t kTemplatePairFeatures = 5 + 2 * kTemplateTypes;

/// [residue, residue, feature] of one template. The monomer's directions are zero.
Tensor monomer_pair_features(const Tensor& types, const Atoms& atom37, const DistanceBins& bins,
                             torch::Dtype dtype);
/// The same, with no geometry between residues that differ in `chain` [residue].
Tensor multimer_pair_features(const Tensor& types, const Atoms& atom37, const Tensor& chain,
                              const DistanceBins& bins, torch::Dtype dtype);

/// Rows that join the MSA.
struct TemplateRows {
  Tensor values;  ///< [template, residue, channel]
  Tensor mask;    ///< [template, residue]
};

/// The residue type, then all torsions twice over or the multimer's chi angles, then their mask.
TemplateRows torsion_features(const Templates& templates, Variant variant);

constexpr int64_t count_torsion_features(Variant variant) {
  return kTemplateTypes +
         (variant == Variant::kMultimer ? 3 * bio::kChiAngles : 5 * bio::kTorsions);
}

}  // namespace pleat
