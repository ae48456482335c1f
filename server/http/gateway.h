// Decides how each request on the HTTP port is answered.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/access/tokens.h"
#include "server/http/http_server.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

class Api;

// Routes everything on the HTTP port: the unary RPCs, uploads, the pages, the OpenAPI document,
// health and metrics. It checks each request's origin, host and token. The Api and the tokens must
// outlive it.
class Gateway {
 public:
  struct Options {
    // The origins whose pages may call the server, besides its own. Each is like
    // "https://wms.example", or is "*" for all.
    std::vector<std::string> allowed_origins;
    bool read_only = false;
    std::string listen_host;
    // `ready` and `bad_maps` run on the HTTP server's one thread, so they must not block.
    std::function<bool()> ready;
    std::function<std::vector<std::string>()> bad_maps;
    std::function<std::string()> metrics;
  };

  Gateway(Api& api, const Tokens& tokens, Options options);

  // Is the HttpServer's router, so it runs on that server's thread and does not block.
  HttpExchange Route(const HttpRequest& request);
  // Returns once its own threads are done. Call it after the HttpServer has drained.
  void Stop() { scrapes_.Stop(); }

 private:
  bool Allows(const std::string& origin) const;
  // Checks the token, and the name under which the server was called.
  absl::Status Check(const HttpRequest& request, Right right) const;
  std::optional<HttpReply> Refusal(const HttpRequest& request, Right right) const;
  HttpReply Readiness(const HttpRequest& request) const;
  HttpExchange RouteCall(const HttpRequest& request);
  HttpExchange RoutePage(const HttpRequest& request);
  HttpExchange RouteOpenApi(const HttpRequest& request);
  // For a reply that takes too long to make on the HTTP server's thread.
  HttpExchange ReplyOffThread(const std::function<HttpReply()>& make);

  Api& api_;
  const Tokens& tokens_;
  const Options options_;
  // Scrapes are apart from the threads of calls, so that an overloaded server can still be
  // observed.
  WorkerPool scrapes_{{.threads = 2, .max_waiting = 4'096}};
};

}  // namespace signpost
