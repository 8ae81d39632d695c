#include "ops/cpu/tiles.h"

#include <ATen/EmptyTensor.h>

namespace pleat::ops::cpu {

// These two skip LibTorch's dispatcher, which costs more than a small allocation.

Tensor allocate(torch::IntArrayRef shape) { return at::detail::empty_cpu(shape, torch::kFloat32); }

Tensor allocate_padded(int64_t rows, int64_t columns) {
  return at::detail::empty_strided_cpu({rows, columns}, {padded_stride(columns), 1},
                                       torch::kFloat32);
}

Tensor dense_floats(const Tensor& tensor) {
  return tensor.defined() ? tensor.to(torch::kFloat32).contiguous() : tensor;
}

Tensor with_contiguous_rows(const Tensor& tensor) {
  return tensor.stride(-1) == 1 ? tensor : tensor.contiguous();
}

Matrix matrix(const Tensor& tensor) {
  if (!tensor.defined()) {
    return {};
  }
  const bool vector = tensor.dim() == 1;
  return {.data = tensor.data_ptr<float>(),
          .rows = vector ? 1 : tensor.size(-2),
          .columns = tensor.size(-1),
          .row_stride = vector ? 0 : tensor.stride(-2),
          .column_stride = tensor.size(-1) == 1 ? 1 : tensor.stride(-1)};
}

Matrix flat_rows(const Tensor& tensor) {
  if (!tensor.defined()) {
    return {};
  }
  const int64_t columns = tensor.size(-1);
  return {tensor.data_ptr<float>(), tensor.numel() / columns, columns, columns};
}

Matrices::Matrices(const Tensor& tensor) : first_(matrix(tensor)) {
  if (tensor.defined()) {
    std::copy_n(tensor.strides().begin(), tensor.dim() - 2, strides_.begin());
  }
}

Matrix Sum::part() {
  Tensor& mine = parts_[at::get_thread_num()];
  if (!mine.defined()) {
    mine = allocate(shape_);
    zero(flat_rows(mine));
  }
  return flat_rows(mine);
}

Tensor Sum::total() {
  constexpr int64_t kElementsPerThread = 1 << 15;
  std::erase_if(parts_, [](const Tensor& part) { return !part.defined(); });
  if (parts_.size() > 1) {
    const Matrix sum = flat_rows(parts_[0]);
    const int64_t unit = divide_up(kElementsPerThread, sum.columns * std::ssize(parts_));
    parallel_spans(sum.rows, unit, [&](Span rows) {
      for (size_t i = 1; i < parts_.size(); ++i) {
        add(sum.rows_in(rows), sum.rows_in(rows), flat_rows(parts_[i]).rows_in(rows));
      }
    });
  }
  Tensor sum = parts_.empty() ? Tensor() : parts_[0];
  parts_.clear();
  return sum;
}

}  // namespace pleat::ops::cpu
