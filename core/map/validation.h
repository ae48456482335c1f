// Checks on single values of a map. Errors name the field; the caller adds the place.
#pragma once

#include <string_view>

#include "core/base/status.h"
#include "core/map/floor_plan.h"
#include "core/map/grid.h"
#include "core/map/types.h"

namespace signpost {

absl::Status CheckCost(std::string_view field, double cost);
absl::Status CheckFactor(std::string_view field, double factor);
absl::Status CheckPosition(const Position& position);
absl::Status CheckMoveMod(double move_mod);

// These also sort the tags and drop repeats.
absl::Status CheckAndNormalize(Note& note);
absl::Status CheckAndNormalize(Profile& profile);

// Text that must not be empty. `what` is such as "a tag".
absl::Status CheckWord(std::string_view what, std::string_view text);
absl::Status CheckFloorPlan(const FloorPlan& plan);

absl::Status CheckFrame(const Grid::Frame& frame);

}  // namespace signpost
