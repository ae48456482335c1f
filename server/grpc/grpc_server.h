#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "core/base/status.h"

namespace signpost {

class Api;
class Certificates;
class Tokens;

// Serves the table of calls, health and reflection over gRPC. The Api, the tokens and the
// certificates must outlive the server.
class GrpcServer {
 public:
  // Port 0 picks a free one. Health starts as NOT_SERVING. `tls` may be null.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(const std::string& host, int port,
                                                           Api& api, const Tokens& tokens,
                                                           const Certificates* tls);
  ~GrpcServer();

  int port() const;
  void SetReady(bool ready);
  // Refuses new calls, and gives those under way `grace` to end before it cancels them.
  void Drain(std::chrono::milliseconds grace);

 private:
  struct State;

  explicit GrpcServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace signpost
