// Three pools of workers, for small, medium and large calls.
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

  // Returns the lane for a call with this estimate.
  WorkerPool& For(Work work) {
    if (work <= kMaxSmallWork) return small_;
    return work <= kMaxMediumWork ? medium_ : large_;
  }
  WorkerPool& small() { return small_; }
  WorkerPool& medium() { return medium_; }
  WorkerPool& large() { return large_; }

  // The lane in which a call starts again if it proves too large for its own, and the work after
  // which it does so.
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
  static constexpr int kTolerance = 3;  // A call may take this many times its lane's limit.

  // A lane has two threads even on one core, so that one wrong estimate does not block it.
  static WorkerPool::Options OptionsOf(const Limits& limits, int niceness) {
    return {std::max(limits.threads, 2U), niceness, limits.queue_depth};
  }

  WorkerPool small_;
  WorkerPool medium_;
  WorkerPool large_;
};

}  // namespace signpost
