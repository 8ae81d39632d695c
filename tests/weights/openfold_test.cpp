#include "predict/alphafold_features.h"
#include "tests/torch_support/tensors.h"
#include "weights/export.h"
#include "weights/npz.h"
#include "weights/openfold_format.h"
#include "weights/torch_file.h"

namespace pleat::testing {
namespace {

// tools/peers/make_openfold_fixture.py writes these files. The raw weights have the older names.
class OpenFold : public ::testing::Test {
 protected:
  TensorFile state_dict(WeightsSet set) const {
    return {plain, openfold_state_dict(read_torch_file(checkpoint), set).value().tensors};
  }

  const Path checkpoint = source_file("tests/weights/openfold/checkpoint.ckpt");
  Scratch scratch;
  const Path plain = scratch / "plain.pt";
};

TEST_F(OpenFold, BothSetsOfATrainingCheckpointGiveItsCoordinates) {
  const TensorFile expected = read_npz(checkpoint.parent_path() / "positions.npz");
  const Batch batch =
      from_alphafold_features(read_npz(source_file("tests/parity/fixture/features.npz")));
  const torch::NoGradGuard no_gradients;
  for (const auto& [set, name] :
       {std::pair(WeightsSet::kAveraged, "averaged"), {WeightsSet::kRaw, "raw"}}) {
    const Fold fold =
        build_model(read_weights(checkpoint, set), torch::kCPU)(batch, 0, Context{}).fold;
    const Atoms atoms = to_atom37(batch.residues.type, fold.atom14);
    EXPECT_TRUE(near(atoms.positions, expected.at(name), 1e-3, batch.residues.mask)) << name;
  }
}

TEST_F(OpenFold, ExportGivesBackItsOwnStateDict) {
  const TensorFile exported = to_file(read_weights(checkpoint), WeightsFormat::kOpenFold, plain);
  const TensorFile expected = state_dict(WeightsSet::kAveraged);
  EXPECT_EQ(exported.tensors.size(), expected.tensors.size());
  for (const auto& [name, tensor] : expected.tensors) {
    EXPECT_TRUE(exported.at(name).equal(tensor)) << name;
  }
}

TEST_F(OpenFold, ExportLeavesAnotherConfigAloneAndWritesNothing) {
  const Weights weights = read_weights(checkpoint);
  const Path config = scratch.write("plain.pt.json", "mine");
  for (const WeightsFormat format : {WeightsFormat::kOpenFold, WeightsFormat::kAlphaFold}) {
    EXPECT_THAT([&] { export_weights(weights, format, torch::kFloat32, plain); },
                FailsWith("plain.pt.json", "already exists"));
  }
  EXPECT_EQ(read_file(config), "mine");
  EXPECT_FALSE(std::filesystem::exists(plain));
}

TEST_F(OpenFold, ADeepSpeedFolderGivesTheModelOfItsLatestTag) {
  const Path folder = scratch.write("0-1.ckpt/latest", "checkpoint").parent_path();
  scratch.write("0-1.ckpt/checkpoint/mp_rank_00_model_states.pt", read_file(checkpoint));
  const char* name = "heads.distogram.bias";
  const Tensor expected = read_weights(checkpoint).parameters.at(name);
  for (const Path& path : {folder, folder / "checkpoint"}) {
    EXPECT_TRUE(read_weights(path).parameters.at(name).equal(expected)) << path;
  }
}

TEST_F(OpenFold, APlainStateDictShowsAllThatShapesCan) {
  ModelConfig stated = read_weights(checkpoint).card.model;
  for (const WeightsSet set : {WeightsSet::kAveraged, WeightsSet::kRaw}) {
    write_torch_file(state_dict(set));
    ::testing::internal::CaptureStderr();
    ModelConfig inferred = read_weights(plain).card.model;
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("pointwise_heads"));
    EXPECT_THAT(
        Settings(inferred).differences(Settings(stated)),
        ::testing::ElementsAre("templates.pointwise_heads", "templates.pointwise_head_channels",
                               "structure_module.layers", "structure_module.length_unit"));
  }
  EXPECT_THAT([&] { read_weights(plain, WeightsSet::kRaw); }, FailsWith("no raw weights"));
}

TEST_F(OpenFold, AMismatchNamesTheTensorAsTheFileDoes) {
  const auto loading = [&](const std::string& name, const Tensor& replacement) {
    TensorFile file = state_dict(WeightsSet::kRaw);
    file.tensors.erase(name);
    if (replacement.defined()) {
      file.tensors[name] = replacement;
    }
    write_torch_file(file);
    return [&] { read_weights(plain); };
  };
  for (const char* name :
       {"evoformer.blocks.1.core.tri_mul_in.linear_z.bias", "input_embedder.linear_tf_z_i.weight",
        "structure_module.ipa.linear_q_points.bias", "aux_heads.tm.linear.weight"}) {
    EXPECT_THAT(loading(name, {}), FailsWith(name, "missing"));
    EXPECT_THAT(loading(name, torch::zeros({13})), FailsWith(name, "shape"));
    EXPECT_THAT(loading(name, torch::zeros({13, 22})), FailsWith(name, "shape"));
  }
  const Tensor one = torch::ones({1});
  EXPECT_THAT(loading("extra.weight", one), FailsWith("extra.weight", "no place"));
  EXPECT_THAT(loading("structure_module.ipa.linear_k.weight", one),
              FailsWith("linear_k.weight", "no place"));
}

TEST_F(OpenFold, AFileOfTwoModelsIsRefused) {
  const Tensor one = torch::ones({1});
  write_torch_file(
      {plain, {{"student/structure_module.a", one}, {"teacher/structure_module.a", one}}});
  EXPECT_THAT([&] { read_weights(plain); }, FailsWith("several models", "student/", "teacher/"));
}

TEST_F(OpenFold, AnotherModelsFileIsRefused) {
  write_torch_file({plain, {{"layer.weight", torch::ones({2, 2})}}});
  EXPECT_THAT([&] { read_weights(plain); }, FailsWith("plain.pt", "no state dict of OpenFold"));
}

}  // namespace
}  // namespace pleat::testing
