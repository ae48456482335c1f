// Has edits ended when their time to live is up.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/base/mutex.h"
#include "core/base/status.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Keeps one timer for each map that has timed edits. Thread-safe.
class EditTimers {
 public:
  // Ends the map's edits that are due, and returns when to look again, or 0.
  using EndDue = std::function<absl::StatusOr<int64_t>(const std::string& map)>;

  // `end_due` runs on `thread`, which must be stopped before the timers are destroyed.
  EditTimers(WorkerPool& thread, EndDue end_due) : thread_(thread), end_due_(std::move(end_due)) {}

  // Has the map looked at no later than `due_ms`, in milliseconds since 1970. Does nothing for 0.
  void Set(const std::string& map, int64_t due_ms);

 private:
  void Ring(const std::string& map, int64_t due_ms);

  WorkerPool& thread_;
  const EndDue end_due_;
  Mutex mutex_;
  std::map<std::string, int64_t> due_ms_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
