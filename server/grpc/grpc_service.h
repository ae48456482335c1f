#pragma once

#include <grpcpp/impl/service_type.h>

#include "server/access/tokens.h"
#include "server/grpc/streams.h"

namespace signpost {

// One gRPC service, made from the rows of the table of calls. Every call has its token checked
// here, and then goes on to the Api or to a stream's reactor.
//
// It registers its methods as generated code does, each as a callback that takes raw bytes;
// grpc_messages.h says why. Thread-safe once the server has started.
class GrpcService final : public grpc::Service {
 public:
  // Both must outlive the service.
  GrpcService(Streams& streams, const Tokens& tokens) : streams_(streams), tokens_(tokens) {}

  // Call this before the service is registered. All the methods must be of one service.
  void Add(const Method& method);

 private:
  using Context = grpc::CallbackServerContext;

  absl::Status CheckToken(const Method& method, const Context& context) const;
  grpc::ServerUnaryReactor* StartUnary(const Method& method, Context* context,
                                       const grpc::ByteBuffer* request, grpc::ByteBuffer* reply);
  // Returns a handler that calls `new_reactor` for each stream that is allowed and has room.
  template <class Reactor, class... Arguments>
  auto StreamHandler(const Method& method,
                     Reactor* (*new_reactor)(const OpenStream&, Arguments...));

  Streams& streams_;
  const Tokens& tokens_;
};

}  // namespace signpost
