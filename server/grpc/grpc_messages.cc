#include "server/grpc/grpc_messages.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include "server/grpc/grpc_status.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

// A message up to this size parses in about a millisecond, whatever it holds.
constexpr size_t kQuickMessageBytes = 64 << 10;
constexpr Work kParseWorkPerByte{0.005};

// Hands the parser a little at a time, and asks the budget before each piece.
class BudgetedReader final : public grpc::ProtoBufferReader {
 public:
  BudgetedReader(grpc::ByteBuffer& bytes, const google::protobuf::Arena& arena, Reservation& memory)
      : ProtoBufferReader(&bytes), arena_(arena), memory_(memory), held_before_(memory.bytes()) {}

  bool Next(const void** data, int* size) override {
    // A list doubles as it grows, and the text of strings is outside the arena.
    room_.Update(memory_.Require(held_before_ + 2 * (arena_.SpaceAllocated() + ByteCount()),
                                 "the part of the request read so far"));
    if (!room_.ok() || !ProtoBufferReader::Next(data, size)) return false;
    if (*size > kPieceBytes) {
      BackUp(*size - kPieceBytes);
      *size = kPieceBytes;
    }
    return true;
  }

  const absl::Status& room() const { return room_; }

 private:
  static constexpr int kPieceBytes = 16 << 10;

  const google::protobuf::Arena& arena_;
  Reservation& memory_;
  const size_t held_before_;
  absl::Status room_;
};

absl::Status Malformed(const ProtoMessage& message) {
  return Invalid("the message is not a valid {}; is all of its text UTF-8?",
                 message.GetDescriptor()->name());
}

absl::Status ParseQuickMessage(grpc::ByteBuffer& bytes, ProtoMessage& message) {
  const bool parsed = grpc::SerializationTraits<ProtoMessage>::Deserialize(&bytes, &message).ok();
  return parsed ? absl::OkStatus() : Malformed(message);
}

}  // namespace

Caller CallerOf(const grpc::CallbackServerContext& context) {
  Caller caller{[&context] { return context.IsCancelled(); }};
  if (context.deadline() != std::chrono::system_clock::time_point::max())
    caller.deadline =
        Caller::Clock::now() + (context.deadline() - std::chrono::system_clock::now());
  return caller;
}

absl::Status CheckToken(const Tokens& tokens, const Method& method,
                        const grpc::CallbackServerContext& context) {
  if (!tokens.guards(method.right)) return absl::OkStatus();
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return tokens.Check("", method.right);
  return tokens.Check({found->second.data(), found->second.size()}, method.right);
}

grpc::ByteBuffer TakeBytes(const grpc::ByteBuffer& request) {
  grpc::ByteBuffer bytes;
  bytes.Swap(const_cast<grpc::ByteBuffer*>(&request));  // It is const only in the handler's type.
  return bytes;
}

absl::Status ParseMessage(grpc::ByteBuffer& bytes, ProtoMessage& message, Reservation& memory) {
  if (bytes.Length() <= kQuickMessageBytes) return ParseQuickMessage(bytes, message);
  absl::Status status;
  {
    BudgetedReader reader(bytes, *message.GetArena(), memory);
    const bool parsed = message.ParseFromZeroCopyStream(&reader);
    // To the parser, a refusal looks like the end of the message.
    status = parsed || !reader.room().ok() ? reader.room() : Malformed(message);
  }
  bytes.Clear();
  return status;
}

void ParseThen(Api& api, const Method& method, grpc::ByteBuffer& bytes, ProtoMessage& request,
               const Done& then) {
  const auto finish = [&api](const absl::Status& status) {
    return status.ok() ? status : api.Refused(status);
  };
  if (bytes.Length() <= kQuickMessageBytes) return then(finish(ParseQuickMessage(bytes, request)));
  const auto parse = [&api, &method, &bytes, &request, finish, then] {
    // The reservation ends here, since the Api counts the request of a call that has to wait.
    const absl::Status status = Guarded(
        [&] { return ParseMessage(bytes, request, *api.registry().Reserve(method.options.need)); });
    then(finish(status));
  };
  if (!api.lanes().For(static_cast<double>(bytes.Length()) * kParseWorkPerByte).Post(parse))
    then(finish(Api::Busy()));
}

absl::Status SerializeMessage(const ProtoMessage& message, grpc::ByteBuffer& bytes) {
  bytes.Clear();
  bool owned = false;
  return FromGrpc(grpc::SerializationTraits<ProtoMessage>::Serialize(message, &bytes, &owned));
}

}  // namespace signpost
