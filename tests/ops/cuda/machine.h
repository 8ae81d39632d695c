#pragma once

#include <optional>
#include <string>
#include <vector>

/// What the back end's tests run on: the emulator (host.cpp) or a card (card.cpp).
namespace pleat::testing {

/// The name of the device that runs kernels, if there is one.
std::optional<std::string> kernel_device();

/// The kernels that this process has not launched so far. Only the emulator keeps count.
std::vector<std::string> kernels_never_launched();

}  // namespace pleat::testing
