// Lets a call wait for a change to a map.
#pragma once

#include <functional>
#include <string>

#include "server/maps/watchers.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

// Waits for something to happen to a map, without holding a thread. Runs `try_finish` on `pool`
// until it returns true: at once, and then after each change to the map. No two runs overlap.
//
// `try_finish` also runs twenty times a second, so that it can give up on a caller that has gone;
// a transport can only be asked about that. The wait is dropped if the pool stops.
void WaitForMap(Watchers& watchers, const std::string& map, WorkerPool& pool,
                std::function<bool()> try_finish);

}  // namespace signpost
