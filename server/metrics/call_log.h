// The log of calls that fail or are slow.
#pragma once

#include <array>
#include <chrono>
#include <string>

#include "core/base/mutex.h"
#include "server/metrics/metrics.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Logs calls that fail or are slow, at a bounded rate. Each status code gets a few lines in a
// period, so that a flood of one error hides no other, and then one line that counts the rest.
//
// The lines are written on a thread of their own, so a slow reader of the log delays no call.
// Thread-safe.
class CallLog {
 public:
  static constexpr size_t kLinesPerPeriod = 10;
  static constexpr std::chrono::seconds kPeriod{10};

  // A call that succeeds is logged if it takes at least `slow`.
  explicit CallLog(std::chrono::milliseconds slow) : slow_(slow) {}
  ~CallLog();

  // Logs the call if it failed or was slow, and the rate allows. `method` is its name in the line.
  void Record(const std::string& map, std::string_view method, const CallRecord& call,
              const absl::Status& status);

 private:
  // Whether a call with this code still gets a line. The first begins a period.
  bool Admit(absl::StatusCode code);
  void EndPeriod();

  const std::chrono::milliseconds slow_;
  Mutex mutex_;
  bool in_period_ SP_GUARDED_BY(mutex_) = false;
  // The calls in this period, by code. OK counts the slow ones.
  std::array<size_t, kStatusCodeCount> calls_ SP_GUARDED_BY(mutex_) = {};
  WorkerPool writer_{{}};
};

}  // namespace signpost
