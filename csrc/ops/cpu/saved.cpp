#include "ops/cpu/saved.h"

#include <atomic>

namespace pleat::ops::cpu {
namespace {

std::atomic<int64_t> stashed_bytes = 0;

/// Undefined if the stashes are full.
Tensor allocate_stash(int64_t rows, int64_t columns) {
  const int64_t bytes = rows * columns * int64_t{sizeof(float)};
  if (stashed_bytes + bytes > Saved::kStashBytes) {
    return {};
  }
  const Tensor memory = allocate({rows, columns});
  stashed_bytes += bytes;
  return torch::from_blob(memory.data_ptr(), memory.sizes(),
                          [memory, bytes](void*) { stashed_bytes -= bytes; });
}

}  // namespace

void Stash::keep(Span rows, Matrix tile) const {
  if (kept_) {
    copy(kept_.rows_in(rows), tile);
  }
}

void Saved::keep(Tensors tensors) {
  if (wanted()) {
    required_ = std::move(tensors);
  }
}

Stash Saved::stash(int64_t rows, int64_t columns) {
  if (pass_ != Pass::kBackward) {
    stashed_.push_back(wanted() ? allocate_stash(rows, columns) : Tensor());
  }
  const Tensor& kept = stashed_[next_stash_++];
  return {matrix(kept), pass_ == Pass::kBackward && kept.defined()};
}

}  // namespace pleat::ops::cpu
