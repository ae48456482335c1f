// Conversion between gRPC's types and those of the Api.
//
// Left to itself, gRPC parses each request on a network thread before its token is checked, and 64
// MiB of empty items take seconds and gigabytes. So every method takes raw bytes, and parses them
// with the functions here.
#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/api/api.h"

namespace signpost {

// Returns the Caller of a gRPC call. It refers to `context`, which must outlive it.
Caller CallerOf(const grpc::CallbackServerContext& context);

// Fails unless the call's metadata has a token with the method's right, or none is needed.
absl::Status CheckToken(const Tokens& tokens, const Method& method,
                        const grpc::CallbackServerContext& context);

// Moves a request's bytes out of gRPC's hands, so that they are freed as soon as they are parsed.
// gRPC would keep them, against its quota for buffers, until the call ends.
grpc::ByteBuffer TakeBytes(const grpc::ByteBuffer& request);

// Parses `bytes` into a message that is on an arena. For a large one, `memory` grows ahead of the
// arena, and the parse stops if the budget has no more.
absl::Status ParseMessage(grpc::ByteBuffer& bytes, ProtoMessage& message, Reservation& memory);

// Parses a request, and then calls `then`: on this thread if it is small, and otherwise in a lane.
// The request must be on an arena, and it and `bytes` must last until then.
void ParseThen(Api& api, const Method& method, grpc::ByteBuffer& bytes, ProtoMessage& request,
               const Done& then);

absl::Status SerializeMessage(const ProtoMessage& message, grpc::ByteBuffer& bytes);

// A message with an arena of its own, which tells what the message takes and frees it in one step.
template <class Message>
class ArenaMessage {
 public:
  explicit ArenaMessage(const Message& prototype = Message::default_instance())
      : message_(prototype.New(&arena_)) {}

  Message& operator*() const { return *message_; }
  Message* operator->() const { return message_; }

 private:
  google::protobuf::Arena arena_;
  Message* message_;
};

}  // namespace signpost
