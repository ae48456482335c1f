#pragma once

#include <algorithm>
#include <chrono>

#include "server/maps/limits.h"
#include "server/maps/worker_pool.h"

namespace signpost {

// A guess at how long some work keeps one core busy. Within a few times of the truth is enough.
using Work = std::chrono::duration<double, std::micro>;

// The threads for work that would hold up a network thread. Each lane has its own queue and
// threads, so a call waits only behind calls of about its size; and the larger the calls, the lower
// their priority, so that it does not wait for a core either.
//
// Thread-safe.
class Lanes {
 public:
  explicit Lanes(const Limits& limits)
      : small_(OptionsOf(limits, /*niceness=*/0)),
        medium_(OptionsOf(limits, /*niceness=*/5)),
        large_(OptionsOf(limits, /*niceness=*/10)) {}

  WorkerPool& For(Work work) {
    if (work <= kMostSmallWork) return small_;
    return work <= kMostMediumWork ? medium_ : large_;
  }
  WorkerPool& small() { return small_; }
  WorkerPool& medium() { return medium_; }
  WorkerPool& large() { return large_; }

  void Stop() {
    for (WorkerPool* lane : {&large_, &medium_, &small_}) lane->Stop();
  }

 private:
  static constexpr Work kMostSmallWork = std::chrono::milliseconds(10);
  static constexpr Work kMostMediumWork = std::chrono::milliseconds(200);

  // Two threads even on one core, so that one wrong guess does not stop a lane.
  static WorkerPool::Options OptionsOf(const Limits& limits, int niceness) {
    return {std::max(limits.threads, 2U), niceness, limits.queue_depth};
  }

  WorkerPool small_;
  WorkerPool medium_;
  WorkerPool large_;
};

}  // namespace signpost
