// What bounds gRPC streams: how many are open, and how long one may wait for its client.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

#include "core/base/status.h"
#include "core/base/text.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Limits how many streams of one kind are open. Thread-safe.
class StreamCount {
 public:
  // A stream counts as open until its slot is released. The count must outlive the slot.
  using Slot = std::shared_ptr<void>;

  // `what` is for the error, such as "uploads are under way".
  StreamCount(size_t max, std::string what) : max_(max), what_(std::move(what)) {}

  // Counts one more stream as open. Fails with RESOURCE_EXHAUSTED at the limit.
  absl::StatusOr<Slot> Take() {
    const size_t open = ++open_;
    Slot slot(this, [](StreamCount* self) { --self->open_; });
    if (open > max_)
      return OverLimit("{} {}, which is the limit; try again shortly", FormatCount(max_), what_);
    return slot;
  }

 private:
  const size_t max_;
  const std::string what_;
  std::atomic<size_t> open_ = 0;
};

// Ends a stream whose client keeps it waiting. Either the stream's own callback or `on_stall` gets
// to act on a wait, never both, so `on_stall` may use a stream that has not finished.
class StallWatch {
 public:
  using Clock = std::chrono::steady_clock;

  StallWatch(WorkerPool& timers, Clock::duration limit, std::function<void()> on_stall)
      : state_(std::make_shared<State>(timers, limit, std::move(on_stall))) {
    SetTimer(state_);
  }

  // Call this before each read or write that waits for the client.
  void BeginWait() { state_->since = Clock::now(); }
  // Call this when the read or write ends. Returns false if the wait has already stalled;
  // `on_stall` then finishes the stream, and the caller must leave it alone.
  bool EndWait() { return state_->since.exchange(kBusy) != kStalled; }

 private:
  static constexpr Clock::time_point kBusy = Clock::time_point::max();
  static constexpr Clock::time_point kStalled = Clock::time_point::min();

  struct State {
    State(WorkerPool& pool, Clock::duration longest, std::function<void()> action)
        : timers(pool), limit(longest), on_stall(std::move(action)) {}

    WorkerPool& timers;
    const Clock::duration limit;
    const std::function<void()> on_stall;
    std::atomic<Clock::time_point> since = kBusy;  // When the wait began.
  };

  // The timer is for the earliest time at which the stream could have stalled. It outlives a
  // stream that ends, so it is set for a quarter of the limit at the most.
  static void SetTimer(const std::shared_ptr<State>& state) {
    const auto on_timer = [weak = std::weak_ptr(state)] {
      const std::shared_ptr<State> self = weak.lock();
      if (!self) return;
      Clock::time_point since = self->since;
      const bool stalled = since <= Clock::now() - self->limit &&
                           self->since.compare_exchange_strong(since, kStalled);
      if (stalled) return self->on_stall();
      SetTimer(self);
    };
    const Clock::time_point now = Clock::now();
    const Clock::duration waited = now - std::min(state->since.load(), now);
    state->timers.Post(on_timer, std::min(state->limit - waited, state->limit / 4));
  }

  const std::shared_ptr<State> state_;
};

}  // namespace signpost
