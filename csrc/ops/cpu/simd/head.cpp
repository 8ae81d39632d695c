// One head of attention.
//
// Logits are held as [key, query], with the queries along the vector: every head width fills the
// vectors, and the softmax needs no sum across lanes. A tile of queries meets one tile of keys at a
// time in the first-level cache, under a running softmax (Milakov and Gimelshein 2018). The
// backward pass gets the probabilities again from the log-sum-exp (Dao et al. 2022). A lone query
// would leave all lanes but one idle, so it has its channels along the vector instead.

#include <cmath>
#include <limits>

#include "ops/cpu/simd/primitives.h"
#include "ops/cpu/simd/scratch.h"
#include "ops/cpu/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/simd/head.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "ops/cpu/simd/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pleat::ops::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kKeyTile = 72;

/// Starts the logit of a masked key, whose probability and gradients then come out as exactly 0.
constexpr float kMasked = -1e30F;

/// What the mask leaves of a head's keys. When it leaves none, every logit is 0: the queries attend
/// to all keys equally, and no gradient passes through the logits.
struct Keys {
  Matrix mask;
  int64_t count;  ///< Up to the last key that takes part.
  bool any;
  float scale;

  Keys(const Head& head, Matrix key_mask) : mask(key_mask), count(key_mask.rows) {
    while (count > 0 && mask(count - 1, 0) == 0) {
      --count;
    }
    any = count > 0;
    count = any ? count : mask.rows;
    scale = any ? 1 / std::sqrt(static_cast<float>(head.key.columns)) : 0;
  }

  /// The part of a bias, or of its gradient, for a tile of queries and keys.
  Matrix bias_tile(Matrix bias, Span queries, Span keys) const {
    return any ? bias.rows_in({queries.first / kQueryTile * mask.rows + keys.first, keys.count})
               : Matrix{};
  }
};

/// `rows` as the columns of a matrix that is filled up to whole vectors with zeros.
Scratch along_vectors(Matrix rows) {
  Scratch columns(rows.columns, round_up(rows.rows, kLanes));
  if (columns.columns > rows.rows) {
    zero(columns.columns_in({columns.columns - kLanes, kLanes}));
  }
  copy(columns.columns_in({0, rows.rows}), rows.t());
  return columns;
}

/// Calls `finish(key, place, logits)` for a tile. `queries` is [channel, query].
template <typename Finish>
HWY_INLINE void for_each_logit(Matrix key, Matrix queries, Matrix mask, Matrix bias, float scale,
                               Finish finish) {
  const auto start = [=](int64_t row, Whole) PLEAT_INLINE {
    return hn::NegMulAdd(splat(*mask.row(row)), splat(kMasked), splat(kMasked));
  };
  product(key, queries, start, [=](int64_t row, Whole at, Vector sum) PLEAT_INLINE {
    finish(row, at, hn::MulAdd(sum, splat(scale), bias ? at.load(bias.row(row)) : splat(0)));
  });
}

/// The softmax of a tile of queries over the keys so far.
struct RunningSoftmax {
  float maxima[kQueryTile];
  float sums[kQueryTile] = {};

  RunningSoftmax() { std::ranges::fill(maxima, std::numeric_limits<float>::lowest()); }

  /// Turns `logits` into weights, and brings the earlier `attended` to their scale.
  void absorb(Matrix logits, Matrix attended) {
    for (Whole at{0}; at.column < logits.columns; at.column += kLanes) {
      Vector maximum = at.load(maxima);
      Vector other = maximum;
      for (int64_t key = 0; key < logits.rows; key += 2) {
        maximum = hn::Max(maximum, at.load(logits.row(key)));
        other = hn::Max(other, at.load(logits.row(std::min(key + 1, logits.rows - 1))));
      }
      maximum = hn::Max(maximum, other);
      const Vector decay = exponential(at.load(maxima) - maximum);
      Vector sum = at.load(sums) * decay;
      for (int64_t key = 0; key < logits.rows; ++key) {
        const Vector weight = exponential(at.load(logits.row(key)) - maximum);
        at.store(logits.row(key), weight);
        sum += weight;
      }
      for (int64_t channel = 0; channel < attended.rows; ++channel) {
        at.store(attended.row(channel), at.load(attended.row(channel)) * decay);
      }
      at.store(maxima, maximum);
      at.store(sums, sum);
    }
  }

  void finish(Matrix attended, float* log_sums, int64_t queries) {
    for_each_vector(queries, [&](auto at) PLEAT_INLINE {
      const Whole whole{at.column};
      const Vector share = splat(1) / whole.load(sums);
      for (int64_t channel = 0; channel < attended.rows; ++channel) {
        whole.store(attended.row(channel), whole.load(attended.row(channel)) * share);
      }
      at.store(log_sums, whole.load(maxima) + logarithm(whole.load(sums)));
    });
  }
};

void attend_tile(const Head& head, float* log_sums, const Keys& keys, Span tile) {
  const Scratch queries = along_vectors(head.query.rows_in(tile));
  const Scratch attended(queries.rows, queries.columns);
  const Scratch weights(kKeyTile, queries.columns);
  RunningSoftmax softmax;
  for (int64_t first = 0; first < keys.count; first += kKeyTile) {
    const Span span{first, std::min(kKeyTile, keys.count - first)};
    const Matrix logits = weights.top(span.count);
    const Matrix earlier = first > 0 ? Matrix(attended) : Matrix{};
    for_each_logit(head.key.rows_in(span), queries, keys.mask.rows_in(span),
                   keys.bias_tile(head.bias, tile, span), keys.scale,
                   [=](int64_t key, Whole at, Vector logit)
                       PLEAT_INLINE { at.store(logits.row(key), logit); });
    softmax.absorb(logits, earlier);
    multiply(attended, head.value.rows_in(span).t(), logits, earlier);
  }
  softmax.finish(attended, log_sums + tile.first, tile.count);
  copy(head.attended.rows_in(tile), attended.t().top(tile.count));
}

void attend_tile_backward(const Head& gradient, const Head& head, const float* log_sums,
                          const Keys& keys, Span tile) {
  const Scratch queries = along_vectors(head.query.rows_in(tile));
  const Scratch upstream = along_vectors(gradient.attended.rows_in(tile));
  const Scratch query_gradient = along_vectors(head.attended.rows_in(tile));
  const Scratch weight_tile(kKeyTile, queries.columns);
  const Scratch slope_tile(kKeyTile, queries.columns);

  // Each query's log-sum-exp, and minus the mean gradient of its weights: upstream · attended.
  // Lanes past the last query get no weight, whatever their bias.
  float shifts[kQueryTile];
  float baselines[kQueryTile] = {};
  std::fill(shifts + tile.count, shifts + kQueryTile, std::numeric_limits<float>::max());
  std::copy_n(log_sums + tile.first, tile.count, shifts);
  scale(query_gradient, query_gradient, upstream);
  add_rows(baselines, query_gradient);

  for (int64_t first = 0; first < keys.count; first += kKeyTile) {
    const Span span{first, std::min(kKeyTile, keys.count - first)};
    const Matrix weights = weight_tile.top(span.count);
    const Matrix slopes = slope_tile.top(span.count);
    for_each_logit(head.key.rows_in(span), queries, keys.mask.rows_in(span),
                   keys.bias_tile(head.bias, tile, span), keys.scale,
                   [weights, &shifts](int64_t key, Whole at, Vector logit) PLEAT_INLINE {
                     at.store(weights.row(key), exponential(logit - at.load(shifts)));
                   });

    const Matrix bias_sums = keys.bias_tile(gradient.bias, tile, span);
    product(
        head.value.rows_in(span), upstream,
        [&baselines](int64_t, Whole at) PLEAT_INLINE { return hn::Neg(at.load(baselines)); },
        [=, factor = keys.scale](int64_t key, Whole at, Vector sum) PLEAT_INLINE {
          const Vector slope = sum * at.load(weights.row(key));
          at.store(slopes.row(key), slope * splat(factor));
          if (bias_sums) {
            at.store(bias_sums.row(key), at.load(bias_sums.row(key)) + slope);
          }
        });

    const auto accumulate = [&](Matrix sums, Matrix factors, Matrix terms) {
      multiply(sums, factors.columns_in({0, tile.count}), terms.rows_in(tile),
               tile.first > 0 ? sums : Matrix{});
    };
    accumulate(gradient.value.rows_in(span), weights, gradient.attended);
    accumulate(gradient.key.rows_in(span), slopes, head.query);
    multiply(query_gradient, head.key.rows_in(span).t(), slopes,
             first > 0 ? Matrix(query_gradient) : Matrix{});
  }
  copy(gradient.query.rows_in(tile), query_gradient.t().top(tile.count));
}

HWY_INLINE float dot(const float* left, const float* right, int64_t count) {
  Vector sum = splat(0);
  for_each_vector(
      count, [&](auto at) PLEAT_INLINE { sum = hn::MulAdd(at.load(left), at.load(right), sum); });
  return total(sum);
}

/// out = factor · in, plus what was there if `accumulate`.
HWY_INLINE void weigh(float* out, float factor, const float* in, int64_t count, bool accumulate) {
  for_each_vector(count, [&](auto at) PLEAT_INLINE {
    at.store(out, hn::MulAdd(splat(factor), at.load(in), accumulate ? at.load(out) : splat(0)));
  });
}

HWY_INLINE float lone_logit(const Head& head, const Keys& keys, int64_t key) {
  if (keys.mask(key, 0) == 0) {
    return keys.any ? kMasked : 0;
  }
  const float bias = head.bias ? head.bias(key, 0) : 0;
  return dot(head.query.data, head.key.row(key), head.key.columns) * keys.scale + bias;
}

HWY_INLINE float scalar_exponential(float x) { return hn::GetLane(exponential(splat(x))); }

void attend_lone(const Head& head, float* log_sum, const Keys& keys) {
  const Scratch logits(1, keys.count);
  float maximum = kMasked;
  for (int64_t key = 0; key < keys.count; ++key) {
    logits.data[key] = lone_logit(head, keys, key);
    maximum = std::max(maximum, logits.data[key]);
  }
  float sum = 0;
  for (int64_t key = 0; key < keys.count; ++key) {
    const float weight = scalar_exponential(logits.data[key] - maximum);
    weigh(head.attended.data, weight, head.value.row(key), head.value.columns, key > 0);
    sum += weight;
  }
  weigh(head.attended.data, 1 / sum, head.attended.data, head.value.columns, false);
  *log_sum = maximum + std::log(sum);
}

void attend_lone_backward(const Head& gradient, const Head& head, float log_sum, const Keys& keys) {
  const int64_t width = head.key.columns;
  const float* upstream = gradient.attended.data;
  const float baseline = dot(upstream, head.attended.data, width);
  for (int64_t key = 0; key < keys.count; ++key) {
    const float weight = scalar_exponential(lone_logit(head, keys, key) - log_sum);
    const float slope = weight * (dot(upstream, head.value.row(key), width) - baseline);
    weigh(gradient.value.row(key), weight, upstream, width, false);
    weigh(gradient.key.row(key), slope * keys.scale, head.query.data, width, false);
    weigh(gradient.query.data, slope * keys.scale, head.key.row(key), width, key > 0);
    if (gradient.bias && keys.any) {
      gradient.bias(key, 0) += slope;
    }
  }
}

void attend(const Head& head, float* log_sums, Matrix key_mask) {
  const Keys keys(head, key_mask);
  if (head.query.rows == 1) {
    attend_lone(head, log_sums, keys);
    return;
  }
  for_each_span({0, head.query.rows}, kQueryTile,
                [&](Span tile) { attend_tile(head, log_sums, keys, tile); });
}

void attend_backward(const Head& gradient, const Head& head, const float* log_sums,
                     Matrix key_mask) {
  const Keys keys(head, key_mask);
  if (const Span padding{keys.count, head.key.rows - keys.count}; padding.count > 0) {
    zero(gradient.key.rows_in(padding));
    zero(gradient.value.rows_in(padding));
  }
  if (head.query.rows == 1) {
    attend_lone_backward(gradient, head, *log_sums, keys);
    return;
  }
  for_each_span({0, head.query.rows}, kQueryTile,
                [&](Span tile) { attend_tile_backward(gradient, head, log_sums, keys, tile); });
}

}  // namespace
}  // namespace pleat::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pleat::ops::cpu {

HWY_EXPORT(attend);
void attend(const Head& head, float* log_sums, Matrix key_mask) {
  HWY_DYNAMIC_DISPATCH(attend)(head, log_sums, key_mask);
}

HWY_EXPORT(attend_backward);
void attend_backward(const Head& gradient, const Head& head, const float* log_sums,
                     Matrix key_mask) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(gradient, head, log_sums, key_mask);
}

}  // namespace pleat::ops::cpu
#endif
