// The load generator behind `signpost bench`.
#pragma once

#include <grpcpp/channel.h>

#include <string>
#include <vector>

#include "core/base/status.h"
#include "server/cli/load/latencies.h"

namespace signpost {

// A paced load waits once this many calls have no answer. The wait counts as latency.
inline constexpr int kMaxCallsInFlight = 2'000;

// Which calls to send, how fast, and for how long.
struct Load {
  std::string method;                 // A method of PathService, such as "NextHop".
  std::vector<std::string> requests;  // Serialized; sent in turn, over and over.
  // Calls a second, evenly spaced, whether or not earlier ones have been answered. With 0, each of
  // `callers` sends its next call as soon as it has the last answer.
  double rate = 0;
  int callers = 1;
  double seconds = 10;
  double timeout_seconds = 30;  // The deadline of each call.
};

// What RunLoad() measured.
struct LoadResult {
  double calls_a_second() const { return static_cast<double>(latencies.count()) / seconds; }

  double seconds = 0;
  // The latencies of the calls that succeeded, counted from when each was due. So a stall counts
  // against every call that it held up, and not only against one.
  Latencies latencies;
  int64_t failures = 0;
  absl::Status first_failure;
};

// Sends the load, and blocks until every call has ended. `load.requests` must not be empty.
LoadResult RunLoad(const std::shared_ptr<grpc::Channel>& channel, const Load& load);

}  // namespace signpost
