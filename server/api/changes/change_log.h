// The log's line for an edit or an amendment that has succeeded. These name their targets as the
// caller did, which only the request knows. The registry logs uploads, forks and deletions.
#pragma once

#include "signpost/v1/map_service.pb.h"

namespace signpost {

void LogChange(const v1::EditMapRequest& request, const v1::EditMapResponse& reply);
void LogChange(const v1::AmendMapRequest& request, const v1::AmendMapResponse& reply);

}  // namespace signpost
