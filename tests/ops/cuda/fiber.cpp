// A ucontext starts each fiber. Later switches use the compiler's own jumps, because swapcontext
// and longjmp cost a system call each under AddressSanitizer, and a kernel makes millions. This
// file is compiled without sanitizers, and tells them of each change of stack.

#include "tests/ops/cuda/fiber.h"

#include <utility>

#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>

namespace pleat::testing {
namespace {

thread_local Fiber* starting = nullptr;

}  // namespace

void Fiber::reset(std::function<void()> body) {
  body_ = std::move(body);
  state_ = State::kFresh;
  __asan_unpoison_memory_region(stack_.get(), kStackBytes);
  getcontext(&start_);
  start_.uc_stack = {.ss_sp = stack_.get(), .ss_size = kStackBytes};
  makecontext(&start_, &Fiber::enter, 0);
}

void Fiber::resume() {
  if (__builtin_setjmp(outside_) == 0) {
    __sanitizer_start_switch_fiber(nullptr, stack_.get(), kStackBytes);
    if (std::exchange(state_, State::kStarted) == State::kFresh) {
      starting = this;
      setcontext(&start_);
    }
    jump(inside_);
  }
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
}

void Fiber::suspend() {
  if (__builtin_setjmp(inside_) == 0) {
    __sanitizer_start_switch_fiber(nullptr, outer_stack_, outer_bytes_);
    jump(outside_);
  }
  __sanitizer_finish_switch_fiber(nullptr, &outer_stack_, &outer_bytes_);
}

void Fiber::enter() {
  Fiber& self = *starting;
  __sanitizer_finish_switch_fiber(nullptr, &self.outer_stack_, &self.outer_bytes_);
  self.body_();
  self.state_ = State::kFinished;
  self.suspend();
}

// A jump may not be in the same function as the place that it goes to.
[[gnu::noinline]] void Fiber::jump(Place& place) { __builtin_longjmp(place, 1); }

}  // namespace pleat::testing

/// Frames stay on the fibers' stacks, fresh memory (so every new tensor) is full of NaN, and
/// what LibTorch keeps until the end is not reported.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __asan_default_options() {
  return "detect_stack_use_after_return=0:malloc_fill_byte=255:max_malloc_fill_size=1073741824:"
         "detect_leaks=0";
}
