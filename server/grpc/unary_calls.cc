#include "server/grpc/unary_calls.h"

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

}  // namespace

grpc::internal::RpcServiceMethod* NewUnaryRpc(const Method& method, Api& api,
                                              const Tokens& tokens) {
  using Bytes = grpc::ByteBuffer;
  using Rpc = grpc::internal::RpcServiceMethod;
  const auto start = [&](grpc::CallbackServerContext* context, const Bytes* request, Bytes* reply) {
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    if (const absl::Status allowed = CheckToken(tokens, method, *context); !allowed.ok()) {
      reactor->Finish(ToGrpc(api.Refused(allowed)));
    } else {
      (new UnaryCall(api, method, *context, *reactor, *request, *reply))->Parse();
    }
    return reactor;
  };
  return new Rpc(method.path.c_str(), Rpc::NORMAL_RPC,
                 new grpc::internal::CallbackUnaryHandler<Bytes, Bytes>(start));
}

}  // namespace signpost
