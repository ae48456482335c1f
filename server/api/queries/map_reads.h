// The logic of the MapService calls that change nothing and need no index, apart from any
// transport.
#pragma once

#include "server/api/messages/messages.h"
#include "server/maps/registry.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::Status Answer(const Registry& registry, const v1::ListMapsRequest& request,
                    v1::ListMapsResponse& reply);
absl::Status Answer(const Registry& registry, const v1::ListEditsRequest& request,
                    v1::ListEditsResponse& reply);
absl::Status Answer(const Registry& registry, const v1::ReadPickListRequest& request,
                    v1::ReadPickListResponse& reply);

// Fills in the reply of GetMap or WatchMap.
template <class Reply>
void DescribeMap(const MapStatus& status, Reply& reply) {
  ToMessage(status, /*with_report=*/true, *reply.mutable_map());
  reply.set_revision(reply.map().revision());
}

}  // namespace signpost
