#include "train/gradient_sum.h"

namespace pleat {

GradientSum::GradientSum(const AlphaFold& model, const FlatParameters& flat, TensorSums& sums)
    : gradients_(flat.gradients), sums_(sums), started_(gradients_.numel()) {
  for (const EvoformerBlock& block : model->evoformer->blocks) {
    std::vector<Tensor> parameters = block->parameters();
    std::erase_if(parameters, [](const Tensor& parameter) { return !parameter.requires_grad(); });
    if (!parameters.empty()) {
      const Tensor& last = parameters.back();
      const auto on_gradient = [this, end = last.storage_offset() + last.numel()](const Tensor&) {
        if (overlaps_) {
          start_from(end);
        }
      };
      hooks_.emplace_back(last, last.register_hook(on_gradient));
    }
  }
}

GradientSum::~GradientSum() {
  for (const auto& [parameter, hook] : hooks_) {
    parameter.remove_hook(hook);
  }
}

void GradientSum::start_from(int64_t offset) {
  if (offset < started_) {
    sums_.start(gradients_.slice(0, offset, started_));
    started_ = offset;
  }
}

void GradientSum::finish() {
  start_from(0);
  sums_.finish();
  started_ = gradients_.numel();
  overlaps_ = false;
}

}  // namespace pleat
