#include "server/maps/replication.h"

#include <spdlog/spdlog.h>

#include "server/runtime/guarded.h"

namespace signpost {
namespace {

constexpr auto kCompareInterval = std::chrono::seconds(1);
constexpr auto kListenSlice = std::chrono::milliseconds(200);

}  // namespace

Replication::Replication(Registry& registry)
    : registry_(registry), thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

std::chrono::duration<double> Replication::Lag() const {
  MutexLock lock(mutex_);
  MapClock::time_point since =
      compared_at_ + (store_is_up_ ? 2 * kCompareInterval : MapClock::duration());
  for (const auto& [map, time] : stale_since_) since = std::min(since, time);
  lock.Unlock();
  registry_.catalog().ForEach([&](const MapEntry& entry) {
    if (entry.is_behind()) since = std::min(since, entry.behind_since);
  });
  return std::max(MapClock::now() - since, MapClock::duration());
}

void Replication::Follow(const std::stop_token& stop) {
  for (MapClock::time_point due; !stop.stop_requested();) {
    for (const std::string& map : registry_.store().AwaitChanges(kListenSlice, stop)) {
      if (registry_.catalog().Holds(map)) CatchUpSoon(map);
    }
    if (MapClock::now() < due) continue;
    Compare();
    due = MapClock::now() + kCompareInterval;
  }
}

void Replication::Compare() {
  const MapClock::time_point began = MapClock::now();
  const absl::StatusOr<std::vector<std::string>> stale = ListStale();
  const bool was_up = store_is_up_.exchange(stale.ok());
  if (!was_up && stale.ok()) spdlog::info("the store is back");
  if (was_up && !stale.ok())
    spdlog::error("{}; serving what is in memory, and refusing changes", MessageOf(stale.status()));
  if (!stale.ok()) return;
  for (const std::string& map : *stale) CatchUpSoon(map);
  const MutexLock lock(mutex_);
  compared_at_ = began;
  std::erase_if(stale_since_,
                [&](const auto& map) { return !std::ranges::binary_search(*stale, map.first); });
}

absl::StatusOr<std::vector<std::string>> Replication::ListStale() const {
  const Catalog& catalog = registry_.catalog();
  SP_ASSIGN_OR_RETURN(auto stored, registry_.store().ListStamps());
  for (const MapStatus& map : catalog.List()) stored.try_emplace(map.name);  // It may be deleted.
  std::vector<std::string> stale;
  for (const auto& [name, stamp] : stored) {
    if (!catalog.Holds(name)) continue;
    const std::optional<MapEntry> entry = catalog.Find(name);
    if (!entry || stamp != entry->row->stamp) stale.push_back(name);
  }
  return stale;
}

void Replication::CatchUpSoon(const std::string& map) {
  MutexLock lock(mutex_);
  const bool is_news = stale_since_.try_emplace(map, MapClock::now()).second;
  if (!queued_.insert(map).second) return;
  lock.Unlock();
  catch_ups_.Post(map, [this, map, is_news] {
    MutexLock inner(mutex_);
    queued_.erase(map);
    inner.Unlock();
    const absl::Status status = Guarded([&] { return registry_.sync().CatchUp(map); });
    if (is_news && !status.ok() && !absl::IsUnavailable(status))
      spdlog::error("map {}: cannot follow the store: {}", map, MessageOf(status));
    inner.Lock();
    if (status.ok()) stale_since_.erase(map);
  });
}

}  // namespace signpost
