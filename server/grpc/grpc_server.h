// The server's gRPC port.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/access/certificates.h"
#include "server/grpc/listener.h"
#include "server/grpc/streams.h"

namespace signpost {

// Serves the table of calls, health and reflection over gRPC. The Api, the tokens and the
// certificates must outlive the server. One thread starts it, sets its health and drains it.
class GrpcServer {
 public:
  GrpcServer(Api& api, const Tokens& tokens) : streams_{api, tokens} {}
  ~GrpcServer();

  // Starts serving. Port 0 picks a free one, and `tls` may be null. Health starts as NOT_SERVING.
  // The other methods may be called once this has succeeded.
  absl::Status Start(const std::string& host, int port, const Certificates* tls);

  // Returns the port that was bound. Do not call it after Drain().
  int port() const { return listener_->port(); }
  // Sets what the health service reports.
  void SetReady(bool ready);
  // Refuses new calls, and gives those under way `grace` to end before it cancels them.
  void Drain(std::chrono::milliseconds grace);

 private:
  // A service that gets its methods from the table of calls, in place of generated code.
  struct Service : grpc::Service {
    using grpc::Service::AddMethod;
  };

  Streams streams_;
  std::map<std::string, Service> services_;  // By their full names.
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::optional<Listener> listener_;
};

}  // namespace signpost
