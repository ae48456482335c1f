#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "server/access/tokens.h"
#include "server/api/api.h"
#include "server/grpc/grpc_messages.h"
#include "server/grpc/grpc_status.h"
#include "server/grpc/stream_limits.h"

namespace signpost {

// Every gRPC call comes in here, has its token checked, and goes on to the Api or to a stream.
class GrpcDoor {
 public:
  using Context = grpc::CallbackServerContext;
  using Bytes = grpc::ByteBuffer;

  GrpcDoor(Api& api, const Tokens& tokens)
      : api_(api),
        tokens_(tokens),
        streams_(api.limits().streams, "streams are already open (--max-streams)") {}

  template <class Request, class Reply>
  grpc::ServerUnaryReactor* Ask(Method method, Context* context, const Bytes* in, Bytes* out) {
    return Unary<Request, Reply>(
        Right::kQuery, *context, *in, *out,
        [this, method, context](const Request& request, Reply& reply, const Api::Done& done) {
          api_.Ask(method, request, reply, CallerOf(context), done);
        });
  }
  template <class Request, class Reply>
  grpc::ServerUnaryReactor* Read(Method method, Context* context, const Bytes* in, Bytes* out) {
    return Unary<Request, Reply>(
        Right::kQuery, *context, *in, *out,
        [this, method, context](const Request& request, Reply& reply, const Api::Done& done) {
          api_.Read(method, request, reply, CallerOf(context), done);
        });
  }
  template <class Request, class Reply>
  grpc::ServerUnaryReactor* Write(Method method, Context* context, const Bytes* in, Bytes* out) {
    return Unary<Request, Reply>(
        Right::kAdmin, *context, *in, *out,
        [this, method, context](const Request& request, Reply& reply, const Api::Done& done) {
          api_.Write(method, request, reply, CallerOf(context), done);
        });
  }

  // start(seat) makes the stream's reactor.
  template <class Start>
  auto* Stream(Right right, const Context& context, const Start& start) {
    using Reactor = std::remove_pointer_t<std::invoke_result_t<Start, StreamCount::Seat>>;
    const absl::Status allowed = Check(context, right);
    absl::StatusOr<StreamCount::Seat> seat = allowed.ok() ? streams_.Take() : allowed;
    if (seat.ok()) return start(*std::move(seat));
    Reactor* refusal = new Refusal<Reactor>;
    refusal->Finish(ToGrpc(api_.Refused(seat.status())));
    return refusal;
  }

 private:
  template <class Reactor>
  struct Refusal final : Reactor {
    void OnDone() override { delete this; }
  };

  static Caller CallerOf(Context* context) {
    Caller caller{[context] { return context->IsCancelled(); }};
    if (context->deadline() != std::chrono::system_clock::time_point::max())
      caller.deadline =
          Caller::Clock::now() + (context->deadline() - std::chrono::system_clock::now());
    return caller;
  }

  absl::Status Check(const Context& context, Right right) const {
    if (!tokens_.guards(right)) return absl::OkStatus();
    const auto found = context.client_metadata().find("authorization");
    return tokens_.Check(found == context.client_metadata().end()
                             ? ""
                             : std::string_view(found->second.data(), found->second.size()),
                         right);
  }

  // The messages of a unary call, from its arrival until its reply has been serialized.
  template <class Request, class Reply>
  struct UnaryCall {
    UnaryCall(Metrics& metrics, const Bytes& request_bytes)
        : in_flight(metrics), bytes(TakeBytes(request_bytes)) {}

    const Metrics::InFlight in_flight;
    Bytes bytes;
    ArenaMessage<Request> request;
    Reply reply;
  };

  // Calls start(request, reply, done), and ends the call when done is called. A large request is
  // parsed, and its reply serialized and freed, by the threads that work on it.
  template <class Request, class Reply, class Start>
  grpc::ServerUnaryReactor* Unary(Right right, Context& context, const Bytes& in, Bytes& out,
                                  const Start& start) {
    grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
    if (const absl::Status allowed = Check(context, right); !allowed.ok()) {
      reactor->Finish(ToGrpc(api_.Refused(allowed)));
      return reactor;
    }
    const auto call = std::make_shared<UnaryCall<Request, Reply>>(api_.metrics(), in);
    const auto done = [this, call, reactor, &out](const absl::Status& status) {
      Finish(*reactor, status.ok() ? SerializeMessage(call->reply, out) : status);
    };
    ParseThen(api_, call->bytes, *call->request, [call, start, done](const absl::Status& parsed) {
      if (!parsed.ok()) return done(parsed);
      start(*call->request, call->reply, done);
    });
    return reactor;
  }

  void Finish(grpc::ServerUnaryReactor& reactor, const absl::Status& status) {
    api_.AtFullPriority([&reactor, status] { reactor.Finish(ToGrpc(status)); });
  }

  Api& api_;
  const Tokens& tokens_;
  StreamCount streams_;
};

}  // namespace signpost
