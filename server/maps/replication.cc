#include "server/maps/replication.h"

#include <spdlog/spdlog.h>

namespace signpost {
namespace {

constexpr auto kCompareInterval = std::chrono::seconds(1);
constexpr auto kListenSlice = std::chrono::milliseconds(200);

}  // namespace

Replication::Replication(Registry& registry)
    : registry_(registry), thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

Replication::~Replication() {
  thread_.request_stop();
  thread_.join();
  catch_ups_.Stop();
}

std::chrono::duration<double> Replication::Lag() const {
  const Clock::duration behind = registry_.LongestBehind();
  const std::scoped_lock lock(mutex_);
  Clock::time_point since =
      compared_at_ + (store_is_up_ ? 2 * kCompareInterval : Clock::duration());
  for (const auto& [map, time] : stale_since_) since = std::min(since, time);
  return std::max(behind, Clock::now() - since);
}

void Replication::Follow(const std::stop_token& stop) {
  for (Clock::time_point due; !stop.stop_requested();) {
    for (const std::string& map : registry_.store().AwaitChanges(kListenSlice)) {
      if (registry_.Holds(map)) CatchUpSoon(map);
    }
    if (Clock::now() < due) continue;
    Compare();
    due = Clock::now() + kCompareInterval;
  }
}

void Replication::Compare() {
  const Clock::time_point began = Clock::now();
  const absl::StatusOr<std::vector<std::string>> stale = registry_.ListStale();
  if (store_is_up_.exchange(stale.ok()) != stale.ok())
    stale.ok() ? spdlog::info("the store is back")
               : spdlog::error("{}; serving what is in memory, and refusing changes",
                               MessageOf(stale.status()));
  if (!stale.ok()) return;
  for (const std::string& map : *stale) CatchUpSoon(map);
  const std::scoped_lock lock(mutex_);
  compared_at_ = began;
  std::erase_if(stale_since_,
                [&](const auto& map) { return !std::ranges::binary_search(*stale, map.first); });
}

void Replication::CatchUpSoon(const std::string& map) {
  std::unique_lock lock(mutex_);
  const bool is_news = stale_since_.try_emplace(map, Clock::now()).second;
  if (!queued_.insert(map).second) return;
  lock.unlock();
  catch_ups_.Post(map, [this, map, is_news] {
    std::unique_lock inner(mutex_);
    queued_.erase(map);
    inner.unlock();
    const absl::Status status = Guarded([&] { return registry_.CatchUp(map); });
    if (is_news && !status.ok() && !absl::IsUnavailable(status))
      spdlog::error("map {}: cannot follow the store: {}", map, MessageOf(status));
    inner.lock();
    if (status.ok()) stale_since_.erase(map);
  });
}

}  // namespace signpost
