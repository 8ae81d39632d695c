#pragma once

#include <set>
#include <string>

#include <torch/nn/module.h>

namespace pleat {

/// The names of the parameters of `module` that `patterns`, the value of the setting `key`, choose.
/// Patterns are separated by commas, and may hold the shell's wildcards. One chooses the parameter
/// of that name, or all in the module of that name; with a leading "!" it takes them out again. It
/// is an InputError if a pattern fits nothing.
std::set<std::string> select_parameters(const torch::nn::Module& module, std::string_view patterns,
                                        std::string_view key);

}  // namespace pleat
