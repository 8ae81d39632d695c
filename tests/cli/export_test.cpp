#include "tests/cli/program.h"
#include "weights/checkpoints.h"
#include "weights/npz.h"
#include "weights/weights.h"

namespace pleat::testing {
namespace {

namespace fs = std::filesystem;

class Export : public Program {
 protected:
  void expect_tensors(const Path& file, const NamedTensors& expected) const {
    const TensorFile actual = read_weights(scratch / file).parameters;
    EXPECT_EQ(actual.tensors.size(), expected.size());
    for (const auto& [name, tensor] : expected) {
      EXPECT_TRUE(actual.at(name).dtype() == tensor.dtype() && actual.at(name).equal(tensor))
          << name;
    }
  }

  const Path fixture = source_file("tests/parity/fixture");
  const Path openfold = source_file("tests/weights/openfold/checkpoint.ckpt");
  const Path run = source_file("tests/weights/format_1");
};

TEST_F(Export, ExportedWeightsPredictTheSame) {
  succeed({"export", fixture / "params.npz", "--out", "w.safetensors",
           "model.structure_module.layers=4"});
  succeed({"export", "w.safetensors", "--format", "alphafold", "--out", "w.npz"});
  const TensorFile exported = read_npz(scratch / "w.npz");
  for (const auto& [key, array] : read_npz(fixture / "params.npz").tensors) {
    EXPECT_TRUE(exported.at(key).equal(array)) << key;
  }
  succeed({"predict", fixture / "features.npz", "--weights", fixture / "params.npz", "--out", "out",
           "model.structure_module.layers=4"});
  succeed({"predict", fixture / "features.npz", "--weights", "w.npz", "--out", "again"});
  EXPECT_EQ(json("again/features/confidence.json"), json("out/features/confidence.json"));
  EXPECT_EQ(json("w.npz.json")["model.heads.structure_module.num_layer"], 4);
}

TEST_F(Export, ARoundTripThroughEveryFormatKeepsEachBitAndSetting) {
  succeed({"export", openfold, "--out", "first.safetensors"});
  const Outcome narrow =
      pleat({"export", "first.safetensors", "--format", "alphafold", "--out", "w.npz"});
  EXPECT_THAT(narrow.err, ::testing::HasSubstr("AlphaFold's code cannot run it"));
  EXPECT_FALSE(fs::exists(scratch / "w.npz.json"));
  succeed({"export", "w.npz", "--out", "w.pt"});  // The extension names the format.
  succeed({"export", "w.pt", "--out", "last.safetensors"});
  EXPECT_TRUE(read_file(scratch / "last.safetensors") == read_file(scratch / "first.safetensors"));
  EXPECT_EQ(json("w.pt.json")["model.structure_module.no_blocks"], 3);
  const auto description = nlohmann::json::parse(succeed({"inspect", "w.pt", "--json"}));
  EXPECT_EQ(description["config"]["model.structure_module.layers"], 3);
}

TEST_F(Export, RawWeightsAreTheOptimisersOwn) {
  const TensorFile checkpoint = read_safetensors(checkpoint_path(run, 2));
  NamedTensors averaged;
  NamedTensors raw;
  for (const auto& [name, tensor] : checkpoint.tensors) {
    if (!name.starts_with("trainer/")) {
      averaged[name] = tensor;
      raw[name] = checkpoint.at("trainer/weights/" + name);
    }
  }
  EXPECT_FALSE(raw.at("heads.distogram.bias").equal(averaged.at("heads.distogram.bias")));
  succeed({"export", run, "--out", "averaged.safetensors"});
  expect_tensors("averaged.safetensors", averaged);
  succeed({"export", run, "--raw", "--out", "raw.safetensors"});
  expect_tensors("raw.safetensors", raw);
  expect_refusal({"export", "averaged.safetensors", "--raw", "--out", "w.safetensors"},
                 {"averaged.safetensors", "no raw weights"});
}

TEST_F(Export, Bfloat16IsRoundedOnceWhereTheFormatHasIt) {
  NamedTensors rounded = read_weights(openfold).parameters.tensors;
  for (auto& [name, tensor] : rounded) {
    tensor = tensor.to(torch::kBFloat16);
  }
  succeed({"export", openfold, "--format", "openfold", "--precision", "bfloat16", "--out", "w.pt"});
  expect_tensors("w.pt", rounded);
  succeed({"export", "w.pt", "--precision", "bfloat16", "--out", "w.safetensors"});
  expect_tensors("w.safetensors", rounded);
  expect_refusal(
      {"export", "w.pt", "--format", "alphafold", "--precision", "bfloat16", "--out", "w.npz"},
      {"w.npz", "float32 only"});
}

TEST_F(Export, AFormatThatCannotHoldTheModelSaysWhyAndWritesNothing) {
  expect_refusal({"export", fixture / "params.npz", "--format", "openfold", "--out", "out/w.pt"},
                 {"model.single_channels=19", "model.structure_module.channels=17"});
  expect_refusal({"export", run, "--format", "openfold", "--out", "out/w.pt"},
                 {"model.structure_module.transition_layers=1", "safetensors"});
  expect_refusal({"export", run, "--format", "openfold", "--out", "out/w.npz"}, {".pt"});
  expect_refusal({"export", run, "--out", "out/w"}, {".safetensors, .npz"});
  EXPECT_FALSE(fs::exists(scratch / "out"));
}

TEST_F(Export, TheSmallPresetIsAModelThatBothPeersRun) {
  succeed({"train", source_file("configs/small.yaml"), "--out", "run", "data.root=" + demo_data,
           "train.steps=1", "data.crop_size=16", "data.valid=none"});
  succeed({"export", "run", "--format", "alphafold", "--out", "w.npz"});
  succeed({"export", "run", "--format", "openfold", "--out", "w.pt"});
  EXPECT_TRUE(fs::exists(scratch / "w.npz.json") && fs::exists(scratch / "w.pt.json"));
}

}  // namespace
}  // namespace pleat::testing
