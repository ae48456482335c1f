// Keeps the making of large maps' reports off the threads that answer calls.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/mutex.h"
#include "server/maps/registry.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Makes the reports of edited maps for the calls that show them. A report takes a pass over its
// map, so those of large maps are made on one thread of low priority, and all the calls that wait
// for a map share its next report. However fast a map is edited and watched, that takes one core at
// most.
//
// Thread-safe.
class ReportQueue {
 public:
  using Then = std::function<void(const absl::StatusOr<MapStatus>&)>;

  explicit ReportQueue(Registry& registry) : registry_(registry) {}

  // Calls `then` with the map's status, as of now or later, once its report is made. A report that
  // takes only some milliseconds is made on this thread, so do not call this on a network thread.
  void WhenReported(const std::string& map, Then then);

  // Returns once no call is waiting.
  void Stop() { worker_.Stop(); }

 private:
  void MakeReportOf(const std::string& map);
  std::vector<Then> TakeWaiting(const std::string& map);

  Registry& registry_;
  Mutex mutex_;
  // By map, the calls that wait for a pass that has not begun.
  std::map<std::string, std::vector<Then>> waiting_ SP_GUARDED_BY(mutex_);
  WorkerPool worker_{{.niceness = 5}};
};

}  // namespace signpost
