#include <nlohmann/json.hpp>

#include "tests/torch_support/tensors.h"
#include "weights/npz.h"
#include "weights/peer_config.h"
#include "weights/torch_file.h"

namespace pleat::testing {
namespace {

/// `name` with `before` replaced by `after`, or nothing if it has no such part.
std::optional<std::string> renamed(std::string name, std::string_view before,
                                   std::string_view after) {
  const size_t at = name.find(before);
  return at == std::string::npos ? std::nullopt
                                 : std::optional(name.replace(at, before.size(), after));
}

/// DeepMind's arrays as release 2.2 has them.
NamedTensors unfused(const NamedTensors& arrays) {
  NamedTensors older;
  for (const auto& [name, array] : arrays) {
    const std::string key =
        renamed(name, "/left_norm_input/", "/layer_norm_input/")
            .value_or(renamed(name, "/center_norm/", "/center_layer_norm/").value_or(name));
    older[key] = array;
    for (const std::string layer : {"projection/", "gate/"}) {
      if (const auto left = renamed(key, "/" + layer, "/left_" + layer)) {
        older.erase(key);
        older[*left] = array.chunk(2, -1)[0].contiguous();
        older[renamed(key, "/" + layer, "/right_" + layer).value()] =
            array.chunk(2, -1)[1].contiguous();
      }
    }
  }
  return older;
}

class MultimerWeights : public ::testing::Test {
 protected:
  MultimerWeights() {
    ModelConfig& model = weights.card.model;
    model.multimer = true;
    model.structure_module.length_unit = 20;
    model.structure_module.attention.value_channels = 5;
    weights.parameters.tensors = parameters_of(*random_model(model));
  }

  NamedTensors tensors_in(WeightsFormat format) const {
    return to_file(weights, format, "").tensors;
  }

  /// Of a file with no stored config. Returns the settings that it is run with.
  PredictConfig expect_same_model(const Path& file) {
    Weights read = read_weights(file);
    for (const std::string& key :
         Settings(read.card.model).differences(Settings(weights.card.model))) {
      EXPECT_THAT(key, ::testing::ContainsRegex("dropout|layers|pointwise"));
    }
    EXPECT_EQ(read.parameters.tensors.size(), weights.parameters.tensors.size());
    for (const auto& [key, tensor] : weights.parameters.tensors) {
      EXPECT_TRUE(read.parameters.at(key).equal(tensor)) << key;
    }
    return read.card.predict;
  }

  Scratch scratch;
  Weights weights{{tiny_config()}};
};

TEST_F(MultimerWeights, BothPeersTensorsAloneGiveTheModelAndTheOfficialSettings) {
  write_npz({scratch / "w.npz", tensors_in(WeightsFormat::kAlphaFold)});
  write_torch_file({scratch / "w.pt", tensors_in(WeightsFormat::kOpenFold)});
  for (const char* name : {"w.npz", "w.pt"}) {
    const PredictConfig predict = expect_same_model(scratch / name);
    EXPECT_EQ(predict.recycles, 20);
    EXPECT_EQ(predict.recycle_tolerance, 0.5);
    EXPECT_EQ(predict.features.extra_rows, 2048);
  }
}

TEST_F(MultimerWeights, AnOfficialFilesNameGivesTheExtraRowsOfThatModelsConfig) {
  for (const auto& [number, rows] : {std::pair(3, 2048), {4, 1152}, {5, 1152}}) {
    const Path file = scratch / fmt::format("params_model_{}_multimer_v3.npz", number);
    write_npz({file, tensors_in(WeightsFormat::kAlphaFold)});
    EXPECT_EQ(expect_same_model(file).features.extra_rows, rows);
  }
}

TEST_F(MultimerWeights, TheLayoutOfRelease22GivesTheSameModelWithFewerRows) {
  write_npz({scratch / "w.npz", unfused(tensors_in(WeightsFormat::kAlphaFold))});
  const FeatureConfig features = expect_same_model(scratch / "w.npz").features;
  EXPECT_EQ(features.msa_rows, 252);
  EXPECT_EQ(features.extra_rows, 1152);
}

TEST_F(MultimerWeights, OpenFoldHasTheRightHalfFirstForIncomingEdges) {
  const auto ours = [&](std::string_view side) {
    return weights.parameters.at(
        fmt::format("evoformer.blocks.1.incoming_multiplication.{}.weight", side));
  };
  EXPECT_TRUE(tensors_in(WeightsFormat::kOpenFold)
                  .at("evoformer.blocks.1.pair_stack.tri_mul_in.linear_ab_p.weight")
                  .equal(torch::cat({ours("right"), ours("left")})));
}

TEST_F(MultimerWeights, AMisshapenPartIsNamed) {
  for (const char* layer :
       {"k_scalar_projection//weights", "v_point_projection/point_projection//bias",
        "outgoing/gate//weights", "template_pair_embedding_4//weights"}) {
    TensorFile file{scratch / "w.npz", tensors_in(WeightsFormat::kAlphaFold)};
    auto& [name, array] = *std::ranges::find_if(
        file.tensors, [&](const auto& entry) { return entry.first.ends_with(layer); });
    array = array.slice(array.dim() == 3 ? -2 : 0, 1).contiguous();
    write_npz(file);
    EXPECT_THAT([&] { read_weights(file.path); }, FailsWith("w.npz", "shape")) << name;
  }
}

TEST_F(MultimerWeights, ThePeersGetTheirMultimerPreset) {
  const ModelCard card{{.multimer = true}};
  for (const PeerConfig& config : {alphafold_config(card), openfold_config(card)}) {
    EXPECT_EQ(config.preset, "model_1_multimer_v3");
    EXPECT_EQ(config.unknown + config.conflict, "");
    EXPECT_THAT(config.json, ::testing::HasSubstr("max_relative_idx"));
  }
}

TEST(SharedMultimerWeights, AnExportHasDeepMindsArraysAndConfig) {
  const Path folder = shared_file("reference/alphafold2/multimer_v3");
  Weights weights = read_weights(folder / "params.npz");
  const TensorFile exported = to_file(weights, WeightsFormat::kAlphaFold, "");
  const TensorFile original = read_npz(folder / "params.npz");
  EXPECT_EQ(exported.tensors.size(), original.tensors.size());
  for (const auto& [name, array] : original.tensors) {
    EXPECT_TRUE(exported.at(name).equal(array)) << name;
  }

  Settings(weights.card)
      .parse("{model.structure_module.layers: 3, predict: {msa_rows: 13, extra_rows: 47}}", "");
  const auto theirs = nlohmann::json::parse(read_file(folder / "config.json")).flatten();
  const auto ours = nlohmann::json::parse(alphafold_config(weights.card).json);
  for (const auto& item : ours.items()) {
    std::string pointer = "/" + item.key();
    std::ranges::replace(pointer, '.', '/');
    if (!pointer.contains("recycle") && !pointer.ends_with("_dim")) {
      EXPECT_EQ(item.value(), theirs.value(pointer, nlohmann::json())) << pointer;
    }
  }
}

}  // namespace
}  // namespace pleat::testing
