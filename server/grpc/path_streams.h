#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>

#include "server/api/api.h"
#include "server/grpc/stream_limits.h"

namespace signpost {

// The streaming calls that read a snapshot. Each reactor deletes itself when its call is done.
// It holds its `seat` until then.
class PathStreams {
 public:
  explicit PathStreams(Api& api) : api_(api) {}

  grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* Batches(
      grpc::CallbackServerContext& context, StreamCount::Seat seat);
  grpc::ServerWriteReactor<grpc::ByteBuffer>* FlowField(grpc::CallbackServerContext& context,
                                                        const grpc::ByteBuffer& request,
                                                        StreamCount::Seat seat);
  grpc::ServerWriteReactor<grpc::ByteBuffer>* Export(grpc::CallbackServerContext& context,
                                                     const grpc::ByteBuffer& request,
                                                     StreamCount::Seat seat);

 private:
  template <class Request, class Chunks, class Response>
  class ChunkReactor;

  Api& api_;
  // Each holds its whole answer until that has been read.
  StreamCount chunked_{256, "flow fields or exports are already being sent"};
  WorkerPool timers_{{}};
};

}  // namespace signpost
