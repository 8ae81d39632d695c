// Element-wise functions and LayerNorm, along the rows of a tile.

#include <cmath>

#include "ops/cpu/simd/primitives.h"
#include "ops/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/simd/rows.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "ops/cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {
namespace {

/// out = function(in...), element by element.
template <typename Function, typename... Inputs>
HWY_INLINE void map(Matrix out, Function function, Inputs... in) {
  for (int64_t row = 0; row < out.rows; ++row) {
    for_each_vector(out.columns, [&](auto at) PLEAT_INLINE {
      at.store(out.row(row), function(at.load(in.row(row))...));
    });
  }
}

template <typename Place>
HWY_INLINE Vector load_or(float fallback, Matrix matrix, int64_t row, Place at) {
  return matrix ? at.load(matrix.row(row)) : splat(fallback);
}

void zero(Matrix out) {
  map(out, []() PLEAT_INLINE { return splat(0); });
}

void scale(Matrix out, Matrix in, Matrix factors, Matrix addend) {
  const bool by_row = factors.columns == 1;
  const Matrix by_element = by_row ? Matrix{} : factors;
  for (int64_t row = 0; row < out.rows; ++row) {
    const float row_factor = by_row ? factors(row, 0) : 1;
    for_each_vector(out.columns, [&](auto at) PLEAT_INLINE {
      at.store(out.row(row),
               hn::MulAdd(at.load(in.row(row)), load_or(row_factor, by_element, row, at),
                          load_or(0, addend, row, at)));
    });
  }
}

void add_rows(float* sums, Matrix in) {
  for_each_vector(in.columns, [&](auto at) PLEAT_INLINE {
    Vector sum = splat(0);
    for (int64_t row = 0; row < in.rows; ++row) {
      sum += at.load(in.row(row));
    }
    at.store(sums, at.load(sums) + sum);
  });
}

void relu(Matrix values) {
  map(values, [](Vector x) PLEAT_INLINE { return hn::IfThenZeroElse(x < splat(0), x); }, values);
}

void relu_backward(Matrix gradient, Matrix activated) {
  const auto pass = [](Vector upstream, Vector x)
                        PLEAT_INLINE { return hn::IfThenElseZero(x > splat(0), upstream); };
  map(gradient, pass, gradient, activated);
}

void sigmoid(Matrix values) {
  const auto logistic = [](Vector x) PLEAT_INLINE {
    const Vector open = splat(1) / (splat(1) + exponential(hn::Neg(x)));
    return hn::IfThenZeroElse(x < splat(-kExponentLimit), open);
  };
  map(values, logistic, values);
}

void gate_backward(Matrix gradient, Matrix gates, Matrix gated) {
  for (int64_t row = 0; row < gradient.rows; ++row) {
    for_each_vector(gradient.columns, [&](auto at) PLEAT_INLINE {
      const Vector upstream = at.load(gradient.row(row));
      const Vector gate = at.load(gates.row(row));
      at.store(gradient.row(row), upstream * gate);
      at.store(gates.row(row), upstream * at.load(gated.row(row)) * (splat(1) - gate));
    });
  }
}

/// Rows whose LayerNorm statistics are found together, so that their long chains of dependent
/// instructions overlap.
constexpr int64_t kNormRows = 16;

/// The mean and the reciprocal standard deviation of up to kNormRows rows.
struct Statistics {
  float means[kNormRows] = {};
  float scales[kNormRows] = {};

  HWY_INLINE Statistics(Matrix in, float epsilon) {
    const float share = 1 / static_cast<float>(in.columns);
    for (int64_t row = 0; row < in.rows; ++row) {
      Vector sum = splat(0);
      for_each_vector(in.columns, [&](auto at) PLEAT_INLINE { sum += at.load(in.row(row)); });
      means[row] = total(sum) * share;
    }
    for (int64_t row = 0; row < in.rows; ++row) {
      Vector sum = splat(0);
      for_each_vector(in.columns, [&](auto at) PLEAT_INLINE {
        const Vector centred = at.keep(at.load(in.row(row)) - splat(means[row]));
        sum = hn::MulAdd(centred, centred, sum);
      });
      scales[row] = total(sum) * share;
    }
    for (int64_t row = 0; row < kNormRows; row += kLanes) {
      store(scales + row, splat(1) / hn::Sqrt(load(scales + row) + splat(epsilon)));
    }
  }

  HWY_INLINE Vector standardize(int64_t row, Vector values) const {
    return (values - splat(means[row])) * splat(scales[row]);
  }
};

void layer_norm(Matrix out, Matrix in, NormParameters parameters, float epsilon) {
  for (int64_t first = 0; first < in.rows; first += kNormRows) {
    const Matrix block = in.rows_in({first, std::min(kNormRows, in.rows - first)});
    const Statistics statistics(block, epsilon);
    for (int64_t row = 0; row < block.rows; ++row) {
      for_each_vector(in.columns, [&](auto at) PLEAT_INLINE {
        const Vector standard = statistics.standardize(row, at.load(block.row(row)));
        at.store(out.row(first + row),
                 hn::MulAdd(standard, at.load(parameters.weight), at.load(parameters.bias)));
      });
    }
  }
}

void layer_norm_backward(Matrix in_gradient, NormParameters sums, Matrix upstream, Matrix in,
                         NormParameters parameters, float epsilon, Matrix addend) {
  const float share = 1 / static_cast<float>(in.columns);
  for (int64_t first = 0; first < in.rows; first += kNormRows) {
    const Matrix block = in.rows_in({first, std::min(kNormRows, in.rows - first)});
    const Statistics statistics(block, epsilon);

    // The gradient loses its mean and its component along the standardised row.
    float means[kNormRows];
    float slopes[kNormRows];
    for (int64_t row = 0; row < block.rows; ++row) {
      Vector mean = splat(0);
      Vector slope = splat(0);
      for_each_vector(in.columns, [&](auto at) PLEAT_INLINE {
        const Vector gradient = at.load(upstream.row(first + row));
        const Vector along = gradient * statistics.standardize(row, at.load(block.row(row)));
        mean = hn::MulAdd(gradient, at.load(parameters.weight), mean);
        slope = hn::MulAdd(along, at.load(parameters.weight), slope);
        at.store(sums.weight, at.load(sums.weight) + along);
        at.store(sums.bias, at.load(sums.bias) + gradient);
      });
      means[row] = total(mean) * share;
      slopes[row] = total(slope) * share;
    }
    for (int64_t row = 0; in_gradient && row < block.rows; ++row) {
      for_each_vector(in.columns, [&](auto at) PLEAT_INLINE {
        const Vector standard = statistics.standardize(row, at.load(block.row(row)));
        const Vector gradient =
            hn::MulSub(at.load(upstream.row(first + row)), at.load(parameters.weight),
                       hn::MulAdd(standard, splat(slopes[row]), splat(means[row])));
        at.store(in_gradient.row(first + row), hn::MulAdd(gradient, splat(statistics.scales[row]),
                                                          load_or(0, addend, first + row, at)));
      });
    }
  }
}

}  // namespace
}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::ops::cpu {

HWY_EXPORT(zero);
void zero(Matrix out) { HWY_DYNAMIC_DISPATCH(zero)(out); }

HWY_EXPORT(scale);
void scale(Matrix out, Matrix in, Matrix factors, Matrix addend) {
  HWY_DYNAMIC_DISPATCH(scale)(out, in, factors, addend);
}

HWY_EXPORT(add_rows);
void add_rows(float* sums, Matrix in) { HWY_DYNAMIC_DISPATCH(add_rows)(sums, in); }

HWY_EXPORT(relu);
void relu(Matrix values) { HWY_DYNAMIC_DISPATCH(relu)(values); }

HWY_EXPORT(relu_backward);
void relu_backward(Matrix gradient, Matrix activated) {
  HWY_DYNAMIC_DISPATCH(relu_backward)(gradient, activated);
}

HWY_EXPORT(sigmoid);
void sigmoid(Matrix values) { HWY_DYNAMIC_DISPATCH(sigmoid)(values); }

HWY_EXPORT(gate_backward);
void gate_backward(Matrix gradient, Matrix gates, Matrix gated) {
  HWY_DYNAMIC_DISPATCH(gate_backward)(gradient, gates, gated);
}

HWY_EXPORT(layer_norm);
void layer_norm(Matrix out, Matrix in, NormParameters parameters, float epsilon) {
  HWY_DYNAMIC_DISPATCH(layer_norm)(out, in, parameters, epsilon);
}

HWY_EXPORT(layer_norm_backward);
void layer_norm_backward(Matrix in_gradient, NormParameters sums, Matrix upstream, Matrix in,
                         NormParameters parameters, float epsilon, Matrix addend) {
  HWY_DYNAMIC_DISPATCH(layer_norm_backward)(in_gradient, sums, upstream, in, parameters, epsilon,
                                            addend);
}

}  // namespace pleat::ops::cpu
#endif
