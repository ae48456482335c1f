#pragma once

#include <memory>

#include "core/build/built_map.h"

namespace signpost {

// The sight that the mesh and the grid of `rule` leave. Returns null if the rule has neither. Fails
// if it has a mesh and `ray_caster` is null. `rule` must outlive the result.
absl::StatusOr<std::unique_ptr<const LinkSight>> MakeWallSight(const LinkRule& rule, UpAxis up,
                                                               RayCaster ray_caster);

}  // namespace signpost
