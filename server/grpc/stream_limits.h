// What bounds gRPC streams: how many are open, and how long one may wait for its client.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "core/base/text.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

class StreamCount {
 public:
  // Counts while it lasts.
  using Seat = std::shared_ptr<void>;

  // `what` is for the error, such as "uploads are under way".
  StreamCount(size_t most, std::string what) : most_(most), what_(std::move(what)) {}

  absl::StatusOr<Seat> Take() {
    const size_t open = ++open_;
    Seat seat(this, [](StreamCount* self) { --self->open_; });
    if (open > most_)
      return OverLimit("{} {}, which is the limit; try again shortly", FormatCount(most_), what_);
    return seat;
  }

 private:
  const size_t most_;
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
    LookLater(state_);
  }

  void BeginWait() { state_->since = Clock::now(); }
  // Returns false if it is too late, and `on_stall` has the stream.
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
    std::atomic<Clock::time_point> since = kBusy;
  };

  static void LookLater(const std::shared_ptr<State>& state) {
    const auto look = [weak = std::weak_ptr(state)] {
      const std::shared_ptr<State> self = weak.lock();
      if (!self) return;
      Clock::time_point since = self->since;
      const bool stalled = since < Clock::now() - self->limit &&
                           self->since.compare_exchange_strong(since, kStalled);
      stalled ? self->on_stall() : LookLater(self);
    };
    state->timers.Post(look, state->limit / 4);
  }

  const std::shared_ptr<State> state_;
};

}  // namespace signpost
