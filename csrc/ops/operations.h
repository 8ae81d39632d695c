#pragma once

// Every operation, for the back ends.

#include "ops/atom_pair.h"
#include "ops/attention.h"
#include "ops/axial_attention.h"
#include "ops/batched_product.h"
#include "ops/clash.h"
#include "ops/dropout.h"
#include "ops/frame_aligned_error.h"
#include "ops/gating.h"
#include "ops/linear.h"
#include "ops/outer_product_mean.h"
#include "ops/smooth_lddt.h"
#include "ops/transition.h"
#include "ops/triangle_multiplication.h"
#include "ops/window_attention.h"
