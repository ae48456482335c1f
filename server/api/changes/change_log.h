// Logs one line for an edit or an amendment that has succeeded. The line names the targets as the
// caller did, which only the request shows. Uploads, forks and deletions are logged in server/maps.
#pragma once

#include "signpost/v1/map_service.pb.h"

namespace signpost {

void LogChange(const v1::EditMapRequest& request, const v1::EditMapResponse& reply);
void LogChange(const v1::AmendMapRequest& request, const v1::AmendMapResponse& reply);

}  // namespace signpost
