// Where to go from inside an obstacle, and where to go instead of a goal that cannot be reached.
#pragma once

#include "core/walk/walk_router.h"

namespace signpost {

// For a start that obstacles cover: the walk through them to the nearest free ground, if any.
Walk WalkOutOfObstacles(const Index& index, const WalkEnd& start, WorkLimit* work);

// The place of a surface that a free start can reach, and that is nearest to `target` in a straight
// line.
WalkEnd NearestReachableEnd(WalkRouter& router, const WalkEnd& start, const Position& target,
                            WorkLimit* work);

}  // namespace signpost
