// Bakes a level with Recast. It is a library of its own, so that a program without levels need not
// link Recast.
#pragma once

#include <functional>

#include "core/base/reader_memory.h"
#include "core/map/map_spec.h"

namespace signpost {

// Who is to walk the level, in the level's own units. The defaults suit a person, in metres.
struct BakeOptions {
  double agent_radius = 0.6;
  double agent_height = 2;
  double max_climb = kDefaultClimb;
  double max_slope_degrees = 45;
  UpAxis up = UpAxis::kY;
  // Told how much is done, from 0 to 1. An error that it returns ends the bake.
  std::function<absl::Status(double fraction)> progress = [](double) { return absl::OkStatus(); };
};

// Returns the exact surface on which the agent's middle can be. Faces count whichever way they
// face. Fails if there is no such ground, or the level is too large for an agent of this size.
absl::StatusOr<SurfaceSpec> Bake(const Mesh& mesh, const BakeOptions& options,
                                 ReaderMemory& memory);

}  // namespace signpost
