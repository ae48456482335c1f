// gRPC 1.51 sizes its pollers, executors and timers by the cores of the host, whatever the process
// may use, and has no setting for that. It asks the two functions at the end of this file, and the
// linker prefers these definitions to its own.
#include "server/runtime/grpc_cores.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>

namespace signpost {
namespace {

// The limit only ever falls, because gRPC makes some arrays with an item for each core before
// main() begins.
constinit std::atomic<unsigned> grpc_core_limit = UINT_MAX;

}  // namespace

void LimitGrpcCores(unsigned cores) {
  grpc_core_limit = std::clamp(cores, 1U, grpc_core_limit.load());
}

}  // namespace signpost

#ifdef __linux__
// NOLINTBEGIN(readability-identifier-naming): the names are gRPC's.

extern "C" unsigned gpr_cpu_num_cores() {
  static const auto kHostCores = static_cast<unsigned>(std::max(sysconf(_SC_NPROCESSORS_CONF), 1L));
  return std::min(kHostCores, signpost::grpc_core_limit.load(std::memory_order_relaxed));
}

// gRPC uses the result as an index into its arrays with an item for each core.
extern "C" unsigned gpr_cpu_current_cpu() {
  return static_cast<unsigned>(sched_getcpu()) % gpr_cpu_num_cores();
}

// NOLINTEND(readability-identifier-naming)
#endif
