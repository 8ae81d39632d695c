#include "train/stepper.h"

namespace pleat {

Stepper::Stepper(const Parts& parts, int64_t done)
    : parts_(parts),
      step_(done),
      stage_(&parts.stages.at(done + 1)),
      uses_graphs_(stage_->train.cuda_graphs && parts.execution.device.is_cuda()),
      samples_(stage_->train.batch_size / parts.ranks.count()),
      gradient_sum_(parts.model, parts.optimizer.parameters(), parts.sums),
      loader_([this](int64_t number) { return load(number); }, done * samples_,
              stage_->train.steps * samples_, stage_->data.workers) {
  enter_stage(*stage_);
}

Sample Stepper::load(int64_t number) const {
  const torch::Device device = parts_.execution.device;
  const c10::DeviceGuard on_own_gpu(device);
  Sample sample = draw_sample(parts_.splits.train, parts_.stages.at(number / samples_ + 1),
                              number * parts_.ranks.count() + parts_.ranks.index(),
                              /*pad=*/uses_graphs_, parts_.splits.components);
  sample.pin_for(device);
  return sample;
}

void Stepper::enter_stage(const RunConfig& stage) {
  stage_ = &stage;
  double activation_gib = stage.train.activation_gib;
  if (activation_gib < 0 && parts_.execution.device.is_cpu()) {
    activation_gib =
        automatic_activation_gib(*parts_.model, torch::kCPU, parts_.ranks.local_count());
  }
  backpropagator_ =
      std::make_unique<Backpropagator>(parts_.model, stage.loss, parts_.execution, activation_gib,
                                       uses_graphs_ ? make_graph_recorder() : nullptr);
}

StepResult Stepper::next() {
  StepResult result{.step = ++step_};
  if (const RunConfig& stage = parts_.stages.at(step_); &stage != stage_) {
    enter_stage(stage);
  }
  Tensors rows;
  for (int64_t left = samples_; left > 0; --left) {
    Sample sample = loader_.next();
    result.chains.push_back(sample.name);
    if (left == 1 && !uses_graphs_) {
      gradient_sum_.overlap_next_pass();
    }
    rows.push_back((*backpropagator_)(std::move(sample)));
  }
  const Tensor by_sample = torch::stack(rows);
  const Tensor totals = by_sample.sum(0);
  parts_.sums.start(totals);
  gradient_sum_.finish();

  const int64_t batch_size = stage_->train.batch_size;
  const Tensor norm = parts_.optimizer.step(step_, batch_size);
  result.names = backpropagator_->names();
  result.names.emplace_back("gradient_norm");
  result.values = torch::cat({totals / batch_size, norm.unsqueeze(0)});
  result.losses = by_sample.select(1, 0);
  return result;
}

}  // namespace pleat
