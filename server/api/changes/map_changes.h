// The logic of the MapService calls that change a map, apart from any transport. They block.
#pragma once

#include "server/maps/registry.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::Status Change(Registry& registry, const v1::EditMapRequest& request,
                    v1::EditMapResponse& reply);
absl::Status Change(Registry& registry, const v1::AmendMapRequest& request,
                    v1::AmendMapResponse& reply);
absl::Status Change(Registry& registry, const v1::ForkMapRequest& request,
                    v1::ForkMapResponse& reply);
absl::Status Change(Registry& registry, const v1::DeleteMapRequest& request,
                    v1::DeleteMapResponse& reply);

void ToMessage(const MapWriter::Accepted& accepted, v1::UploadMapResponse& out);

}  // namespace signpost
