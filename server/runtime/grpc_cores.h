// Keeps gRPC's own threads in proportion to the cores that the server may use.
#pragma once

namespace signpost {

// Makes gRPC size its thread pools for at most this many cores. Call it before gRPC starts.
void LimitGrpcCores(unsigned cores);

}  // namespace signpost
