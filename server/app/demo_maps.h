// The maps that `signpost serve --demo` serves.
#pragma once

#include "server/maps/registry.h"

namespace signpost {

// Adds demo-level, demo-dungeon, demo-canyon and demo-warehouse. A map that already has one of
// these names is left alone.
absl::Status AddDemoMaps(Registry& registry);

}  // namespace signpost
