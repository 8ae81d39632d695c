#pragma once

// Include this before Highway. On x86 it leaves AVX-512, AVX2 and the SSE2 baseline, as the other
// targets add nothing for float32; register tiles rule out vectors of unknown size.

#define HWY_DISABLED_TARGETS                                                                       \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | \
   HWY_RVV)

#include <hwy/targets.h>
