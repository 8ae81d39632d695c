#pragma once

#include <set>
#include <string>

#include <ATen/record_function.h>
#include <torch/library.h>

namespace pleat::testing {

/// Makes LibTorch's meta device, whose tensors have no values, stand in for a GPU that must not be
/// waited for. Reading a value there throws, and so does a shape that depends on one. While this
/// object lives, it also notes each operation that is given an array on the host.
class BlindDevice {
 public:
  BlindDevice();
  BlindDevice(const BlindDevice&) = delete;
  BlindDevice& operator=(const BlindDevice&) = delete;
  ~BlindDevice();

  static const std::set<std::string>& operations_on_the_host();

 private:
  torch::Library kernels_;
  at::CallbackHandle watcher_;
};

}  // namespace pleat::testing
