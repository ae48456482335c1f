// The calls that have one request and one reply.
#pragma once

#include <grpcpp/impl/rpc_service_method.h>

#include "server/api/api.h"

namespace signpost {

// Returns gRPC's entry for a unary method, which the caller owns. It checks each call's token, and
// then hands the call to the Api. All three arguments must outlive it.
grpc::internal::RpcServiceMethod* NewUnaryRpc(const Method& method, Api& api, const Tokens& tokens);

}  // namespace signpost
