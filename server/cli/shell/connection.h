// How the commands reach a server.
#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

#include "server/app/server.h"
#include "server/cli/shell/flags.h"

namespace signpost {

inline constexpr double kUsualTimeout = 30;  // In seconds.

// How to reach a server, and the channel to it, which has the flags' TLS and sends their token with
// every call. Not thread-safe.
class Connection {
 public:
  // Declares the flags, which must be parsed before the first call.
  explicit Connection(Flags& flags);
  Connection(const Connection&) = delete;
  // Declares --timeout, which sets the deadline of each Call().
  void AddTimeoutFlag(Flags& flags, double default_seconds = kUsualTimeout);

  // Opens the channel when it is first needed. Throws if a token or TLS file is bad, which main()
  // reports like any other error.
  const std::shared_ptr<grpc::Channel>& channel() const;
  double timeout_seconds() const { return timeout_seconds_; }

  // Makes a unary call, such as Call(&v1::PathService::Stub::NextHop, request).
  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request) const {
    Stub stub(channel());
    Reply reply;
    SP_RETURN_IF_ERROR(Explain((stub.*method)(TimedContext().get(), request, &reply)));
    return reply;
  }

  // Makes a call whose reply comes in chunks, and joins them.
  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(std::unique_ptr<grpc::ClientReader<Reply>> (Stub::*method)(
                                 grpc::ClientContext*, const Request&),
                             const Request& request) const {
    Stub stub(channel());
    const auto context = TimedContext();
    const auto stream = (stub.*method)(context.get(), request);
    Reply reply;
    for (Reply chunk; stream->Read(&chunk);) reply.MergeFrom(chunk);
    SP_RETURN_IF_ERROR(Explain(stream->Finish()));
    return reply;
  }

  // Converts a call's status. Errors about the connection, the token or the deadline are reworded
  // for the user. The channel must have been opened.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  bool uses_tls() const { return tls_ || !ca_file_.empty() || !cert_file_.empty(); }
  absl::Status OpenChannel() const;
  std::unique_ptr<grpc::ClientContext> TimedContext() const;

  std::string server_ = kDefaultAddress;
  std::string token_file_;
  bool tls_ = false;
  std::string ca_file_;
  std::string cert_file_;
  std::string key_file_;
  double timeout_seconds_ = kUsualTimeout;
  mutable std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace signpost
