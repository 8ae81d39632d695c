#include "tools/bench/flops.h"
#include "tools/bench/module_case.h"
#include "tools/bench/synthetic.h"
#include "tools/bench/workloads.h"

namespace pleat::bench {
namespace {

constexpr int64_t kResidues = 256;
constexpr int64_t kMsaRows = 128;

Tensor ones(torch::IntArrayRef shape, const Options& options) {
  return torch::ones(shape, options.execution.device);
}

/// For a layer that maps the pair representation to itself.
Workload pair_case(auto layer, int64_t channels, const auto& count_flop, const Options& options) {
  const int64_t n = options.residues.value_or(kResidues);
  const Tensor pair = activations({n, n, channels}, options);
  const auto forward = [=, mask = ones({n, n}, options)](const Context& context) mutable {
    return Tensors{layer(pair, mask, context)};
  };
  return forward_and_backward(layer.ptr(), {pair}, forward, count_flop(static_cast<double>(n)),
                              options);
}

}  // namespace

Tensor activations(torch::IntArrayRef shape, const Options& options) {
  const Execution& execution = options.execution;
  return torch::randn(shape).to(execution.device, execution.context.dtype).requires_grad_();
}

Workload forward_and_backward(const std::shared_ptr<torch::nn::Module>& module, Tensors inputs,
                              std::function<Tensors(const Context&)> forward, double forward_flop,
                              const Options& options) {
  randomize(*module, Seed());
  module->to(options.execution.device);
  std::ranges::copy(module->parameters(), std::back_inserter(inputs));
  Context context = options.execution.context;
  context.dropout_seed = seed_tensor(Seed()).to(options.execution.device);

  const auto run = [inputs, context, forward = std::move(forward),
                    gradients = Tensors()]() mutable {
    const Tensors outputs = forward(context);
    while (gradients.size() < outputs.size()) {
      gradients.push_back(torch::randn_like(outputs[gradients.size()]));
    }
    torch::autograd::backward(outputs, gradients);
    for (const Tensor& input : inputs) {
      input.mutable_grad().reset();
    }
  };
  return {run, count_parameters(*module), flops::kWithBackward * forward_flop};
}

Workload triangle_attention(const Options& options) {
  const ModelConfig model = model_config(options);
  const AttentionConfig& config = model.evoformer.triangle_attention;
  const int64_t channels = model.pair_channels;
  return pair_case(TriangleAttention(config, channels, Node::kStarting), channels,
                   std::bind_front(flops::triangle_attention, config, channels), options);
}

Workload triangle_multiplication(const Options& options) {
  const ModelConfig model = model_config(options);
  const TriangleMultiplicationConfig& config = model.evoformer.triangle_multiplication;
  const int64_t channels = model.pair_channels;
  return pair_case(TriangleMultiplication(config, channels, ops::Edges::kOutgoing), channels,
                   std::bind_front(flops::triangle_multiplication, config, channels), options);
}

Workload template_block(const Options& options) {
  const ModelConfig model = model_config(options);
  const TemplatePairStackConfig& config = model.templates.pair_stack;
  return pair_case(TemplatePairBlock(config), config.channels,
                   std::bind_front(flops::template_block, config), options);
}

Workload evoformer_block(const Options& options) {
  const ModelConfig model = model_config(options);
  const int64_t n = options.residues.value_or(kResidues);
  const EvoformerConfig& config = model.evoformer;
  const EvoformerBlock block(config, model.pair_channels, Queries::kPerSequence);
  const MsaAndPair input{activations({kMsaRows, n, config.msa_channels}, options),
                         activations({n, n, model.pair_channels}, options)};
  const MsaAndPair masks{ones({kMsaRows, n}, options), ones({n, n}, options)};
  const auto forward = [=, module = block.ptr()](const Context& context) {
    const auto [msa, pair] = module->forward(input, masks, context);
    return Tensors{msa, pair};
  };
  const double flop = flops::evoformer_block(config, model.pair_channels, Queries::kPerSequence,
                                             kMsaRows, static_cast<double>(n));
  return forward_and_backward(block.ptr(), {input.msa, input.pair}, forward, flop, options);
}

Workload structure_module(const Options& options) {
  const ModelConfig model = model_config(options);
  const int64_t n = options.residues.value_or(kResidues);
  const StructureModuleConfig& config = model.structure_module;
  const auto module = StructureModule(config, model.single_channels, model.pair_channels).ptr();
  Options in_float32 = options;
  in_float32.execution.context.dtype = torch::kFloat32;
  const Tensor single = activations({n, model.single_channels}, in_float32);
  const Tensor pair = activations({n, n, model.pair_channels}, in_float32);
  const Tensor index = torch::arange(n, options.execution.device);
  const Residues residues{index % bio::kAminoAcids, index, ones({n}, options)};
  const auto forward = [=](const Context& context) {
    const Fold fold = module->forward(single, pair, residues, context);
    return Tensors{fold.backbones.rotation, fold.backbones.translation, fold.torsions,
                   fold.atom14.positions, fold.single};
  };
  const double flop = flops::structure_module(config, model.pair_channels, static_cast<double>(n));
  return forward_and_backward(module, {single, pair}, forward, flop, options);
}

}  // namespace pleat::bench
