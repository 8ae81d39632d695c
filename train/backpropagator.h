#pragma once

#include "runtime/graph.h"
#include "train/samples.h"

namespace pleat {

/// The memory for activations, where `sharers` processes share the device.
double automatic_activation_gib(const torch::nn::Module& model, torch::Device device,
                                int sharers = 1);

/// Runs samples forward and backward, adding to the model's gradients. Only the loss of a multimer
/// model waits for the device.
class Backpropagator {
 public:
  /// With a recorder, each number of recycles is recorded once and replayed from then on, so all
  /// samples must be padded to one shape.
  Backpropagator(AlphaFold model, const LossConfig& loss, Execution execution,
                 double activation_gib, std::unique_ptr<GraphRecorder> recorder = nullptr);

  /// `sample` is on the host. Returns the values that names() names, on the device.
  Tensor operator()(Sample sample);

  /// "loss", then its terms. Known once a sample has run.
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  struct Recording {
    Sample input;
    Tensor output;
    GraphRecorder::Work replay;
  };

  Sample to_device(Sample sample) const;
  Tensor run(const Sample& sample);
  Tensor replay(Sample sample);

  AlphaFold model_;
  LossConfig loss_;
  Execution execution_;
  int64_t activation_bytes_;
  std::unique_ptr<GraphRecorder> recorder_;
  std::map<int64_t, Recording> recordings_;  ///< By the number of recycles
  std::vector<std::string_view> names_;
};

}  // namespace pleat
