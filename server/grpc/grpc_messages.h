// Between gRPC's bytes and messages.
//
// Left to itself, gRPC parses each request on a network thread before its token is checked, and
// 64 MiB of empty items take seconds and gigabytes. So every method takes raw bytes, and comes
// here.
#pragma once

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "server/api/api.h"

namespace signpost {

// A message up to this size parses in about a millisecond, whatever it holds.
inline constexpr size_t kQuickMessageBytes = 64 << 10;

// Moves a request's bytes out of gRPC's hands, so that they are freed as soon as they are parsed.
// gRPC would keep them, against its quota for buffers, until the call ends.
grpc::ByteBuffer TakeBytes(const grpc::ByteBuffer& request);

// Parses `bytes` into a message that is on an arena. For a large one, `memory` grows ahead of the
// arena, and the parse stops if the budget has no more.
absl::Status ParseMessage(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                          Reservation& memory);

// Parses a request, and then calls `then`: on this thread if it is small, and otherwise in a lane.
// The request must be on an arena, and it and `bytes` must last until then.
void ParseThen(Api& api, grpc::ByteBuffer& bytes, google::protobuf::Message& request,
               const Api::Done& then);

absl::Status SerializeMessage(const google::protobuf::Message& message, grpc::ByteBuffer& bytes);

// A message with an arena of its own, which tells what the message takes and frees it in one step.
template <class Message>
class ArenaMessage {
 public:
  Message& operator*() const { return *message_; }
  Message* operator->() const { return message_; }

 private:
  google::protobuf::Arena arena_;
  Message* message_ = google::protobuf::Arena::CreateMessage<Message>(&arena_);
};

}  // namespace signpost
