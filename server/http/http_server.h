#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/base/status.h"

namespace signpost {

struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// Answers GET and HEAD for a fixed set of paths, with keep-alive, on one thread of its own.
class HttpServer {
 public:
  using Routes = std::map<std::string, std::function<HttpReply()>, std::less<>>;

  // Port 0 picks a free one.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& host, int port,
                                                           Routes routes);
  // Drops its connections.
  ~HttpServer();

  int port() const;

 private:
  struct State;

  explicit HttpServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace signpost
