#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/status.h"
#include "server/runtime/limits.h"

struct ssl_ctx_st;

namespace signpost {

struct HttpRequest {
  // Empty if there is no such header. `name` is in lower case.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;
  std::string path;   // As sent, with its percent signs.
  std::string query;  // After the "?".
  std::map<std::string, std::string> headers;
};

struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers{};
};

// How one request is to be answered, decided from its head. Neither function may block.
struct HttpExchange {
  struct Client {
    std::function<bool()> gone;
    // Call it once, from any thread. After that, use neither function.
    std::function<void(HttpReply)> respond;
  };

  // An exchange that needs no body.
  static HttpExchange Of(HttpReply reply) {
    return {[reply = std::move(reply)](const std::string&, const Client& client) {
      client.respond(reply);
    }};
  }

  std::function<void(std::string body, const Client& client)> answer;
  // Asked before the body is read, and as it grows; a reply refuses it. If absent, no body is read.
  std::function<std::optional<HttpReply>(size_t body_bytes)> refuse{};
  // Added to whichever reply is sent.
  std::map<std::string, std::string> headers{};
};

// HTTP/1.1 with keep-alive, for any number of connections on one thread of its own.
class HttpServer {
 public:
  using Router = std::function<HttpExchange(const HttpRequest&)>;
  // Asked for each new connection.
  using TlsSource = std::function<std::shared_ptr<ssl_ctx_st>()>;

  // Port 0 picks a free one. Of the limits, `idle` is for the whole head of the next request, and
  // `stall` for each further piece of a body, sent or received. A connection that is older than
  // `connection_age` ends with its next reply.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& host, int port,
                                                           Router router, const Limits& limits,
                                                           TlsSource tls = nullptr);
  // Every exchange must have responded, and that call returned.
  ~HttpServer();

  int port() const;
  // From now on each connection ends with its next reply.
  void EndKeepAlive();
  // Gives the exchanges under way `grace` to end. From then on the router is not called, and every
  // client counts as gone.
  void Drain(std::chrono::milliseconds grace);

 private:
  struct State;

  explicit HttpServer(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace signpost
