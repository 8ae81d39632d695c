#include "weights/peer_config.h"

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

namespace pleat::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

ModelCard card_with(const std::vector<std::string>& settings) {
  ModelCard card;
  Settings(card).apply(settings);
  return card;
}

TEST(PeerConfig, TheOfficialModelHasThePeersOwnValues) {
  for (const PeerConfig& config : {alphafold_config({}), openfold_config({})}) {
    EXPECT_EQ(config.unknown + config.conflict, "");
  }
  const auto openfold = nlohmann::json::parse(openfold_config({}).json);
  EXPECT_EQ(openfold.at("model.template.template_pair_embedder.c_in"), 88);
  EXPECT_EQ(openfold.at("model.extra_msa.extra_msa_stack.c_hidden_msa_att"), 8);
}

using SharedPeerConfig = ::testing::Test;

TEST_F(SharedPeerConfig, TheReferenceModelGetsTheConfigThatMadeIt) {
  const Path folder = shared_file("reference/alphafold2/monomer_ptm");
  ModelCard card = read_weights(folder / "params.npz").card;
  card.model.structure_module.layers = 3;
  const auto expected = nlohmann::json::parse(read_file(folder / "config.json")).flatten();
  int compared = 0;
  for (const auto ours = nlohmann::json::parse(alphafold_config(card).json);
       const auto& item : ours.items()) {
    std::string pointer = "/" + item.key();
    std::ranges::replace(pointer, '.', '/');
    if (pointer.starts_with("/model/") && pointer != "/model/num_recycle" &&
        expected.contains(pointer)) {
      EXPECT_EQ(item.value(), expected[pointer]) << pointer;
      ++compared;
    }
  }
  EXPECT_GT(compared, 50);
}

TEST(PeerConfig, ASettingThatThePeerLacksIsNamed) {
  const ModelCard card = card_with({"model.structure_module.transition_layers=2"});
  EXPECT_EQ(alphafold_config(card).unknown, "");
  EXPECT_THAT(openfold_config(card).unknown, HasSubstr("structure_module.transition_layers=2"));
  EXPECT_THAT(openfold_config(card_with({"model.structure_module.length_unit=7.5"})).unknown,
              HasSubstr("length_unit=7.5"));
  EXPECT_THAT(alphafold_config(card_with({"model.heads.pae_bins.first_edge=1"})).unknown,
              HasSubstr("first_edge=1"));
}

TEST(PeerConfig, NeitherPeerHasOtherFrames) {
  for (const std::string setting :
       {"rotation=exponential", "increments=global", "start=extended", "group_size=2"}) {
    const ModelCard card = card_with({"model.structure_module.frames." + setting});
    EXPECT_THAT(alphafold_config(card).unknown, HasSubstr(setting));
    EXPECT_THAT(openfold_config(card).unknown, HasSubstr(setting));
  }
}

TEST(PeerConfig, DropoutAndPartsThatAreOffDoNotMatter) {
  const ModelCard card =
      card_with({"model.evoformer.column_attention.dropout=0.5", "model.atom_encoder.channels=8",
                 "model.templates.enabled=false", "model.templates.pair_stack.channels=8"});
  for (const PeerConfig& config : {alphafold_config(card), openfold_config(card)}) {
    EXPECT_EQ(config.unknown + config.conflict, "");
  }
}

TEST(PeerConfig, SettingsThatAreOneInThePeerMustAgree) {
  EXPECT_THAT(openfold_config(card_with({"model.single_channels=64"})).conflict,
              AllOf(HasSubstr("single_channels=64"), HasSubstr("structure_module.channels=384")));
  EXPECT_THAT(alphafold_config(card_with({"model.extra_msa.outer_product_channels=8"})).conflict,
              AllOf(HasSubstr("evoformer.outer_product_channels=32"), HasSubstr("=8")));
  // Attention that is not as wide as its input needs key_dim, which both stacks would get.
  EXPECT_THAT(alphafold_config(card_with({"model.evoformer.msa_channels=128"})).conflict,
              HasSubstr("key_dim"));
}

}  // namespace
}  // namespace pleat::testing
