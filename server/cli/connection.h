#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

#include "server/app/server.h"
#include "server/cli/flags.h"

namespace signpost {

// How to reach a server. The constructor declares the flags.
struct ConnectionOptions {
  explicit ConnectionOptions(Flags& flags);
  ConnectionOptions(const ConnectionOptions&) = delete;

  bool uses_tls() const { return tls || !ca_file.empty() || !cert_file.empty(); }

  std::string server = kDefaultAddress;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  double timeout_seconds = 30;
};

// The CLI's channel to a server, with the options' TLS, and their token on every call.
class Connection {
 public:
  // Throws if a token or TLS file is bad, which main() reports like any other error.
  explicit Connection(const ConnectionOptions& options);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  // Makes a unary call, such as Call(&v1::PathService::Stub::NextHop, request).
  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request) const {
    Stub stub(channel_);
    Reply reply;
    SP_RETURN_IF_ERROR(Explain((stub.*method)(TimedContext().get(), request, &reply)));
    return reply;
  }

  // Makes a call whose reply comes in chunks, and joins them.
  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(std::unique_ptr<grpc::ClientReader<Reply>> (Stub::*method)(
                                 grpc::ClientContext*, const Request&),
                             const Request& request) const {
    Stub stub(channel_);
    const auto context = TimedContext();
    const auto stream = (stub.*method)(context.get(), request);
    Reply reply;
    for (Reply chunk; stream->Read(&chunk);) reply.MergeFrom(chunk);
    SP_RETURN_IF_ERROR(Explain(stream->Finish()));
    return reply;
  }

  // Puts gRPC's words for a failed connection into plain ones.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  std::unique_ptr<grpc::ClientContext> TimedContext() const;

  const ConnectionOptions& options_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace signpost
