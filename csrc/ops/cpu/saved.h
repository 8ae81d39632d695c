#pragma once

// What a forward pass leaves for its backward pass.

#include <vector>

#include "ops/cpu/tiles.h"

namespace pleat::ops::cpu {

using Tensors = std::vector<Tensor>;

/// An activation that the backward pass reads if there was room to keep it, and otherwise computes
/// again. Both ways give the same bits.
class Stash {
 public:
  /// Keeps nothing.
  Stash() = default;
  Stash(Matrix kept, bool filled) : kept_(kept), filled_(filled) {}

  /// The result of `compute()`, which is these rows of the activation.
  Scratch operator()(Span rows, const auto& compute) const {
    if (filled_) {
      return Scratch::copy_of(kept_.rows_in(rows));
    }
    Scratch tile = compute();
    keep(rows, tile);
    return tile;
  }

  /// The same for a `compute()` that fills `tile`.
  void fill(Matrix tile, Span rows, const auto& compute) const {
    if (filled_) {
      copy(tile, kept_.rows_in(rows));
    } else {
      compute();
      keep(rows, tile);
    }
  }

 private:
  void keep(Span rows, Matrix tile) const;

  Matrix kept_;
  bool filled_ = false;
};

class Saved {
 public:
  enum class Pass { kInference, kForward, kBackward };

  /// The most that all stashes of the process hold at once. A small model keeps everything, and a
  /// large one gives no more than this for the speed.
  static constexpr int64_t kStashBytes = int64_t{256} << 20;

  explicit Saved(Pass pass, Tensors required = {}, Tensors stashed = {})
      : pass_(pass), required_(std::move(required)), stashed_(std::move(stashed)) {}

  /// Whether a backward pass will follow.
  bool wanted() const { return pass_ == Pass::kForward; }

  /// Keeps tensors that the backward pass cannot do without, and finds by their index.
  void keep(Tensors tensors);
  const Tensor& operator[](size_t index) const { return required_[index]; }

  /// Both passes ask for the same stashes in the same order.
  Stash stash(int64_t rows, int64_t columns);

  const Tensors& required() const { return required_; }
  const Tensors& stashed() const { return stashed_; }

 private:
  Pass pass_;
  Tensors required_;
  Tensors stashed_;
  size_t next_stash_ = 0;
};

}  // namespace pleat::ops::cpu
