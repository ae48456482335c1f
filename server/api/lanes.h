#pragma once

#include <algorithm>
#include <chrono>

#include "server/api/queries/work_estimates.h"
#include "server/runtime/limits.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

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
    if (work <= kMaxSmallWork) return small_;
    return work <= kMaxMediumWork ? medium_ : large_;
  }
  WorkerPool& small() { return small_; }
  WorkerPool& medium() { return medium_; }
  WorkerPool& large() { return large_; }

  // Where a call goes on that proves too large for a lane, and after how much work.
  struct Overflow {
    WorkerPool* lane;  // Null for the last lane, which no call is too large for.
    Work after;
  };
  Overflow OverflowOf(const WorkerPool& lane) {
    if (&lane == &small_) return {&medium_, kTolerance * kMaxSmallWork};
    if (&lane == &medium_) return {&large_, kTolerance * kMaxMediumWork};
    return {nullptr, Work::max()};
  }

  void Stop() {
    for (WorkerPool* lane : {&large_, &medium_, &small_}) lane->Stop();
  }

 private:
  static constexpr Work kMaxSmallWork = std::chrono::milliseconds(10);
  static constexpr Work kMaxMediumWork = std::chrono::milliseconds(200);
  static constexpr int kTolerance = 3;  // For estimates that are too low.

  // Two threads even on one core, so that one wrong guess does not stop a lane.
  static WorkerPool::Options OptionsOf(const Limits& limits, int niceness) {
    return {std::max(limits.threads, 2U), niceness, limits.queue_depth};
  }

  WorkerPool small_;
  WorkerPool medium_;
  WorkerPool large_;
};

}  // namespace signpost
