// The reactors of the streaming calls. Each deletes itself when its call is done.
#pragma once

#include <grpcpp/impl/rpc_service_method.h>

#include <atomic>

#include "server/api/api.h"
#include "server/grpc/stream_limits.h"

namespace signpost {

// What the streams of one server share. It must outlive them. Thread-safe.
struct Streams {
  // Ends the watches, now and in future, so that they do not hold up a shutdown.
  void EndWatches();

  Api& api;
  const Tokens& tokens;
  StreamCount open{api.limits().streams, "streams are already open (--max-streams)"};
  // Flow fields and exports have a lower limit, since each holds its whole answer until the client
  // has read it.
  StreamCount chunked{256, "flow fields or exports are already being sent"};
  StreamCount uploads{256, "uploads are already under way"};
  std::atomic<size_t> upload_bytes = 0;
  std::atomic<bool> closing = false;
};

// Returns gRPC's entry for a method that is not unary, which the caller owns. It starts a reactor
// for each stream that has the right token and finds room. Both arguments must outlive it.
grpc::internal::RpcServiceMethod* NewStreamingRpc(const Method& method, Streams& streams);

}  // namespace signpost
