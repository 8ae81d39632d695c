#include <numeric>

#include <fmt/ranges.h>

#include "base/text.h"
#include "bio/fasta.h"
#include "predict/alphafold_features.h"
#include "tests/parity/reference.h"
#include "train/config.h"
#include "weights/alphafold_format.h"
#include "weights/foreign_names.h"

namespace pleat::testing {
namespace {

Path reference(const Path& name) { return shared_file("reference/alphafold2/monomer_ptm" / name); }

/// The batch of the raw files with rows in file order and nothing corrupted.
Batch unsampled_batch() {
  const std::string sequence = bio::read_fasta(reference("raw/query.fasta")).at(0).chains.at(0);
  const auto length = std::ssize(sequence);
  const Example example{
      .alignment = read_alignment_of(sequence, "query.fasta", reference("raw/query.a3m")),
      .templates = bio::read_templates(reference("raw/templates.json"), reference("raw"), sequence)
                       .templates};
  MsaPlan plan{
      .order = std::vector<int64_t>(example.alignment.depth()), .centres = 11, .extra_rows = 19};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  Batch batch = make_batch(example, {.templates = 3}, {.pad = true});
  const Centres centres = corrupt_centres(example.alignment, plan, Seed());
  batch.msa = {make_msa_sample(example, plan, centres, {0, length, length})};
  return batch;
}

TEST(SharedFeatures, RawFilesGiveTheOfficialPipelinesFeatures) {
  Batch actual = unsampled_batch();
  Batch expected = from_alphafold_features(read_npz(reference("features_unsampled.npz")));
  MsaSample& sample = expected.msa.at(0);
  for (Tensor* rows : {&sample.features, &sample.mask, &sample.true_tokens, &sample.corrupted}) {
    EXPECT_FALSE(rows->slice(0, 11).any().item<bool>());  // The file's last two rows are padding.
    *rows = rows->slice(0, 0, 11);
  }
  ASSERT_EQ(actual.tensors().size(), expected.tensors().size());
  for (size_t index = 0; index < actual.tensors().size(); ++index) {
    EXPECT_TRUE(near(*actual.tensors()[index], *expected.tensors()[index], 1e-6)) << index;
  }
}

TEST(SharedFeatures, RawFilesGiveTheOfficialStructure) {
  Weights weights = read_weights(reference("params.npz"));
  weights.card.model.structure_module.layers = 3;
  AlphaFold model = build_model(weights, torch::kCPU);
  const Batch batch = unsampled_batch();
  const TensorFile expected = read_npz(reference("outputs.npz"));
  for (const int64_t recycles : {0, 1}) {
    const Atoms atoms =
        to_atom37(batch.residues.type, model(batch, recycles, Context()).fold.atom14);
    EXPECT_TRUE(near(atoms.positions,
                     expected.at(fmt::format("unsampled_recycle{}/final_atom_positions", recycles)),
                     1e-3));
  }
}

TEST(SharedFeatures, LabelsFromTheRawStructureAreTheReferences) {
  const bio::Structure structure = bio::read_structure(reference("raw/2q2k.cif"));
  const bio::Chain& chain = *std::ranges::find(structure.chains, "A", &bio::Chain::id);
  const Atoms atoms = to_atoms(chain.residues, {0, 70, 70});
  const TensorFile expected = read_npz(reference("features.npz"));
  EXPECT_TRUE(near(atoms.positions, expected.at("all_atom_positions")[0], 0));
  EXPECT_TRUE(near(atoms.mask, expected.at("all_atom_mask")[0], 0));
}

TEST(SharedShapes, OfficialPresetsHaveExactlyTheOfficialNamesAndShapes) {
  for (const auto& [preset, official] : {std::pair{"initial_training", "model_1"},
                                         {"finetuning", "model_1"},
                                         {"finetuning_ptm", "model_1_ptm"},
                                         {"finetuning_no_templates_ptm", "model_3_ptm"},
                                         {"multimer", "model_1_multimer_v3"}}) {
    RunConfig config;
    Settings(config).read(source_file(fmt::format("configs/{}.yaml", preset)));
    ModelConfig& model = config.card.model;
    const TensorFile file{.tensors = to_alphafold(parameters_of(*AlphaFold(model)), model)};
    std::vector<std::string> rows;
    for (const auto& [key, array] : file.tensors) {
      rows.push_back(fmt::format("{}\t{}\t{}", key, fmt::join(array.sizes(), ","), array.numel()));
    }
    const std::string table =
        read_text(shared_file(fmt::format("reference/alphafold2/shapes/{}.tsv", official)));
    std::vector<std::string_view> expected = lines(table);
    std::erase_if(expected, [](std::string_view row) { return !row.starts_with(kAlphaFoldRoot); });
    std::ranges::sort(expected);
    EXPECT_THAT(rows, ::testing::ElementsAreArray(expected)) << preset;

    ModelConfig inferred = infer_alphafold_config(file);
    EXPECT_THAT(Settings(inferred).differences(Settings(model)), ::testing::IsEmpty()) << preset;
  }
}

}  // namespace
}  // namespace pleat::testing
