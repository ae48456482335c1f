// A small HTTP server, which knows nothing of maps or RPCs.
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

// The head of a request. The body is given to HttpExchange::answer.
struct HttpRequest {
  // Returns the header's value, or an empty string if it is absent. `name` must be in lower case.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }

  std::string method;
  std::string path;   // The path as sent, not percent-decoded.
  std::string query;  // The text after the "?".
  std::map<std::string, std::string> headers;
};

// A whole reply. The server adds the headers for its length and for keep-alive.
struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers{};
};

// How one request is to be answered, decided from its head. Neither function may block.
struct HttpExchange {
  // The connection that waits for the reply. gone() says whether the client has left.
  struct Client {
    std::function<bool()> gone;
    // Sends the reply. Call it once, from any thread, and use neither function afterwards.
    std::function<void(HttpReply)> respond;
  };

  // Returns an exchange that sends `reply` without reading the body.
  static HttpExchange Of(HttpReply reply) {
    return {[reply = std::move(reply)](const std::string&, const Client& client) {
      client.respond(reply);
    }};
  }

  // Is called with the whole body. It must see that the client's respond() is called, now or later.
  std::function<void(std::string body, const Client& client)> answer;
  // Is called with the body's size before the body is read, and as it grows. If it returns a reply,
  // that is sent and the body is refused. If the function is absent, no body is read.
  std::function<std::optional<HttpReply>(size_t body_bytes)> refuse{};
  // Added to whichever reply is sent.
  std::map<std::string, std::string> headers{};
};

// HTTP/1.1 with keep-alive, for any number of connections on one thread of its own.
class HttpServer {
 public:
  using Router = std::function<HttpExchange(const HttpRequest&)>;
  // Returns the TLS context for a new connection, so that renewed certificates take effect.
  using TlsSource = std::function<std::shared_ptr<ssl_ctx_st>()>;

  // Starts serving. Port 0 picks a free one. Of the limits, `idle` is for the whole head of the
  // next request, and `stall` for each further piece of a body, sent or received. A connection that
  // is older than `connection_age` ends with its next reply.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& host, int port,
                                                           Router router, const Limits& limits,
                                                           TlsSource tls = nullptr);
  // Before the server is destroyed, every exchange must have called respond(), and that call must
  // have returned.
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
