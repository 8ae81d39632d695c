#include "tests/train/blind_device.h"

#include <span>

#include "runtime/tensor.h"

namespace pleat::testing {
namespace {

std::set<std::string> on_the_host;

/// Replaces each tensor in `value`, which may be a list.
void replace_tensors(c10::IValue& value, const auto& replace) {
  if (value.isTensor() && value.toTensor().defined()) {
    value = replace(value.toTensor());
  } else if (value.isList()) {
    const auto list = value.toList().copy();
    for (size_t index = 0; index < list.size(); ++index) {
      c10::IValue item = list.get(index);
      replace_tensors(item, replace);
      list.set(index, item);
    }
    value = list;
  }
}

/// Finds an operation's output shapes by running it on zeros.
void run_on_zeros(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const at::RecordFunctionGuard unwatched(false);
  std::map<const void*, Tensor> originals;
  for (c10::IValue& argument : std::span(*stack).last(op.schema().arguments().size())) {
    if (argument.isDevice()) {
      argument = torch::Device(torch::kCPU);
    }
    replace_tensors(argument, [&](const Tensor& tensor) {
      Tensor zeros = torch::zeros(tensor.sizes(), tensor.dtype());
      originals[zeros.unsafeGetTensorImpl()] = tensor;
      return zeros;
    });
  }
  op.callBoxed(stack);
  for (c10::IValue& result : std::span(*stack).last(op.schema().returns().size())) {
    replace_tensors(result, [&](const Tensor& tensor) {
      return op.schema().is_mutable()
                 ? originals.at(tensor.unsafeGetTensorImpl()).resize_(tensor.sizes())
                 : tensor.to(torch::kMeta);
    });
  }
}

std::unique_ptr<at::ObserverContext> watch(const at::RecordFunction& call) {
  for (const c10::IValue& input : call.inputs()) {
    const bool is_tensor = input.isTensor() && input.toTensor().defined();
    if (is_tensor && input.toTensor().is_cpu() && input.toTensor().dim() > 0) {
      on_the_host.insert(call.name());
    }
  }
  return nullptr;
}

}  // namespace

BlindDevice::BlindDevice()
    : kernels_(torch::Library::IMPL, "aten", c10::DispatchKey::Meta, __FILE__, __LINE__),
      watcher_(at::addThreadLocalCallback(at::RecordFunctionCallback(watch).needsInputs(true))) {
  on_the_host.clear();
  // Many meta kernels exist only in Python.
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const auto op = dispatcher.findSchema(name);
    if (op && name.name.starts_with("aten::") &&
        op->hasKernelForDispatchKey(c10::DispatchKey::CPU) &&
        !op->hasKernelForDispatchKey(c10::DispatchKey::Meta) &&
        !op->hasTag(at::Tag::data_dependent_output) && !op->hasTag(at::Tag::dynamic_output_shape)) {
      kernels_.impl(c10::toString(name).c_str(),
                    torch::CppFunction::makeFromBoxedFunction<run_on_zeros>());
    }
  }
}

BlindDevice::~BlindDevice() { at::removeCallback(watcher_); }

const std::set<std::string>& BlindDevice::operations_on_the_host() { return on_the_host; }

}  // namespace pleat::testing
