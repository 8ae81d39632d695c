#pragma once

namespace pleat {

/// Which of DeepMind's two architectures a module takes its details from.
enum class Variant {
  kMonomer,   ///< AlphaFold 2 (Jumper et al. 2021)
  kMultimer,  ///< AlphaFold-Multimer (Evans et al. 2021)
};

}  // namespace pleat
