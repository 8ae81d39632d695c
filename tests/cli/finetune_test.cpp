#include "tests/cli/program.h"
#include "weights/safetensors.h"
#include "weights/weights.h"

namespace pleat::testing {
namespace {

using ::testing::HasSubstr;

/// Starts from the run "base", which has no PAE head.
class FineTune : public Program {
 protected:
  FineTune() {
    succeed(train("base", {"train.steps=3", "model.heads.pae=false"}));
    base = read_weights(scratch / "base").parameters.tensors;
  }

  static Arguments tune(Arguments overrides) {
    overrides.emplace_back("train.initial_weights=base");
    return train("tuned", overrides);
  }

  NamedTensors base;
};

TEST_F(FineTune, FrozenWeightsStayWhileThoseBeforeAndAfterThemLearn) {
  for (const char* memory : {"train.activation_gib=0", "train.activation_gib=1"}) {
    std::filesystem::remove_all(scratch / "tuned");
    succeed(tune({"train.freeze=extra_msa,evoformer.blocks.0", "train.weight_decay=0.1", memory}));
    const NamedTensors tuned = checkpoint("tuned", 2);
    const auto stayed = [&](const std::string& name) {
      return tuned.at(name).equal(base[name]) &&
             tuned.at("trainer/weights/" + name).equal(base[name]);
    };
    for (const auto& [name, tensor] : base) {
      if (name.starts_with("extra_msa.") || name.starts_with("evoformer.blocks.0.")) {
        EXPECT_TRUE(stayed(name)) << name;
      }
    }
    for (const char* name : {"input_embedder.left.bias", "heads.distogram.bias",
                             "evoformer.blocks.1.pair_transition.norm.bias"}) {
      EXPECT_FALSE(stayed(name)) << name;
    }
  }
}

TEST_F(FineTune, AnExportHoldsTheAdaptersMergedAndPredictsAsTheRunDoes) {
  succeed(tune({"train.freeze=*", "train.lora.parameters=evoformer,structure_module",
                "train.lora.rank=2", "train.lora.alpha=4", "train.average_decay=0"}));
  succeed({"export", "tuned", "--out", "merged.safetensors"});
  const NamedTensors state = checkpoint("tuned", 2);
  const NamedTensors merged = read_safetensors(scratch / "merged.safetensors").tensors;
  ASSERT_EQ(merged.size(), base.size());
  for (const auto& [name, tensor] : base) {
    const std::string adapter = "trainer/lora/" + name;
    const Tensor expected =
        state.contains(adapter + "/up")
            ? tensor + 2 * state.at(adapter + "/up").mm(state.at(adapter + "/down"))
            : tensor;
    EXPECT_TRUE(near(merged.at(name), expected, 1e-6)) << name;
  }
  const auto predict = [&](const std::string& weights) {
    succeed({"predict", demo_data + "/query.a3m", "--weights", weights, "--out", weights + "-out"});
    return read_file(Path(*std::filesystem::directory_iterator(scratch / (weights + "-out"))) /
                     "model.cif");
  };
  const std::string model = predict("merged.safetensors");
  EXPECT_EQ(model, predict("tuned"));
  EXPECT_NE(model, predict("base"));
}

TEST_F(FineTune, NewHeadsStartAtRandomAndTheAverageAtTheLoadedWeights) {
  Arguments arguments =
      tune({"train.learning_rate=0", "model.heads.pae=true", "model.heads.distogram.count=20",
            "train.reinitialize=structure_module.backbone_update", "data.valid=valid.txt"});
  EXPECT_THAT(pleat(arguments).err,
              HasSubstr("random weights in heads.distogram, heads.pae, structure_module"));
  const NamedTensors tuned = checkpoint("tuned", 2);
  for (const auto& [name, tensor] : base) {
    const bool is_new = name.starts_with("heads.distogram.") ||
                        name.starts_with("structure_module.backbone_update.");
    EXPECT_EQ(tuned.at(name).equal(tensor), !is_new) << name;
  }
  std::filesystem::remove_all(scratch / "base");  // A resumed run no longer needs them.
  arguments.emplace_back("train.steps=3");
  succeed(arguments);
}

TEST_F(FineTune, TheArchitectureComesFromTheWeights) {
  const Path config = scratch.write("tune.yaml", R"(
data: {crop_size: 16, msa_rows: 4, extra_rows: 4, valid: none}
train: {initial_weights: base, steps: 1}
)");
  succeed({"train", config, "data.root=" + demo_data, "--out", "tuned"});
  EXPECT_EQ(read_weights(scratch / "tuned").card.model.pair_channels, 32);
  expect_refusal(
      {"train", config, "data.root=" + demo_data, "model.pair_channels=16", "--out", "other"},
      {"base", "has shape"});
}

TEST_F(FineTune, AStageBringsItsOwnCropAndLosses) {
  succeed(train("staged",
                {"train.steps=3", "model.heads.pae=false", "train.stages.late.first_step=3",
                 "train.stages.late.loss.violation=1", "train.stages.late.data.crop_size=2"}));
  const auto rows = metrics("staged");
  EXPECT_EQ(rows[1]["loss"], metrics("base")[1]["loss"]);
  EXPECT_FALSE(rows[1].contains("violation"));
  EXPECT_TRUE(rows[2].contains("violation"));
  // Two neighbours are under 4 Å apart, so even a collapsed prediction is within 0.4 of them.
  EXPECT_LT(rows[2]["backbone_fape"], 0.4);
  EXPECT_GT(metrics("base")[2]["backbone_fape"], 0.4);
}

TEST_F(FineTune, MistakesAreNamedBeforeAnyWork) {
  expect_refusal(tune({"train.freeze=evoformr"}), {"train.freeze", "'evoformr'", "evoformer"});
  expect_refusal(tune({"train.freeze=*"}), {"no parameter to learn"});
  expect_refusal(tune({"train.groups.a.parameters=heads", "train.groups.b.parameters=*.bias"}),
                 {"train.groups.b", "also in the group 'a'"});
  expect_refusal(tune({"train.stages.a.train.batch_size=2"}),
                 {"train.stages.a", "train.batch_size"});
  expect_refusal(tune({"train.stages.a.loss.violatoin=2"}), {"train.stages.a", "'loss.violation'"});
  EXPECT_FALSE(std::filesystem::exists(scratch / "tuned"));
}

}  // namespace
}  // namespace pleat::testing
