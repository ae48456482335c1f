#pragma once

#include "server/maps/worker_pool.h"

namespace signpost {

// For what would hold up the one thread that serves every connection.
class GatewayWorkers {
 public:
  // Large messages have threads of their own, so that a route never waits behind a matrix.
  WorkerPool& For(size_t message_bytes) { return message_bytes < kLargeBytes ? small_ : large_; }
  void Stop() {
    small_.Stop();
    large_.Stop();
  }

 private:
  static constexpr size_t kLargeBytes = 128 << 10;

  WorkerPool small_{{.threads = 2, .most_waiting = 4'096}};
  WorkerPool large_{{.threads = 2, .niceness = 5, .most_waiting = 4'096}};
};

}  // namespace signpost
