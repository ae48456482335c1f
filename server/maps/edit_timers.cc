#include "server/maps/edit_timers.h"

#include <spdlog/spdlog.h>

#include "server/runtime/guarded.h"
#include "server/runtime/wall_clock.h"

namespace signpost {
namespace {

// So that the timers of deleted maps do not pile up, and a clock that was set is noticed.
constexpr int64_t kLongestTimerMs = 60'000;
constexpr int64_t kRetryMs = 1'000;

}  // namespace

void EditTimers::Set(const std::string& map, int64_t due_ms) {
  if (due_ms == 0) return;
  const int64_t now = NowMs();
  due_ms = std::clamp(due_ms, now, now + kLongestTimerMs);
  const MutexLock lock(mutex_);
  const auto [timer, is_new] = due_ms_.try_emplace(map, due_ms);
  if (!is_new && timer->second <= due_ms) return;
  timer->second = due_ms;
  thread_.Post([=, this] { Ring(map, due_ms); }, std::chrono::milliseconds(due_ms - now));
}

void EditTimers::Ring(const std::string& map, int64_t due_ms) {
  {
    const MutexLock lock(mutex_);
    const auto timer = due_ms_.find(map);
    if (timer == due_ms_.end() || timer->second != due_ms)
      return;  // An earlier one took its place.
    due_ms_.erase(timer);
  }
  int64_t next_ms = NowMs() + kRetryMs;
  const absl::Status status = Guarded([&]() -> absl::Status {
    SP_ASSIGN_OR_RETURN(next_ms, end_due_(map));
    return absl::OkStatus();
  });
  if (!status.ok())
    spdlog::warn("map {}: cannot end its timed edits yet: {}", map, MessageOf(status));
  Set(map, next_ms);
}

}  // namespace signpost
