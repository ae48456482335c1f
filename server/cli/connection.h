#pragma once

#include <grpcpp/grpcpp.h>

#include <chrono>
#include <memory>

#include "server/cli/channel.h"
#include "server/cli/options.h"
#include "server/cli/output.h"
#include "server/grpc/grpc_status.h"

namespace signpost {

// The CLI's channel to a server.
class Connection {
 public:
  // Throws if a token or TLS file is bad, which main reports like any other error.
  explicit Connection(const ClientOptions& options) : options_(options) {
    absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(options);
    if (!channel.ok()) throw std::runtime_error(MessageOf(channel.status()));
    channel_ = *std::move(channel);
  }

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  std::unique_ptr<grpc::ClientContext> TimedContext() const {
    auto context = std::make_unique<grpc::ClientContext>();
    context->set_deadline(
        std::chrono::system_clock::now() +
        std::chrono::milliseconds(static_cast<int64_t>(options_.timeout_seconds * 1000)));
    return context;
  }

  // Makes a unary call, such as Call(&v1::PathService::Stub::NextHop, request).
  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request) const {
    const auto context = TimedContext();
    Stub stub(channel_);
    Reply reply;
    SP_RETURN_IF_ERROR(Explain((stub.*method)(context.get(), request, &reply)));
    return reply;
  }

  // Puts gRPC's words for a failed connection into plain ones.
  absl::Status Explain(const grpc::Status& status) const {
    if (status.error_code() == grpc::UNAVAILABLE &&
        channel_->GetState(false) != GRPC_CHANNEL_READY) {
      return Error(absl::StatusCode::kUnavailable, "cannot reach a Signpost server at {}; {}",
                   options_.server,
                   UsesTls(options_)
                       ? "it may be down, or have no TLS; its certificate may not bear that name "
                         "or be trusted (--ca-file); or it may want yours (--cert-file)"
                       : "start one with \"signpost serve\", or give its gRPC address with "
                         "--server. If it uses TLS, add --tls or --ca-file");
    }
    if (status.error_code() == grpc::UNAUTHENTICATED)
      return Error(absl::StatusCode::kUnauthenticated,
                   "{}; give one with --token-file or SIGNPOST_TOKEN",
                   status.error_message().substr(0, status.error_message().find(';')));
    if (status.error_code() == grpc::DEADLINE_EXCEEDED &&
        status.error_message().find("--stall") == std::string::npos) {
      return Error(absl::StatusCode::kDeadlineExceeded, "{} did not answer within {} s",
                   options_.server, options_.timeout_seconds);
    }
    return FromGrpc(status);
  }

 private:
  const ClientOptions& options_;
  std::shared_ptr<grpc::Channel> channel_;
};

// Makes a unary call, and prints the reply: as JSON if that was asked for.
template <class Method, class Request, class Print>
absl::Status AskAndPrint(const ClientOptions& options, Method method, const Request& request,
                         const Print& print) {
  SP_ASSIGN_OR_RETURN(const auto reply, Connection(options).Call(method, request));
  options.json ? PrintJson(reply) : print(reply);
  return absl::OkStatus();
}

}  // namespace signpost
