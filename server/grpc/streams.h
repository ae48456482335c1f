// The reactors of the streaming calls. Each deletes itself when its call is done.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>

#include "server/api/api.h"
#include "server/grpc/stream_limits.h"

namespace signpost {

// What the streams of one server share. It must outlive them. Thread-safe.
struct Streams {
  // Ends the watches, now and in future, so that they do not hold up a shutdown.
  void EndWatches();

  Api& api;
  StreamCount open{api.limits().streams, "streams are already open (--max-streams)"};
  // Each of these holds its whole answer until that has been read.
  StreamCount chunked{256, "flow fields or exports are already being sent"};
  StreamCount uploads{256, "uploads are already under way"};
  std::atomic<size_t> upload_bytes = 0;
  std::atomic<bool> closing = false;
};

// A stream whose token has been checked, and which counts as open for as long as this lasts.
struct OpenStream {
  Streams& streams;
  const Method& method;
  grpc::CallbackServerContext& context;
  StreamCount::Slot slot;
};

using ReadReactor = grpc::ServerReadReactor<grpc::ByteBuffer>;
using WriteReactor = grpc::ServerWriteReactor<grpc::ByteBuffer>;
using BidiReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// There is one of these for each kind of Method that is not unary.
WriteReactor* NewChunkReactor(const OpenStream& stream, const grpc::ByteBuffer* request);
ReadReactor* NewUploadReactor(const OpenStream& stream, grpc::ByteBuffer* reply);
WriteReactor* NewWatchReactor(const OpenStream& stream, const grpc::ByteBuffer* request);
BidiReactor* NewBatchReactor(const OpenStream& stream);

}  // namespace signpost
