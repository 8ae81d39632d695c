#include "predict/alphafold_features.h"

#include "base/error.h"
#include "bio/residues.h"
#include "data/complex.h"
#include "data/features.h"
#include "model/template_features.h"
#include "weights/name_prefixes.h"

namespace pleat {
namespace {

/// Each array whole, or one pass's slice of it, checked.
class Slice {
 public:
  explicit Slice(const TensorFile& file) : file_(file) {}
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
    if (!pass_) {
      return file_.at(name, shape);
    }
    shape.insert(shape.begin(), passes_);
    return file_.at(name, shape)[*pass_];
  }

  const TensorFile& file_;
  std::optional<int64_t> pass_;
  int64_t passes_ = 0;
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

/// What the multimer's own sampler gave one pass.
MsaSample read_recorded_msa(const Slice& slice, int64_t residues) {
  MsaSample sample{.mask = slice.reals("sampled/msa_mask", {-1, residues}),
                   .extra_mask = slice.reals("sampled/extra_msa_mask", {-1, residues})};
  sample.features = slice.reals("sampled/msa_feat", {sample.mask.size(0), residues, kMsaFeatures});
  const Tensor extra = slice.reals("sampled/extra_msa_feat",
                                   {sample.extra_mask.size(0), residues, bio::kTokens + 2});
  sample.extra_tokens = extra.slice(-1, 0, bio::kTokens).argmax(-1).to(torch::kUInt8);
  sample.extra_deletions = extra.slice(-1, bio::kTokens).contiguous();
  return sample;
}

Templates read_templates(const Slice& slice, std::string_view atom_mask, int64_t residues) {
  const Tensor type = slice.classes("template_aatype", {-1, residues}, kTemplateTypes);
  const int64_t count = type.size(0);
  const Atoms atom37{slice.reals("template_all_atom_positions", {count, residues, bio::kAtom37, 3}),
                     slice.reals(atom_mask, {count, residues, bio::kAtom37})};
  return {.mask = slice.has("template_mask") ? slice.reals("template_mask", {count})
                                             : atom37.mask.amax({1, 2}),
          .type = type,
          .atom37 = atom37};
}

Residues read_residues(const Slice& slice, int64_t count) {
  const auto numbers = [&](std::string_view name) {  // The multimer's count from 1.
    return slice.has("asym_id") ? slice.integers(name, {count}) - 1
                                : torch::zeros({count}, torch::kInt64);
  };
  return {.type = slice.classes("aatype", {count}, bio::kResidueTypes),
          .index = slice.integers("residue_index", {count}),
          .mask = slice.reals("seq_mask", {count}),
          .chain = numbers("asym_id"),
          .entity = numbers("entity_id"),
          .copy = numbers("sym_id")};
}

/// The file must have a real residue, a real row in `msa_mask`, and rows in `others`.
void require_content(const TensorFile& file, std::string_view msa_mask,
                     std::initializer_list<std::string_view> others = {}) {
  const auto is_empty = [&](std::string_view name) { return file.at(name).numel() == 0; };
  if (!file.at("seq_mask").any().item<bool>() || !(file.at(msa_mask) > 0).any().item<bool>() ||
      std::ranges::any_of(others, is_empty)) {
    fail("{}: the features are empty", file.path);
  }
}

Batch read_multimer(const TensorFile& file) {
  const int64_t residues = file.at("aatype", {-1}).size(0);
  require_content(file, "sampled/msa_mask", {"sampled/extra_msa_mask"});
  const Slice whole(file);
  Batch batch{.residues = read_residues(whole, residues)};
  const int64_t passes = file.at("sampled/msa_mask", {-1, -1, residues}).size(0);
  for (int64_t pass = 0; pass < passes; ++pass) {
    batch.msa.push_back(read_recorded_msa(Slice(file, pass, passes), residues));
  }
  if (whole.has("template_aatype")) {
    batch.templates = read_templates(whole, "template_all_atom_mask", residues);
  }
  return batch;
}

template <typename Value>
std::vector<Value> to_vector(const Tensor& tensor) {
  const Tensor values = tensor.to(c10::CppTypeToScalarType<Value>::value).contiguous();
  return {values.const_data_ptr<Value>(), values.const_data_ptr<Value>() + values.numel()};
}

/// Without the rows that are padding, and with only these `columns`.
bio::Alignment read_whole_msa(const Slice& slice, int64_t residues, const Tensor& columns) {
  const Tensor is_real = slice.reals("msa_mask", {-1, residues}) > 0;
  const std::vector<int64_t> shape = is_real.sizes().vec();
  const Tensor rows = is_real.any(1).nonzero();
  const Tensor tokens = slice.classes("msa", shape, bio::kMaskToken).where(is_real, bio::kGap);
  const Tensor deletions = slice.reals("deletion_matrix", shape).clamp(0, UINT16_MAX) * is_real;
  return {.tokens = to_vector<bio::Token>(tokens.index({rows, columns})),
          .deletions = to_vector<uint16_t>(deletions.index({rows, columns}))};
}

Example read_unsampled_multimer(const TensorFile& file) {
  const int64_t count = file.at("aatype", {-1}).size(0);
  require_content(file, "msa_mask");
  const Slice whole(file);
  const Residues residues = read_residues(whole, count);
  const Tensor real = residues.mask.nonzero().squeeze(1);
  const auto unpadded = [&](const Tensor& values) { return values.index_select(0, real); };

  Example example{.name = file.path.string(),
                  .alignment = read_whole_msa(whole, count, real),
                  .chains = chains_of(residues)};
  const std::vector types = to_vector<bio::Token>(unpadded(residues.type));
  for (const bio::Token type : types) {
    example.alignment.query += bio::kLetters[type];
  }
  example.structure = {
      .id = example.chains.front().id,  // It has no atoms, and keeps the numbering.
      .sequence = example.alignment.query,
      .residues = std::vector<bio::ResidueAtoms>(types.size()),
      .components = bio::standard_components(types),
      .residue_index = to_vector<int32_t>(unpadded(residues.index))};
  if (whole.has("template_aatype")) {
    const auto [mask, type, atom37] = read_templates(whole, "template_all_atom_mask", count);
    for (int64_t t = 0; t < mask.size(0); ++t) {
      example.templates.push_back(
          {to_vector<bio::Token>(unpadded(type[t])),
           to_residues({unpadded(atom37.positions[t]), unpadded(atom37.mask[t])})});
    }
  }
  return example;
}

Batch read_monomer(const TensorFile& file) {
  const Tensor& types = file.at("aatype", {-1, -1});
  const int64_t passes = types.size(0);
  const int64_t residues = types.size(1);
  require_content(file, "msa_mask", {"aatype", "extra_msa_mask"});
  const Slice first(file, 0, passes);
  Batch batch{.residues = read_residues(first, residues)};
  for (int64_t pass = 0; pass < passes; ++pass) {
    batch.msa.push_back(read_msa(Slice(file, pass, passes), residues));
  }
  if (first.has("template_aatype")) {
    batch.templates = read_templates(first, "template_all_atom_masks", residues);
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

}  // namespace

Batch from_alphafold_features(const TensorFile& file) {
  return file.tensors.contains("asym_id") ? read_multimer(file) : read_monomer(file);
}

std::variant<Example, Batch> input_from_alphafold_features(const TensorFile& file) {
  if (file.tensors.contains("asym_id") && !has_prefix(file, "sampled/")) {
    return read_unsampled_multimer(file);
  }
  return from_alphafold_features(file);
}

std::vector<ChainSpan> chains_of(const Residues& residues) {
  const Tensor is_real = residues.mask != 0;
  const std::vector numbers = to_vector<int64_t>(residues.chain.masked_select(is_real).cpu());
  const std::vector entities = to_vector<int64_t>(residues.entity.masked_select(is_real).cpu());
  std::vector<ChainSpan> chains;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i == 0 || numbers[i] != numbers[i - 1]) {
      chains.push_back({.id = chain_letters(std::ssize(chains)), .entity = entities[i]});
    }
    ++chains.back().length;
  }
  return chains;
}

}  // namespace pleat
