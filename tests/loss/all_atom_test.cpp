#include "loss/all_atom.h"

#include <torch/optim/adam.h>

#include "bio/assembly_writer.h"
#include "geometry/augmentation.h"
#include "loss/heads.h"
#include "loss/lddt.h"
#include "loss/symmetry.h"
#include "predict/confidence.h"
#include "tests/support/molecules.h"
#include "tests/torch_support/tensors.h"

namespace pleat {
namespace {

constexpr int64_t kResidues = 46;

AlphaFold tiny_model() {
  ModelConfig config;
  Settings(config).parse(R"(
      {multimer: true, head: diffusion, pair_channels: 8, single_channels: 8,
       templates: {enabled: false},
       atom_encoder: {enabled: true, token_channels: 8, channels: 16, blocks: 1},
       extra_msa: {blocks: 1}, evoformer: {blocks: 1, msa_channels: 8},
       confidence: {evoformer: {blocks: 1, msa_channels: 8}},
       diffusion: {conditioning: {single_channels: 8, pair_channels: 8}, atom_decoder_blocks: 1,
                   atom_encoder: {channels: 16, blocks: 1},
                   transformer: {channels: 16, blocks: 1, heads: 2}}})",
                         "test");
  return testing::random_model(config);
}

class AllAtom : public ::testing::Test {
 protected:
  Batch batch_of(const bio::Assembly& molecules, const Sampling& sampling = {}) const {
    const Example example{.alignment = bio::single_sequence(molecules.molecules[0].sequence()),
                          .assembly = molecules};
    return make_batch(tokenize(example, components), {}, sampling);
  }

  /// As the file names them.
  static Atoms named_truth(const Batch& batch) {
    const AtomTruth& truth = *batch.atom_truth;
    std::vector<float> values;
    for (const int64_t place : atoms_of(truth.tokens, truth.cropped)) {
      const bio::ModelAtom& atom = truth.tokens.atoms[place];
      values.insert(values.end(), atom.position.begin(), atom.position.end());
      values.push_back(atom.is_resolved ? 1 : 0);
    }
    const Tensor rows = torch::tensor(values).view({-1, 4});
    return {rows.slice(1, 0, 3), rows.select(1, 3)};
  }

  /// The same molecules, with the acetates and some equivalent atoms under each other's names.
  bio::Assembly renamed() const {
    bio::Assembly other = assembly;
    std::swap(other.molecules[1].residues, other.molecules[2].residues);
    const auto exchange = [](bio::Monomer& residue, const char* first, const char* second) {
      const auto named = [&](const char* name) {
        return std::ranges::find(residue.atoms, name, &bio::NamedAtom::name);
      };
      std::swap(named(first)->position, named(second)->position);
    };
    exchange(other.molecules[1].residues[0], "O1", "O2");
    exchange(other.molecules[0].residues[42], "OD1", "OD2");
    return other;
  }

  testing::Scratch scratch;
  bio::Assembly assembly = testing::crambin_with_acetates();
  bio::Components components{scratch.write("ccd.cif", testing::kAcetateDictionary),
                             bio::wanted_components(assembly, "test")};
};

TEST_F(AllAtom, ALigandHasATokenForEachAtomAndOneReferenceSpace) {
  const Batch batch = batch_of(assembly);
  const TokenFeatures& tokens = batch.tokens.value();
  EXPECT_EQ(batch.residues.count(), kResidues + 8);
  EXPECT_EQ(tokens.is_ligand.sum().item<float>(), 8);
  EXPECT_EQ(tokens.bonds.size(0), 6);
  EXPECT_EQ(batch.atoms.value().space.max().item<int64_t>() + 1, kResidues + 2);
  EXPECT_TRUE(
      batch.residues.copy.slice(0, kResidues).equal(torch::tensor({0, 0, 0, 0, 1, 1, 1, 1})));
  EXPECT_FALSE(batch.residues.index.slice(0, kResidues).any().item<bool>());
}

TEST_F(AllAtom, ACropHasAllOfALigandOrNone) {
  std::set<float> counts;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Batch batch = batch_of(assembly, {.seed = Seed(seed), .crop_size = 14});
    const auto atoms = batch.tokens.value().is_ligand.sum().item<float>();
    EXPECT_LE(batch.residues.count(), 14);
    EXPECT_EQ(batch.tokens.value().bonds.size(0), atoms / 4 * 3);
    counts.insert(atoms);
  }
  EXPECT_THAT(counts, ::testing::ElementsAre(0, 4, 8));
}

TEST_F(AllAtom, TheTruthTakesThePredictionsNamesForMoleculesAndAtoms) {
  const Batch batch = batch_of(assembly);
  const Atoms wanted = named_truth(batch_of(renamed()));
  ASSERT_FALSE(wanted.positions.equal(named_truth(batch).positions));
  const Tensor predicted =
      centre_and_move(wanted.positions.unsqueeze(0), wanted.mask, 1, Seed(3))[0];
  const Atoms matched =
      loss::matching_truth(predicted, batch.tokens.value().centre, *batch.atom_truth);
  EXPECT_TRUE(matched.positions.equal(wanted.positions));
}

TEST_F(AllAtom, ALigandThatIsBondedToAChainKeepsItsPlace) {
  const Atoms swapped = named_truth(batch_of(renamed()));
  assembly.add_link({0, 5, "OG"}, {1, 0, "C2"});
  const Batch batch = batch_of(assembly);
  const Tensor matched =
      loss::matching_truth(swapped.positions, batch.tokens.value().centre, *batch.atom_truth)
          .positions;
  EXPECT_TRUE(matched[-1].equal(named_truth(batch).positions[-1]));
}

TEST_F(AllAtom, TheLossDoesNotDependOnHowEquivalentAtomsAreNamed) {
  AlphaFold model = tiny_model();
  const torch::NoGradGuard no_gradients;
  const LossConfig weights{.min_resolution = 0, .diffusion = {.samples = 2, .rollout_steps = 3}};
  const auto loss_of = [&](const bio::Assembly& truth) {
    const Batch batch = batch_of(truth);
    return all_atom_loss(*model, model(batch, 0, Context()), batch, weights, Seed(1), {})
        .total.item<double>();
  };
  const double loss = loss_of(assembly);
  EXPECT_NEAR(loss_of(renamed()), loss, 1e-5 * loss);
  assembly.molecules[1] = testing::acetate("X", {90, 0, 0});
  EXPECT_GT(std::abs(loss_of(assembly) - loss), 1e-3 * loss);
}

TEST_F(AllAtom, ParametersThatFollowTheEvoformerGetTheirGradientsBeforeIt) {
  AlphaFold model = tiny_model();
  const Tensors all = model->parameters();
  const Tensor last = model->evoformer->parameters().back();
  const auto later =
      std::ranges::find_if(all, [&](const Tensor& x) { return x.is_same(last); }) + 1;
  const auto count_ready = [&] {
    return std::count_if(later, all.end(), [](const Tensor& x) { return x.grad().defined(); });
  };
  int64_t ready = 0;
  last.register_hook([&](const Tensor&) { ready = count_ready(); });

  int64_t budget = 0;
  const Context context{.activation_budget = &budget};
  const Batch batch = batch_of(assembly, {.crop_size = 14});
  const LossConfig weights{.diffusion = {.samples = 1, .rollout_steps = 1}};
  all_atom_loss(*model, model(batch, 1, context), batch, weights, Seed(1), context)
      .total.backward();
  EXPECT_GT(ready, 0);
  EXPECT_EQ(ready, count_ready());
}

TEST_F(AllAtom, AnEntrysLinkToAnAtomThatTheDictionaryLacksIsLeftOut) {
  assembly.molecules[1].residues[0].atoms.push_back({"C9", {0, 0, 0}, 6});
  assembly.add_link({0, 5, "OG"}, {1, 0, "C9"});
  EXPECT_EQ(batch_of(assembly).tokens.value().bonds.size(0), 6);
  assembly.molecules[1].residues[0].atoms.clear();  // As in a job
  EXPECT_THAT([&] { batch_of(assembly); }, testing::FailsWith("C9"));
}

TEST_F(AllAtom, UnidentifiedDensityIsNoLigand) {
  assembly.molecules[1].residues[0].component = "UNL";
  assembly.assign_entities();
  bio::write_assembly(assembly, scratch / "entry.cif", "entry");
  EXPECT_EQ(bio::read_assembly(scratch / "entry.cif").molecules.size(), 2);
}

TEST_F(AllAtom, TheConfidenceHeadLearnsToRankSamplesThatItHasNotSeen) {
  AlphaFold model(tiny_model()->config());
  initialize(*model, Seed(1));
  const Batch batch = batch_of(assembly, {.seed = Seed(2), .crop_size = 24, .spatial_fraction = 0});
  const TokenFeatures& tokens = batch.tokens.value();
  const DiffusionInputs inputs = model(batch, 0, Context()).diffusion_inputs.value();
  const Atoms truth = named_truth(batch);
  const auto sample = [&](double deviation, uint64_t seed) {
    return truth.positions + deviation * random_normal(truth.positions.sizes(), Seed(seed));
  };

  torch::optim::Adam adam(model->confidence->parameters(), 0.01);
  for (uint64_t step = 0; step < 200; ++step) {
    const Tensor positions = sample(4 * Random(Seed(step)).uniform(), step);
    const auto [lddt, scored] =
        loss::lddt_against(positions, truth, tokens.centre, tokens.is_nucleotide);
    adam.zero_grad();
    loss::plddt(model->confidence(inputs, tokens, positions, Context()).plddt, lddt, scored)
        .backward();
    adam.step();
  }
  const auto mean_plddt = [&](double deviation) {
    const Tensor logits =
        model->confidence(inputs, tokens, sample(deviation, 999), Context()).plddt;
    return expected_plddt(logits).mean().item<double>();
  };
  EXPECT_GT(mean_plddt(0.2), mean_plddt(1.5) + 3);
  EXPECT_GT(mean_plddt(1.5), mean_plddt(4));
}

TEST(LddtAgainst, CountsPartnersWithin15AndNucleotidesWithin30) {
  const auto on_a_line = [](const std::vector<float>& x) {
    return torch::tensor(x).outer(torch::tensor({1.F, 0.F, 0.F}));
  };
  const Atoms truth{on_a_line({0, 10, 20, 25}), torch::ones({4})};
  // The first point is 3 Å off for the protein at 10, and 0.7 Å for the nucleotide at 25.
  const auto [lddt, scored] =
      loss::lddt_against(on_a_line({0, 13, 90, 25.7}), truth, torch::tensor({1, 2, 3}),
                         torch::tensor({0.F, 0.F, 1.F}));
  EXPECT_FLOAT_EQ(lddt[0].item<float>(), (0.25 + 0.75) / 2);
}

TEST(LddtAgainst, DoesNotScoreAPointWithNoPartnerInReach) {
  const Atoms truth{torch::tensor({0.F, 10.F, 40.F}).outer(torch::eye(3)[0]), torch::ones({3})};
  const auto scored = [&](const Tensor& partners) {
    return loss::lddt_against(truth.positions, truth, partners, torch::zeros(partners.sizes()))
        .mask;
  };
  EXPECT_TRUE(scored(torch::tensor({0, 1})).equal(torch::tensor({1.F, 1.F, 0.F})));
  EXPECT_TRUE(scored(torch::empty({0}, torch::kInt64)).equal(torch::zeros({3})));
}

}  // namespace
}  // namespace pleat
