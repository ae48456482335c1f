#pragma once

#include "server/app/server.h"
#include "server/cli/flags.h"

namespace signpost {

// --data and --store, which serve, backup and restore share.
void AddStoreFlags(Flags& flags, StoreOptions& options);

}  // namespace signpost
