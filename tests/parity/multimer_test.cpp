#include "data/complex.h"
#include "predict/alphafold_features.h"
#include "predict/predictor.h"
#include "tests/parity/reference.h"

namespace pleat::testing {
namespace {

constexpr double kRepresentations = 1e-4;
constexpr double kGeometry = 1e-3;
constexpr double kScores = 1e-5;

Path reference(const Path& name) { return shared_file("reference/alphafold2/multimer_v3" / name); }

class SharedMultimer : public ::testing::Test {
 protected:
  SharedMultimer() {
    weights.card.model.structure_module.layers = 3;
    model = build_model(weights, torch::kCPU);
  }

  void expect(const char* name, const Tensor& actual, double tolerance) const {
    EXPECT_TRUE(near(actual, expected.at(fmt::format("{}/{}", run, name)), tolerance))
        << run << "/" << name;
  }

  /// All that the reference has of both complexes.
  Prediction expect_prediction(const Batch& batch, int64_t recycles, const Context& context) {
    Prediction prediction =
        Predictor(model, {.recycles = recycles}, {.context = context}, Seed())(batch);
    std::vector<bio::ResidueAtoms> residues = prediction.chains.at(0).residues;
    std::ranges::copy(prediction.chains.at(1).residues, std::back_inserter(residues));
    const int64_t length = std::ssize(residues);
    expect("final_atom_positions", to_atoms(residues, {0, length, length}).positions, kGeometry);
    expect("plddt", prediction.plddt, kGeometry);
    expect("ptm", prediction.aligned_error.value().ptm, kScores);
    expect("iptm", torch::scalar_tensor(prediction.iptm().value()), kScores);
    expect("ranking_confidence", torch::scalar_tensor(prediction.ranking_confidence()), kScores);
    return prediction;
  }

  Weights weights = read_weights(reference("params.npz"));
  TensorFile expected = read_npz(reference("outputs.npz"));
  AlphaFold model{nullptr};
  std::string run;
};

TEST_F(SharedMultimer, OutputsMatchWithAndWithoutRecycling) {
  const Batch batch = from_alphafold_features(read_npz(reference("features.npz")));
  for (const auto& [recycles, kernels] :
       {std::pair{0, Kernels::kReference}, {0, Kernels::kFused}, {2, Kernels::kFused}}) {
    run = fmt::format("recycle{}", recycles);
    const Context context{.kernels = kernels};
    const Outputs outputs = model(batch, recycles, context);
    const HeadInputs<Tensor>& state = outputs.representations;
    expect("single", state.single, kRepresentations);
    expect("pair", state.pair, kRepresentations);
    expect("msa_first_row", state.msa[0], kRepresentations);
    expect("structure_single", state.structure, kRepresentations);
    const Logits& logits = outputs.logits;
    expect("distogram_logits", logits.distogram.logits, kRepresentations);
    expect("pae_logits", logits.pae.value().logits, kRepresentations);
    expect("plddt_logits", logits.plddt, kRepresentations);
    expect("masked_msa_logits", logits.masked_msa, kRepresentations);
    expect("experimentally_resolved_logits", logits.resolved, kRepresentations);
    const Fold& fold = outputs.fold;
    const auto& [rotation, translation] = fold.backbones;
    expect("frames", torch::cat({rotation, translation.unsqueeze(-1)}, -1), kGeometry);
    expect("angles_sin_cos", fold.torsions, kGeometry);
    expect("unnormalized_angles_sin_cos", fold.raw_torsions, kGeometry);
    expect("final_atom14_positions", fold.atom14.positions, kGeometry);
    expect("pae", expect_prediction(batch, recycles, context).aligned_error.value().pae, kGeometry);
  }
}

TEST_F(SharedMultimer, TheHomodimerMatches) {
  const Batch batch = from_alphafold_features(read_npz(reference("homodimer_features.npz")));
  run = "homodimer_recycle0";
  const torch::NoGradGuard no_gradients;
  expect("single", model(batch, 0, Context()).representations.single, kRepresentations);
  expect_prediction(batch, 0, Context());
}

TEST_F(SharedMultimer, RawFilesAndFeaturesWithNoRecordedDrawsGiveOnePrediction) {
  const Path raw = shared_file("reference/alphafold2/monomer_ptm/raw");
  Example chain = read_example("", raw / "query.a3m");
  chain.templates =
      bio::read_templates(raw / "templates.json", raw, chain.alignment.query).templates;
  TensorFile features = read_npz(reference("homodimer_features.npz"));
  std::erase_if(features.tensors,
                [](const auto& entry) { return entry.first.starts_with("sampled/"); });

  Predictor predict(model, {.recycles = 0, .features = {.msa_rows = 13}}, {}, Seed(1));
  const Prediction from_features = std::visit(predict, input_from_alphafold_features(features));
  EXPECT_EQ(from_features.chains.size(), 2);
  EXPECT_TRUE(near(predict(join_chains("", std::array{chain, chain})).plddt, from_features.plddt,
                   kGeometry));
}

}  // namespace
}  // namespace pleat::testing
