// The logic of the MapService calls that change a map, apart from any transport. They block.
#pragma once

#include "server/api/changes/upload_assembler.h"
#include "server/maps/registry.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

absl::Status Answer(Registry& registry, const v1::EditMapRequest& request,
                    v1::EditMapResponse& reply);
absl::Status Answer(Registry& registry, const v1::AmendMapRequest& request,
                    v1::AmendMapResponse& reply);
absl::Status Answer(Registry& registry, const v1::ForkMapRequest& request,
                    v1::ForkMapResponse& reply);
absl::Status Answer(Registry& registry, const v1::DeleteMapRequest& request,
                    v1::DeleteMapResponse& reply);

// Builds the map that has been assembled, and returns once it is durable.
absl::Status CommitUpload(Registry& registry, UploadAssembler& upload,
                          const MapWriter::Sender& sender, v1::UploadMapResponse& reply);

}  // namespace signpost
