#include "predict/target_input.h"

#include "data/record.h"
#include "predict/alphafold_features.h"
#include "predict/coverage.h"
#include "weights/named_tensors.h"

namespace pleat {
namespace {

bio::Assembly outline(const Example& example) { return assembly_of(example); }

bio::Assembly outline(const TokenizedExample& example) {
  const size_t atoms = example.tokens.atoms.size();
  return bio::with_positions(example.assembly, example.tokens, std::vector<bio::Vec3>(atoms),
                             std::vector<float>(atoms));
}

bio::Assembly outline(const Batch& batch) {
  const Tensor real = batch.residues.mask != 0;
  const Tensor types = batch.residues.type.masked_select(real);
  const Tensor indices = batch.residues.index.masked_select(real);
  bio::Chain joined;
  for (int64_t i = 0; i < types.size(0); ++i) {
    joined.sequence += bio::kLetters[types[i].item<int64_t>()];
    joined.residue_index.push_back(indices[i].item<int32_t>());
  }
  return bio::to_assembly({split_chains(joined, chains_of(batch.residues))});
}

void add(Fingerprint& print, const std::ranges::contiguous_range auto& values) {
  print.digest.add(values);
  print.bytes += static_cast<int64_t>(std::span(values).size_bytes());
}

Fingerprint fingerprint(const Example& example) {
  Fingerprint print;
  for (const ChainSpan& chain : chains_of(example)) {
    print.digest.add(chain.id).add(std::array{chain.length});
  }
  print.digest.add(example.alignment.query);
  add(print, example.alignment.tokens);
  add(print, example.alignment.deletions);
  add(print, example.row_entities);
  for (const bio::Template& each : example.templates) {
    print.digest.add(each.types).add_atoms(each.residues);
    print.bytes += static_cast<int64_t>(std::span(each.residues).size_bytes());
  }
  return print;
}

/// The dictionary is among the weights' settings.
Fingerprint fingerprint(const TokenizedExample& example) {
  Fingerprint print = fingerprint(example.by_token);
  add(print, to_bytes(example.assembly));
  return print;
}

Fingerprint fingerprint(Batch batch) {
  Fingerprint print;
  for (const Tensor* tensor : batch.tensors()) {
    print.digest.add(tensor->sizes().vec());
    add(print, bytes_of(tensor->contiguous()));
  }
  return print;
}

std::span<const bio::Token> alignment_rows(const Example& example) {
  return example.alignment.tokens;
}

std::span<const bio::Token> alignment_rows(const TokenizedExample& example) {
  return alignment_rows(example.by_token);
}

/// [row, residue]: those that the first pass reads, without padding.
std::vector<bio::Token> alignment_rows(const Batch& batch) {
  const MsaSample& msa = batch.msa.front();
  const Tensor centres = msa.true_tokens.defined()
                             ? msa.true_tokens
                             : msa.features.slice(-1, 0, bio::kTokens).argmax(-1).to(torch::kUInt8);
  const Tensor mask = torch::cat({msa.mask, msa.extra_mask}) > 0;
  const Tensor is_real = mask.any(1);
  is_real[0] = true;  // The query's
  const Tensor rows = torch::cat({centres, msa.extra_tokens})
                          .masked_fill(~mask, bio::kGap)
                          .index_select(0, is_real.nonzero().squeeze(1))
                          .index_select(1, batch.residues.mask.nonzero().squeeze(1))
                          .contiguous();
  const auto* first = rows.const_data_ptr<bio::Token>();
  return {first, first + rows.numel()};
}

}  // namespace

bio::Assembly outline_of(const TargetInput& input) {
  return std::visit([](const auto& each) { return outline(each); }, input);
}

std::vector<report::ChainLength> chains_of(const TargetInput& input) {
  const auto* batch = std::get_if<Batch>(&input);
  const auto* tokenized = std::get_if<MolecularInput>(&input);
  std::vector<report::ChainLength> chains;
  for (const ChainSpan& chain :
       batch ? chains_of(batch->residues)
             : chains_of(tokenized ? tokenized->by_token : std::get<Example>(input))) {
    chains.push_back({chain.id, chain.length});
  }
  return chains;
}

Fingerprint fingerprint_of(const TargetInput& input) {
  return std::visit([](const auto& each) { return fingerprint(each); }, input);
}

std::string coverage_picture(const report::Subject& subject, const TargetInput& input) {
  const Coverage coverage = std::visit(
      [&](const auto& each) { return Coverage(alignment_rows(each), subject.chains); }, input);
  return report::coverage_picture(subject, coverage.identity, coverage.sequences, coverage.depth);
}

}  // namespace pleat
