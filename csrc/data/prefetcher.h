#pragma once

#include <deque>
#include <functional>
#include <future>

#include "runtime/execution.h"

namespace pleat {

/// Makes the items numbered from `first` up to `end` in the background, `ahead` at a time, and
/// hands them over in order. An error in making an item is thrown when its turn comes.
template <typename Item>
class Prefetcher {
 public:
  Prefetcher(std::function<Item(int64_t)> make, int64_t first, int64_t end, int64_t ahead)
      : make_(std::move(make)), next_(first), end_(end) {
    for (int64_t started = 0; started < ahead; ++started) {
      start_one();
    }
  }
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;

  Item next() {
    std::future<Item> item = std::move(pending_.front());
    pending_.pop_front();
    item.wait();
    start_one();
    return item.get();
  }

 private:
  void start_one() {
    if (next_ < end_) {
      pending_.push_back(std::async(std::launch::async, [this, index = next_++] {
        work_alone();
        return make_(index);
      }));
    }
  }

  std::function<Item(int64_t)> make_;
  int64_t next_;
  int64_t end_;
  std::deque<std::future<Item>> pending_;  ///< Last, so that it is waited for first
};

}  // namespace pleat
