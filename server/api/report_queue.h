#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "server/maps/registry.h"

namespace signpost {

// Has the reports of edited maps made for the calls that show them. Each takes a pass over its map,
// so those of large maps are made on one thread of low priority, and all the calls that wait for a
// map share its next report. However fast a map is edited and watched, that takes one core at most.
//
// Thread-safe.
class ReportQueue {
 public:
  using Then = std::function<void(const absl::StatusOr<MapStatus>&)>;

  explicit ReportQueue(Registry& registry) : registry_(registry) {}

  // Calls `then` with the map as it is now or later, once its report is made. That is on this
  // thread unless it would take more than some milliseconds, so do not call on a network thread.
  void WhenReported(const std::string& map, Then then);

  // Returns once no call is waiting.
  void Stop() { worker_.Stop(); }

 private:
  void MakeReportOf(const std::string& map);
  std::vector<Then> TakeWaiting(const std::string& map);

  Registry& registry_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Then>> waiting_;  // By map, for a pass that has not begun.
  WorkerPool worker_{{.niceness = 5}};
};

}  // namespace signpost
