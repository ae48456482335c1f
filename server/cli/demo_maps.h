#pragma once

#include "server/maps/registry.h"

namespace signpost {

// Adds demo-level and demo-dungeon. A map that already has one of these names is left alone.
absl::Status AddDemoMaps(Registry& registry);

}  // namespace signpost
