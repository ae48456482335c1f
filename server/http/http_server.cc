#include "server/http/http_server.h"

// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
// Keep it above these.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <chrono>
#include <thread>

namespace signpost {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr auto kIdleLimit = std::chrono::seconds(120);
constexpr uint32_t kMostHeaderBytes = 16 << 10;
constexpr uint64_t kMostBodyBytes = 64 << 10;

// One connection. Its pending operation owns it.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, const HttpServer::Routes& routes)
      : stream_(std::move(socket)), routes_(routes) {}

  void Read() {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(kMostBodyBytes);
    stream_.expires_after(kIdleLimit);
    http::async_read(stream_, buffer_, *parser_,
                     [self = shared_from_this()](ErrorCode error, size_t) { self->OnRead(error); });
  }

 private:
  using Parser = http::request_parser<http::string_body>;

  void OnRead(ErrorCode error) {
    if (!error) return Write(Answer(), parser_->get().keep_alive());
    const bool malformed = error.category() == ErrorCode(http::error::bad_method).category() &&
                           error != http::error::end_of_stream &&
                           error != http::error::partial_message;
    if (malformed) Write({400, "bad request: " + error.message() + "\n"}, false);
  }

  HttpReply Answer() const {
    const auto& request = parser_->get();
    const std::string_view target(request.target().data(), request.target().size());
    const auto route = routes_.find(target.substr(0, target.find('?')));
    if (route == routes_.end()) {
      std::string known;
      for (const auto& [path, handler] : routes_) known += " " + path;
      return {404, "not found; try" + known + "\n"};
    }
    if (request.method() != http::verb::get && request.method() != http::verb::head)
      return {405, "use GET\n"};
    return route->second();
  }

  void Write(HttpReply reply, bool keep_alive) {
    response_ = {};
    response_.result(reply.status);
    response_.keep_alive(keep_alive);
    response_.set(http::field::content_type, reply.content_type);
    response_.set("X-Content-Type-Options", "nosniff");
    if (reply.status == 405) response_.set(http::field::allow, "GET, HEAD");
    response_.content_length(reply.body.size());
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(reply.body);
    stream_.expires_after(kIdleLimit);
    http::async_write(stream_, response_,
                      [self = shared_from_this(), keep_alive](ErrorCode error, size_t) {
                        if (!error && keep_alive) self->Read();
                      });
  }

  boost::beast::tcp_stream stream_;
  const HttpServer::Routes& routes_;
  boost::beast::flat_buffer buffer_;
  std::unique_ptr<Parser> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

struct HttpServer::State {
  void Accept() {
    acceptor.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (!error) {
        std::make_shared<Session>(std::move(socket), routes)->Read();
        return Accept();
      }
      // Most likely out of file descriptors; trying again at once would spin.
      pause.expires_after(std::chrono::milliseconds(100));
      pause.async_wait([this](ErrorCode) { Accept(); });
    });
  }

  Routes routes;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
  int port = 0;
  std::jthread thread;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& host, int port,
                                                              Routes routes) {
  auto state = std::make_unique<State>();
  state->routes = std::move(routes);
  try {
    const std::string bare_host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    const auto found = tcp::resolver(state->context)
                           .resolve(bare_host, std::to_string(port), tcp::resolver::passive);
    state->acceptor = tcp::acceptor(state->context, found.begin()->endpoint());
    state->port = state->acceptor.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    return Error(absl::StatusCode::kUnavailable,
                 "cannot serve HTTP on {}:{}: {}; choose another address with --http", host, port,
                 error.code().message());
  }
  state->Accept();
  state->thread = std::jthread([&context = state->context] { context.run(); });
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

HttpServer::~HttpServer() { state_->context.stop(); }

int HttpServer::port() const { return state_->port; }

}  // namespace signpost
