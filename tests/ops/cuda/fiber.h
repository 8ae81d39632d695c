#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <ucontext.h>

namespace pleat::testing {

/// A function with a stack of its own, which can stop halfway and be resumed.
class Fiber {
 public:
  /// Makes the next `resume` call `body`, whatever the fiber was doing. It must not throw.
  void reset(std::function<void()> body);

  /// Runs the fiber until it suspends itself or is finished.
  void resume();
  void suspend();
  bool finished() const { return state_ == State::kFinished; }

 private:
  enum class State { kFresh, kStarted, kFinished };
  static constexpr size_t kStackBytes = size_t{128} * 1024;

  /// A place to jump to, in the form that __builtin_setjmp needs.
  using Place = void* [5];

  static void enter();
  [[noreturn]] static void jump(Place& place);

  std::function<void()> body_;
  State state_ = State::kFinished;
  std::unique_ptr<char[]> stack_ = std::make_unique_for_overwrite<char[]>(kStackBytes);
  ucontext_t start_{};
  Place inside_{};
  Place outside_{};
  const void* outer_stack_ = nullptr;
  size_t outer_bytes_ = 0;
};

}  // namespace pleat::testing
