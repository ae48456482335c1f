// The server's limits, with their defaults.
#pragma once

#include <chrono>

#include "core/formats/map_files.h"
#include "server/runtime/resources.h"

namespace signpost {

// The limits that an operator can set. docs/operations.md says what each covers.
struct Limits {
  // How many threads may be busy with one kind of work, such as a compile.
  unsigned threads = CoresInAffinity();
  // A memory budget below this limits only the layers of the index.
  size_t budget_floor = size_t{256} << 20;
  size_t message_bytes = size_t{64} << 20;
  size_t upload_bytes = kMaxUploadBytes;
  size_t nodes = kMaxNodes;
  size_t edges = kMaxEdges;
  size_t maps = 10'000;
  size_t forks = 10'000;
  size_t batch_items = 100'000;
  size_t streams = 20'000;
  size_t connections = 10'000;
  size_t queue_depth = 4'096;
  std::chrono::milliseconds idle = std::chrono::minutes(2);
  std::chrono::milliseconds stall = std::chrono::seconds(30);
  std::chrono::milliseconds connection_age{};  // Zero means no limit.
  // A call that takes this long is logged.
  std::chrono::milliseconds slow_call = std::chrono::seconds(1);
};

}  // namespace signpost
