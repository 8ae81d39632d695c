#include "weights/weights.h"

#include "tests/torch_support/tensors.h"
#include "weights/npz.h"
#include "weights/safetensors.h"

namespace pleat::testing {
namespace {

class StoredWeights : public ::testing::Test {
 protected:
  TensorFile as_npz() const {
    return to_file(weights, WeightsFormat::kAlphaFold, scratch / "w.npz");
  }
  TensorFile as_safetensors() const {
    return to_file(weights, WeightsFormat::kSafetensors, scratch / "w.safetensors");
  }
  auto loading(const char* name) const {
    return [file = scratch / name] { build_model(read_weights(file), torch::kCPU); };
  }

  Scratch scratch;
  Weights weights{{tiny_config(), {.recycles = 1}},
                  {.tensors = parameters_of(*random_model(tiny_config()))}};
};

TEST_F(StoredWeights, BothFormatsKeepEveryBitAndTheConfig) {
  write_npz(as_npz());
  write_safetensors(as_safetensors());
  for (const char* name : {"w.npz", "w.safetensors"}) {
    Weights read = read_weights(scratch / name);
    EXPECT_THAT(Settings(read.card).differences(Settings(weights.card)), ::testing::IsEmpty());
    EXPECT_EQ(read.parameters.tensors.size(), weights.parameters.tensors.size());
    for (const auto& [key, tensor] : weights.parameters.tensors) {
      EXPECT_TRUE(read.parameters.at(key).equal(tensor)) << key;
    }
  }
}

TEST_F(StoredWeights, AMissingSurplusMisshapenOrInfiniteTensorIsNamed) {
  const std::string key = "alphafold/alphafold_iteration/masked_msa_head/logits//bias";
  const auto write_changed = [&](const auto& change) {
    TensorFile file = as_npz();
    change(file.tensors);
    write_npz(file);
  };
  write_changed([&](NamedTensors& tensors) { tensors.erase(key); });
  EXPECT_THAT(loading("w.npz"), FailsWith(key, "missing"));
  write_changed([&](NamedTensors& tensors) { tensors[key] = torch::zeros({22}); });
  EXPECT_THAT(loading("w.npz"), FailsWith(key, "[22], not [23]"));
  write_changed([&](NamedTensors& tensors) { tensors["extra"] = torch::zeros({1}); });
  EXPECT_THAT(loading("w.npz"), FailsWith("extra", "no place"));
  write_changed([&](NamedTensors& tensors) { tensors[key] = torch::full({23}, NAN); });
  EXPECT_THAT(loading("w.npz"), FailsWith("masked_msa.bias", "not finite"));
}

TEST_F(StoredWeights, AFileCutAnywhereIsRefused) {
  write_npz(as_npz());
  write_safetensors(as_safetensors());
  for (const char* name : {"w.npz", "w.safetensors"}) {
    const uintmax_t whole = std::filesystem::file_size(scratch / name);
    for (const uintmax_t size : {whole - 8000, whole / 2, uintmax_t{100}, uintmax_t{3}}) {
      std::filesystem::resize_file(scratch / name, size);
      EXPECT_THAT(loading(name), FailsWith(name, "truncated")) << size;
    }
  }
}

TEST_F(StoredWeights, AFlippedBitInAnArchiveIsNoticed) {
  write_npz({scratch / "w.npz", {{"a", torch::zeros({1000})}}});
  std::string bytes = read_file(scratch / "w.npz");
  bytes[2000] = 1;
  EXPECT_THAT([&] { read_npz(scratch.write("w.npz", bytes)); }, FailsWith("w.npz", "corrupt"));
}

TEST_F(StoredWeights, DeepMindsArraysAloneShowEveryWidth) {
  ModelConfig& model = weights.card.model;
  model.evoformer.blocks = 11;
  model.evoformer.column_attention = {.heads = 3, .head_channels = 5};
  model.structure_module.transition_layers = 2;
  weights.parameters.tensors = parameters_of(*random_model(model));
  write_npz({scratch / "w.npz", as_npz().tensors});
  Weights read = read_weights(scratch / "w.npz");
  for (const std::string& key : Settings(read.card.model).differences(Settings(model))) {
    EXPECT_TRUE(key.ends_with("dropout") || key == "structure_module.layers") << key;
  }
  for (const auto& [key, tensor] : weights.parameters.tensors) {
    EXPECT_TRUE(read.parameters.at(key).equal(tensor)) << key;
  }
}

TEST_F(StoredWeights, AConfigThatAsksForTerabytesIsRefusedBeforeTheModelIsMade) {
  weights.card.model.evoformer.outer_product_channels = 60'000;
  weights.card.model.pair_channels = 60'000;
  write_safetensors(as_safetensors());
  EXPECT_THAT(loading("w.safetensors"), FailsWith("has shape", "60000"));
  weights.card.model.evoformer.blocks = 1'000'000'000;
  write_safetensors(as_safetensors());
  EXPECT_THAT(loading("w.safetensors"), FailsWith("model.evoformer.blocks", "limit of 512"));
}

TEST_F(StoredWeights, ALaterFormatVersionIsRefused) {
  TensorFile file = as_safetensors();
  file.metadata.at("pleat_format") = "2";
  write_safetensors(file);
  EXPECT_THAT(loading("w.safetensors"), FailsWith("newer Pleat"));
}

}  // namespace
}  // namespace pleat::testing
