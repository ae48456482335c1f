#include "server/api/map_wait.h"

#include <atomic>
#include <chrono>
#include <memory>

#include "core/base/mutex.h"

namespace signpost {
namespace {

constexpr auto kCallerCheckInterval = std::chrono::milliseconds(50);

// The state of one WaitForMap(). The timer task that is pending in the pool keeps it alive.
class MapWait : public std::enable_shared_from_this<MapWait> {
 public:
  MapWait(WorkerPool& pool, std::function<bool()> try_finish)
      : pool_(pool), try_finish_(std::move(try_finish)) {}

  void Start(Watchers& watchers, const std::string& map) {
    const MutexLock lock(mutex_);
    subscription_ = watchers.Add(map, [this] { OnChange(); });
    // The first try comes after the subscription, so that no change is missed.
    pool_.Post([self = shared_from_this()] { self->OnTimer(); });
  }

 private:
  // Runs under the watchers' lock, so it must never be the wait's last owner.
  void OnChange() {
    if (change_posted_.exchange(true)) return;
    pool_.Post([weak = weak_from_this()] {
      const std::shared_ptr<MapWait> self = weak.lock();
      if (!self) return;
      self->change_posted_ = false;
      self->TryFinish();
    });
  }

  void OnTimer() {
    if (!TryFinish())
      pool_.Post([self = shared_from_this()] { self->OnTimer(); }, kCallerCheckInterval);
  }

  bool TryFinish() {
    const MutexLock lock(mutex_);
    if (try_finish_ && !try_finish_()) return false;
    try_finish_ = nullptr;
    subscription_.reset();
    return true;
  }

  WorkerPool& pool_;
  std::atomic<bool> change_posted_ = false;
  Mutex mutex_;
  std::function<bool()> try_finish_ SP_GUARDED_BY(mutex_);  // Null once it has returned true.
  Watchers::Subscription subscription_ SP_GUARDED_BY(mutex_);
};

}  // namespace

void WaitForMap(Watchers& watchers, const std::string& map, WorkerPool& pool,
                std::function<bool()> try_finish) {
  std::make_shared<MapWait>(pool, std::move(try_finish))->Start(watchers, map);
}

}  // namespace signpost
