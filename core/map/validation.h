// Checks on single values of a map. Errors name the field; the caller adds the place.
#pragma once

#include <string_view>

#include "core/base/status.h"
#include "core/map/map_spec.h"

namespace signpost {

absl::Status CheckCost(std::string_view field, double cost);
absl::Status CheckFactor(std::string_view field, double factor);
absl::Status CheckPosition(const Position& position);
absl::Status CheckMoveMod(double move_mod);

// Both overloads of CheckAndNormalize() also sort the tags and drop repeats.
absl::Status CheckAndNormalize(Note& note);
absl::Status CheckAndNormalize(Profile& profile);

// Fails if `text` is empty, too long or not UTF-8. `what` names it in the error, such as "a tag".
absl::Status CheckWord(std::string_view what, std::string_view text);
absl::Status CheckFloorPlan(const FloorPlan& plan);
absl::Status CheckLinkRule(const LinkRule& rule);
absl::Status CheckSurface(const SurfaceSpec& surface);
// Where a polygon was written, for errors: such as "level.obj:14".
std::string PlaceOf(const SurfaceSpec& surface, size_t polygon);
absl::Status CheckGrid(const Grid& grid);

// The error for a map with more than `limit` of `noun`, such as "node".
absl::Status TooMany(size_t limit, std::string_view noun);

}  // namespace signpost
