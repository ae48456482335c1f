// Makes an exact surface from polygons as engines and modellers export them.
#pragma once

#include "core/base/status.h"
#include "core/map/account.h"
#include "core/map/map_spec.h"

namespace signpost {

// About the most scratch memory that mending takes for each point of a polygon.
inline constexpr size_t kMendingBytesPerPoint = 320;

enum class PolygonSource : uint8_t {
  // A file, whose numbers have been rounded. Faces that cross or overlap are refused.
  kFile,
  // Signpost itself. Only equal points are the same, and what is malformed is left out.
  kGenerated,
};

// Welds points that are nearly the same, gives a side the points of the sides that run along it,
// turns faces anticlockwise, cuts those that are not convex, and drops those that repeat another or
// have no area. The result is exact, and in canonical order. `account` is told what was done.
//
// Requires polygons that pass CheckSurface(). Errors name the line of the face.
absl::Status MendSurface(SurfaceSpec& spec, UpAxis up, PolygonSource source, Account& account);

// Puts exact polygons in an order that does not depend on how they were listed.
void SortPolygons(std::vector<SurfacePolygon>& polygons);

}  // namespace signpost
