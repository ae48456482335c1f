// The calls of MapService that only list maps or edits.
#pragma once

#include "server/maps/registry.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::Status Describe(const Registry& registry, const v1::ListMapsRequest& request,
                      v1::ListMapsResponse& reply);
absl::Status Describe(const Registry& registry, const v1::ListEditsRequest& request,
                      v1::ListEditsResponse& reply);
absl::Status Describe(const Registry& registry, const v1::ReadPickListRequest& request,
                      v1::ReadPickListResponse& reply);

}  // namespace signpost
