#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>

#include "server/api/api.h"
#include "server/grpc/stream_limits.h"

namespace signpost {

// The two streaming calls of MapService. Each reactor deletes itself when its call is done.
// It holds its `seat` until then.
class MapStreams {
 public:
  explicit MapStreams(Api& api) : api_(api) {}

  // It must take raw bytes, because gRPC reports a message that it cannot parse as the end of the
  // stream, which would commit half a map.
  grpc::ServerReadReactor<grpc::ByteBuffer>* Upload(grpc::CallbackServerContext& context,
                                                    grpc::ByteBuffer& reply,
                                                    StreamCount::Seat seat);
  grpc::ServerWriteReactor<grpc::ByteBuffer>* Watch(const grpc::ByteBuffer& request,
                                                    StreamCount::Seat seat);

  // Ends the watches, now and in future, so that they do not hold up a shutdown.
  void EndWatches();

 private:
  class UploadReactor;
  class WatchReactor;

  Api& api_;
  StreamCount uploads_{256, "uploads are already under way"};
  std::atomic<size_t> upload_bytes_ = 0;

  std::atomic<bool> closing_ = false;
  WorkerPool timers_{{}};
};

}  // namespace signpost
