#include "server/grpc/grpc_service.h"

#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include "server/grpc/grpc_messages.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

// A unary call, from its arrival until its reply has been serialized. It then deletes itself. So a
// large request is parsed, and its reply serialized and freed, by the threads that work on it.
class UnaryCall {
 public:
  UnaryCall(Api& api, const Method& method, grpc::CallbackServerContext& context,
            grpc::ServerUnaryReactor& reactor, const grpc::ByteBuffer& request,
            grpc::ByteBuffer& reply)
      : api_(api),
        method_(method),
        context_(context),
        reactor_(reactor),
        request_bytes_(TakeBytes(request)),
        reply_bytes_(reply) {}

  // The callbacks capture only `this`, which std::function holds without allocating.
  void Parse() {
    ParseThen(api_, method_, request_bytes_, *request_,
              [this](const absl::Status& parsed) { Start(parsed); });
  }

 private:
  void Start(const absl::Status& parsed) {
    if (!parsed.ok()) return Finish(parsed);
    api_.Start({method_, *request_, reply_.get(), CallerOf(context_),
                [this](const absl::Status& answered) { Finish(answered); }});
  }

  void Finish(const absl::Status& answered) {
    const absl::Status status = answered.ok() ? SerializeMessage(*reply_, reply_bytes_) : answered;
    api_.AtFullPriority([&reactor = reactor_, status] { reactor.Finish(ToGrpc(status)); });
    delete this;
  }

  Api& api_;
  const Method& method_;
  grpc::CallbackServerContext& context_;
  grpc::ServerUnaryReactor& reactor_;
  const Metrics::InFlight in_flight_{api_.metrics()};
  grpc::ByteBuffer request_bytes_;
  grpc::ByteBuffer& reply_bytes_;
  const ArenaMessage<ProtoMessage> request_{method_.request_prototype};
  const std::unique_ptr<ProtoMessage> reply_{method_.reply_prototype.New()};
};

template <class Reactor>
struct RefusedStream final : Reactor {
  explicit RefusedStream(const absl::Status& status) { Reactor::Finish(ToGrpc(status)); }
  void OnDone() override { delete this; }
};

}  // namespace

template <class Reactor, class... Arguments>
auto GrpcService::StreamHandler(const Method& method,
                                Reactor* (*new_reactor)(const OpenStream&, Arguments...)) {
  return [this, &method, new_reactor](Context* context, Arguments... arguments) -> Reactor* {
    const absl::Status allowed = CheckToken(method, *context);
    absl::StatusOr<StreamCount::Slot> slot = allowed.ok() ? streams_.open.Take() : allowed;
    if (!slot.ok()) return new RefusedStream<Reactor>(streams_.api.Refused(slot.status()));
    return new_reactor({streams_, method, *context, *std::move(slot)}, arguments...);
  };
}

void GrpcService::Add(const Method& method) {
  namespace internal = grpc::internal;
  using Bytes = grpc::ByteBuffer;
  using Rpc = internal::RpcServiceMethod;
  const auto add = [&](Rpc::RpcType type, internal::MethodHandler* handler) {
    auto* rpc = new Rpc(method.path.c_str(), type, handler);
    rpc->SetServerApiType(Rpc::ApiType::RAW_CALL_BACK);
    AddMethod(rpc);
  };
  switch (method.kind) {
    case Method::Kind::kQuery:
    case Method::Kind::kRead:
    case Method::Kind::kReport:
    case Method::Kind::kChange:
      return add(Rpc::NORMAL_RPC, new internal::CallbackUnaryHandler<Bytes, Bytes>(std::bind_front(
                                      &GrpcService::StartUnary, this, std::cref(method))));
    case Method::Kind::kChunkedQuery:
      return add(Rpc::SERVER_STREAMING, new internal::CallbackServerStreamingHandler<Bytes, Bytes>(
                                            StreamHandler(method, NewChunkReactor)));
    case Method::Kind::kUpload:
      return add(Rpc::CLIENT_STREAMING, new internal::CallbackClientStreamingHandler<Bytes, Bytes>(
                                            StreamHandler(method, NewUploadReactor)));
    case Method::Kind::kWatch:
      return add(Rpc::SERVER_STREAMING, new internal::CallbackServerStreamingHandler<Bytes, Bytes>(
                                            StreamHandler(method, NewWatchReactor)));
    case Method::Kind::kBatches:
      return add(Rpc::BIDI_STREAMING, new internal::CallbackBidiHandler<Bytes, Bytes>(
                                          StreamHandler(method, NewBatchReactor)));
  }
}

absl::Status GrpcService::CheckToken(const Method& method, const Context& context) const {
  if (!tokens_.guards(method.right)) return absl::OkStatus();
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return tokens_.Check("", method.right);
  return tokens_.Check({found->second.data(), found->second.size()}, method.right);
}

grpc::ServerUnaryReactor* GrpcService::StartUnary(const Method& method, Context* context,
                                                  const grpc::ByteBuffer* request,
                                                  grpc::ByteBuffer* reply) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  if (const absl::Status allowed = CheckToken(method, *context); !allowed.ok()) {
    reactor->Finish(ToGrpc(streams_.api.Refused(allowed)));
    return reactor;
  }
  (new UnaryCall(streams_.api, method, *context, *reactor, *request, *reply))->Parse();
  return reactor;
}

}  // namespace signpost
