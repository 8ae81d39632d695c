#include "predict/alphafold_features.h"

#include "base/error.h"
#include "bio/residues.h"
#include "model/template_embedder.h"

namespace pleat {
namespace {

/// One pass's slice of each array, checked.
class Slice {
 public:
  Slice(const TensorFile& file, int64_t pass, int64_t passes)
      : file_(file), pass_(pass), passes_(passes) {}

  bool has(std::string_view name) const { return file_.tensors.contains(name); }

  Tensor reals(std::string_view name, std::vector<int64_t> shape) const {
    const Tensor values = get(name, std::move(shape)).to(torch::kFloat32);
    if (!values.isfinite().all().item<bool>()) {
      fail("{}: {} holds values that are not finite", file_.path, name);
    }
    return values;
  }

  Tensor integers(std::string_view name, std::vector<int64_t> shape) const {
    return get(name, std::move(shape)).to(torch::kInt64);
  }

  Tensor classes(std::string_view name, std::vector<int64_t> shape, int64_t count) const {
    const Tensor values = integers(name, std::move(shape));
    if (((values < 0) | (values >= count)).any().item<bool>()) {
      fail("{}: {} holds values outside 0 to {}", file_.path, name, count - 1);
    }
    return values;
  }

 private:
  Tensor get(std::string_view name, std::vector<int64_t> shape) const {
    shape.insert(shape.begin(), passes_);
    return file_.at(name, shape)[pass_];
  }

  const TensorFile& file_;
  int64_t pass_;
  int64_t passes_;
};

MsaSample read_msa(const Slice& slice, int64_t residues) {
  MsaSample sample{.mask = slice.reals("msa_mask", {-1, residues}),
                   .extra_mask = slice.reals("extra_msa_mask", {-1, residues})};
  const std::vector<int64_t> centres = sample.mask.sizes().vec();
  const std::vector<int64_t> extra = sample.extra_mask.sizes().vec();
  sample.features = slice.reals("msa_feat", {centres[0], residues, kMsaFeatures});
  if (slice.has("true_msa")) {
    sample.true_tokens = slice.classes("true_msa", centres, bio::kTokens).to(torch::kUInt8);
    sample.corrupted = slice.reals("bert_mask", centres);
  }
  sample.extra_tokens = slice.classes("extra_msa", extra, bio::kTokens).to(torch::kUInt8);
  sample.extra_deletions = torch::stack(
      {slice.reals("extra_has_deletion", extra), slice.reals("extra_deletion_value", extra)}, -1);
  return sample;
}

Templates read_templates(const Slice& slice, int64_t residues) {
  const Tensor mask = slice.reals("template_mask", {-1});
  const int64_t count = mask.size(0);
  return {.mask = mask,
          .type = slice.classes("template_aatype", {count, residues}, kTemplateTypes),
          .atom37 = {slice.reals("template_all_atom_positions", {count, residues, bio::kAtom37, 3}),
                     slice.reals("template_all_atom_masks", {count, residues, bio::kAtom37})}};
}

}  // namespace

Batch from_alphafold_features(const TensorFile& file) {
  if (file.tensors.contains("asym_id")) {
    fail("{}: these are AlphaFold-Multimer features; Pleat runs the monomer model", file.path);
  }
  const Tensor& types = file.at("aatype", {-1, -1});
  const int64_t passes = types.size(0);
  const int64_t residues = types.size(1);
  if (file.at("msa_mask").numel() == 0 || file.at("extra_msa_mask").numel() == 0 ||
      !file.at("seq_mask", types.sizes()).any().item<bool>()) {
    fail("{}: the features are empty", file.path);
  }
  const Slice first(file, 0, passes);
  Batch batch{.residues = {.type = first.classes("aatype", {residues}, bio::kResidueTypes),
                           .index = first.integers("residue_index", {residues}),
                           .mask = first.reals("seq_mask", {residues})}};
  for (int64_t pass = 0; pass < passes; ++pass) {
    batch.msa.push_back(read_msa(Slice(file, pass, passes), residues));
  }
  if (first.has("template_aatype")) {
    batch.templates = read_templates(first, residues);
  }
  if (first.has("all_atom_positions")) {
    const Atoms atom37{first.reals("all_atom_positions", {residues, bio::kAtom37, 3}),
                       first.reals("all_atom_mask", {residues, bio::kAtom37})};
    const float resolution =
        first.has("resolution") ? first.reals("resolution", {}).item<float>() : 0;
    batch.labels.emplace(batch.residues.type, atom37, resolution);
  }
  return batch;
}

}  // namespace pleat
