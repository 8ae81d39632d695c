#pragma once

// From tensors to tiles, and from tiles to threads.

#include <array>
#include <vector>

#include <ATen/Parallel.h>

#include "ops/cpu/simd/primitives.h"
#include "ops/cpu/simd/scratch.h"
#include "runtime/tensor.h"

namespace pleat::ops::cpu {

/// An uninitialised float32 tensor.
Tensor allocate(torch::IntArrayRef shape);

/// `allocate` with the rows at a padded_stride.
Tensor allocate_padded(int64_t rows, int64_t columns);

/// `tensor` in float32 and contiguous, unless it is undefined.
Tensor dense_floats(const Tensor& tensor);

/// `tensor`, or a copy if its last axis is not contiguous.
Tensor with_contiguous_rows(const Tensor& tensor);

/// The last two axes of a tensor. A vector is one row, and an undefined tensor is empty.
Matrix matrix(const Tensor& tensor);

/// A contiguous tensor as [everything else, last axis].
Matrix flat_rows(const Tensor& tensor);

/// The matrices of a tensor with one or two more axes in front.
class Matrices {
 public:
  explicit Matrices(const Tensor& tensor);

  Matrix operator()(int64_t outer, int64_t inner = 0) const {
    Matrix chosen = first_;
    chosen.data += outer * strides_[0] + inner * strides_[1];
    return chosen;
  }

 private:
  Matrix first_;
  std::array<int64_t, 2> strides_{};
};

/// Gives each thread one span of [0, count), in multiples of `unit`. The spans depend only on the
/// number of threads, so sums come out the same in every run.
void parallel_spans(int64_t count, int64_t unit, const auto& work) {
  at::parallel_for(0, divide_up(count, unit), 1, [&](int64_t begin, int64_t end) {
    work(Span{begin * unit, std::min(end * unit, count) - begin * unit});
  });
}

/// Shares [0, count) among the threads, which take it in tiles of at most `size`.
void parallel_tiles(int64_t count, int64_t size, const auto& work) {
  parallel_spans(count, kLine, [&](Span share) { for_each_span(share, size, work); });
}

void parallel_indices(int64_t count, const auto& work) {
  parallel_spans(count, 1, [&](Span share) {
    for (int64_t index = share.first; index < share.end(); ++index) {
      work(index);
    }
  });
}

/// A sum to which each thread adds in a copy of its own.
class Sum {
 public:
  explicit Sum(torch::IntArrayRef shape) : shape_(shape), parts_(at::get_num_threads()) {}

  /// This thread's copy, which starts at zero.
  Matrix part();

  /// Adds up the copies, in a fixed order. Undefined if no thread took part.
  Tensor total();

 private:
  at::DimVector shape_;
  std::vector<Tensor> parts_;
};

}  // namespace pleat::ops::cpu
