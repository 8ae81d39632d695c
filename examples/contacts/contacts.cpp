// Trains a distance predictor that is made of Pleat's modules, on Pleat's data and losses.
// usage: contacts DATA [key=value...]

#include <pleat/base/error.h>
#include <pleat/data/features.h>
#include <pleat/data/survey.h>
#include <pleat/loss/heads.h>
#include <pleat/model/embedders.h>
#include <pleat/runtime/execution.h>
#include <torch/optim/adam.h>

namespace {

using namespace pleat;

struct Config {
  ExecutionConfig execution;
  FeatureConfig features{.msa_rows = 16, .extra_rows = 1, .templates = 0};
  int64_t channels = 32;
  int64_t crop_size = 48;
  int64_t epochs = 20;
  double learning_rate = 3e-3;

  void describe(Settings& settings) {
    execution.describe(settings);
    settings.add("features", features);
    settings.add("channels", channels);
    settings.add("crop_size", crop_size);
    settings.add("epochs", epochs);
    settings.add("learning_rate", learning_rate, kPositive);
  }
};

/// No attention: the alignment enters the pair representation once, and triangles refine that.
class ContactModel : public torch::nn::Module {
 public:
  explicit ContactModel(int64_t channels) {
    const TriangleMultiplicationConfig triangle{.channels = channels, .dropout = 0};
    embedder_ = register_module("embedder", InputEmbedder(channels, channels, kRelativePositions,
                                                          /*atom_channels=*/0, Variant::kMonomer));
    covariance_ = register_module("covariance", OuterProductMean(channels, channels / 2, channels));
    outgoing_ = register_module("outgoing",
                                TriangleMultiplication(triangle, channels, ops::Edges::kOutgoing));
    incoming_ = register_module("incoming",
                                TriangleMultiplication(triangle, channels, ops::Edges::kIncoming));
    transition_ = register_module("transition", Transition(channels, /*factor=*/2));
    head_ = register_module("head", Linear(channels, kBins.count, Init::kZero));
  }

  DistanceLogits forward(const Batch& batch, const Context& context) {
    const MsaSample& sample = batch.msa.front();
    const Tensor mask = batch.residues.mask.outer(batch.residues.mask);
    auto [msa, pair] = embedder_(batch.residues, sample, context);
    pair = covariance_(msa, sample.mask, pair, context);
    pair = outgoing_(pair, mask, context);
    pair = incoming_(pair, mask, context);
    const Tensor half = head_(transition_(pair, context), context);  // [residue, residue, bin]
    return {half + half.transpose(0, 1), kBins.class_edges(half.device())};
  }

 private:
  static constexpr int64_t kRelativePositions = 32;
  static constexpr DistanceBins kBins{.count = 16, .first_edge = 4, .last_edge = 18};

  InputEmbedder embedder_{nullptr};
  OuterProductMean covariance_{nullptr};
  TriangleMultiplication outgoing_{nullptr};
  TriangleMultiplication incoming_{nullptr};
  Transition transition_{nullptr};
  Linear head_{nullptr};
};

std::vector<Example> read_examples(const Path& folder) {
  const Layout layout(folder);
  std::vector<Example> examples;
  survey(layout, layout.all(), {}, [&](const Finding& finding) {
    if (!finding.files.fault.empty()) {
      fail("{}: {}", finding.files.id, finding.files.fault);
    }
    examples.push_back(finding.files.load());
  });
  return examples;
}

/// Prints each epoch's mean loss.
void train(const Config& config, const Path& folder) {
  const auto [device, context] = start_execution(config.execution, Job::kTraining);
  const std::vector<Example> examples = read_examples(folder);
  const Seed seed(0);
  ContactModel model(config.channels);
  initialize(model, seed.at("weights"));
  model.to(device);
  torch::optim::Adam optimizer(model.parameters(), config.learning_rate);

  for (int64_t epoch = 1; epoch <= config.epochs; ++epoch) {
    double sum = 0;
    for (const Example& example : examples) {
      const Sampling sampling{.seed = seed.at(epoch).at(example.name),
                              .crop_size = config.crop_size};
      const Batch batch = make_batch(example, config.features, sampling).to(device);
      const Tensor error =
          loss::distogram(model.forward(batch, context), batch.labels.value().beta_carbons);
      optimizer.zero_grad();
      error.backward();
      optimizer.step();
      sum += error.item<double>();
    }
    fmt::print("epoch {} loss {:.3f}\n", epoch, sum / static_cast<double>(examples.size()));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) {
    fail("usage: contacts DATA [key=value...]");
  }
  Config config;
  Settings(config).apply(std::vector<std::string>(argv + 2, argv + argc));
  train(config, argv[1]);
} catch (const InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
