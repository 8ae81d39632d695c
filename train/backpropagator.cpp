#include "train/backpropagator.h"

#include <ranges>

#include "base/error.h"
#include "loss/all_atom.h"
#include "runtime/allocator.h"

namespace pleat {

/// Leaves room for the weights, their gradients and three more copies in the optimiser; for the
/// inputs of recomputed blocks and the working memory of one; and, on a CPU, for other programs.
double automatic_activation_gib(const torch::nn::Module& model, torch::Device device, int sharers) {
  const int64_t weights = 5 * count_parameters(model) * static_cast<int64_t>(sizeof(float));
  const int64_t free = std::max<int64_t>(0, memory_limit_bytes(device) / sharers - weights);
  return static_cast<double>(free) / (1 << 30) / (device.is_cuda() ? 2 : 4);
}

Backpropagator::Backpropagator(AlphaFold model, const LossConfig& loss, Execution execution,
                               double activation_gib, std::unique_ptr<GraphRecorder> recorder)
    : model_(std::move(model)),
      loss_(loss),
      execution_(std::move(execution)),
      activation_bytes_(std::llround(
          (1 << 30) * (activation_gib < 0 ? automatic_activation_gib(*model_, execution_.device)
                                          : activation_gib))),
      recorder_(std::move(recorder)) {}

Tensor Backpropagator::operator()(Sample sample) {
  if (!recorder_) {
    return run(to_device(std::move(sample)));
  }
  if (names_.empty()) {
    Tensor values;
    recorder_->warm_up([&] { values = run(to_device(sample)); });
    return values;
  }
  return replay(std::move(sample));
}

Sample Backpropagator::to_device(Sample sample) const {
  for (Tensor* tensor : sample.tensors()) {
    *tensor = tensor->to(execution_.device, /*non_blocking=*/true);
  }
  return sample;
}

Tensor Backpropagator::run(const Sample& sample) {
  int64_t budget = activation_bytes_;
  Context context = execution_.context;
  context.activation_budget = &budget;
  context.dropout_seed = sample.dropout_seed;
  const Outputs outputs = model_(sample.batch, sample.recycles, context);
  const Loss loss =
      model_->diffusion
          ? all_atom_loss(*model_, outputs, sample.batch, loss_, sample.noise, context)
          : total_loss(outputs, sample.batch, sample.backbone_clamp, loss_, context.kernels);
  if (loss.terms.empty()) {
    fail("every loss.* weight is 0, so there is nothing to learn");
  }
  if (!loss.total.requires_grad()) {
    fail("no loss that has a weight depends on a parameter that learns; check train.freeze");
  }
  // Longer crops count for more (Jumper et al. 2021, Supplement 1.9).
  loss.total.backward(sample.batch.residues.mask.sum().sqrt());

  names_ = {"loss"};
  std::vector<Tensor> values{loss.total.detach()};
  for (const auto& [name, value] : loss.terms) {
    names_.push_back(name);
    values.push_back(value.detach());
  }
  return torch::stack(values);
}

Tensor Backpropagator::replay(Sample sample) {
  Recording& recording = recordings_[sample.recycles];
  if (!recording.replay) {
    recording.input = to_device(sample);
    recording.replay =
        recorder_->record([this, &recording] { recording.output = run(recording.input); });
  }
  const std::vector<Tensor*> inputs = recording.input.tensors();
  const std::vector<Tensor*> given = sample.tensors();
  TORCH_CHECK(std::ranges::equal(given, inputs, {}, &Tensor::sizes, &Tensor::sizes),
              "a recorded step needs samples of one shape");
  for (const auto& [input, tensor] : std::views::zip(inputs, given)) {
    input->copy_(*tensor, /*non_blocking=*/true);
  }
  recording.replay();
  return recording.output.clone();  // The next replay may reuse its memory.
}

}  // namespace pleat
