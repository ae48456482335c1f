#include "server/http/http_server.h"

#include <poll.h>
#include <spdlog/spdlog.h>

// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
// <utility> must stay above the Boost headers.
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <set>
#include <thread>

#include "core/base/mutex.h"
#include "core/base/text.h"
#include "server/http/wire.h"

namespace signpost {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr uint32_t kMaxHeaderBytes = 16 << 10;
constexpr size_t kBodyPieceBytes = 64 << 10;
// Closing a socket with unread data resets it, and the client may then never see the reply.
constexpr auto kLinger = std::chrono::seconds(2);

class Session;

// What the sessions of one server share. Only the server's thread uses the parts that are neither
// atomic nor guarded.
struct Shared {
  void CountExchanges(int change) {
    const MutexLock lock(mutex);
    exchanges += change;
    if (exchanges == 0) idle.notify_all();
  }

  HttpServer::Router router;
  Limits limits;
  HttpServer::TlsSource tls;
  size_t connections = 0;
  Mutex mutex;
  int exchanges SP_GUARDED_BY(mutex) = 0;
  CondVar idle;
  std::atomic<bool> stopped = false;
  std::atomic<bool> draining = false;
  // Keeps alive the sessions that wait for an answer, since they have no pending operation.
  std::set<std::shared_ptr<Session>> waiting;
};

// One connection. The handler of its pending read or write keeps it alive, or else Shared::waiting
// does.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(tcp::socket socket, Shared& shared)
      : stream_(std::move(socket), shared.tls ? shared.tls().get() : nullptr), shared_(shared) {
    ++shared_.connections;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    EndExchange();
    --shared_.connections;
  }

  void Begin() {
    const bool room = shared_.connections <= shared_.limits.connections;
    stream_.tcp().expires_after(room ? shared_.limits.stall : kLinger);
    stream_.Handshake(Then(room ? &Session::ReadHead : &Session::TurnAway));
  }

 private:
  void ReadHead() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(UINT64_MAX);  // Each exchange limits its own body.
    stream_.tcp().expires_after(shared_.limits.idle);
    http::async_read_header(stream_, buffer_, *parser_, Then(&Session::OnHead));
  }

  void TurnAway() {
    parser_.emplace();
    Write({503, "too many connections; try again shortly\n"});
  }

  // One type for every handler, since each further one costs seconds to compile.
  struct Handler {
    void operator()(ErrorCode error, size_t /*bytes*/) const {
      if (error) return self->OnError(error);
      ((*self).*next)();
    }

    std::shared_ptr<Session> self;
    void (Session::*next)();
  };
  Handler Then(void (Session::*next)()) { return {shared_from_this(), next}; }

  void OnError(ErrorCode error) {
    const bool malformed = error.category() == ErrorCode(http::error::bad_method).category() &&
                           error != http::error::end_of_stream &&
                           error != http::error::partial_message;
    if (malformed)
      Write({error == http::error::header_limit ? 431U : 400U,
             "bad request: " + error.message() + "\n"});
  }

  void OnHead() {
    const auto& head = parser_->get();
    const std::string target(head.target());
    const size_t mark = std::min(target.find('?'), target.size());
    HttpRequest request{std::string(head.method_string()),
                        target.substr(0, mark),
                        target.substr(std::min(mark + 1, target.size())),
                        {}};
    for (const auto& field : head)
      request.headers.emplace(Lower(std::string(field.name_string())), std::string(field.value()));
    shared_.CountExchanges(1);
    in_exchange_ = true;
    exchange_ = shared_.router(request);
    if (!exchange_.refuse) return Answer();
    if (Refused(parser_->content_length().value_or(0))) return;
    if (parser_->is_done() || Lower(request.Header("expect")) != "100-continue") return ReadBody();
    constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    asio::async_write(stream_, asio::buffer(kContinue.data(), kContinue.size()),
                      Then(&Session::ReadBody));
  }

  bool Refused(size_t body_bytes) {
    std::optional<HttpReply> refusal = exchange_.refuse(body_bytes);
    if (!refusal) return false;
    Write(*std::move(refusal));
    return true;
  }

  void ReadBody() {
    const size_t size = parser_->get().body().size();
    if (parser_->chunked() && Refused(size)) return;
    if (buffer_.size() > kMaxHeaderBytes + kBodyPieceBytes)
      return Write({400, "bad request: a chunk's header is too long\n"});
    if (parser_->is_done()) return Answer();
    if (size > kMaxHeaderBytes) buffer_.reserve(kBodyPieceBytes);
    stream_.tcp().expires_after(shared_.limits.stall);
    http::async_read_some(stream_, buffer_, *parser_, Then(&Session::ReadBody));
  }

  void Answer() {
    shared_.waiting.insert(shared_from_this());
    const auto gone = [this, socket = stream_.tcp().socket().native_handle()] {
      pollfd state{socket, POLLRDHUP, 0};
      return shared_.stopped || poll(&state, 1, 0) > 0;
    };
    const auto respond = [this, executor = stream_.get_executor()](HttpReply reply) {
      asio::post(executor, [this, reply = std::move(reply)]() mutable {
        Write(std::move(reply));
        shared_.waiting.erase(shared_from_this());
      });
    };
    exchange_.answer(std::move(parser_->get().body()), {gone, respond});
  }

  void Write(HttpReply reply) {
    response_ = {};
    response_.result(reply.status);
    const bool too_old = shared_.limits.connection_age.count() > 0 &&
                         std::chrono::steady_clock::now() - began_ > shared_.limits.connection_age;
    response_.keep_alive(parser_->is_done() && parser_->keep_alive() && !too_old &&
                         !shared_.draining);
    if (response_.keep_alive())
      response_.set(http::field::connection, "keep-alive");  // For HTTP/1.0.
    response_.set("X-Content-Type-Options", "nosniff");
    reply.headers.merge(exchange_.headers);
    for (const auto& [name, value] : reply.headers) response_.set(name, value);
    if (reply.status != 204) {
      response_.set(http::field::content_type, reply.content_type);
      response_.content_length(reply.body.size());
    }
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(reply.body);
    serializer_.emplace(response_);
    WriteMore();
  }

  void WriteMore() {
    stream_.tcp().expires_after(shared_.limits.stall);
    if (!serializer_->is_done())
      return http::async_write_some(stream_, *serializer_, Then(&Session::WriteMore));
    const bool keep_alive = response_.keep_alive();
    EndExchange();
    if (keep_alive) return ReadHead();
    stream_.EndSending();
    stream_.tcp().expires_after(kLinger);
    buffer_.clear();
    Discard();
  }

  void Discard() {
    stream_.async_read_some(buffer_.prepare(kMaxHeaderBytes), Then(&Session::Discard));
  }

  // Frees what the exchange used, so that an idle connection holds next to nothing.
  void EndExchange() {
    if (std::exchange(in_exchange_, false)) shared_.CountExchanges(-1);
    exchange_ = {};
    serializer_.reset();
    std::string().swap(response_.body());
    if (buffer_.size() == 0 && buffer_.capacity() > kMaxHeaderBytes) buffer_.shrink_to_fit();
  }

  Wire stream_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Shared& shared_;
  boost::beast::flat_buffer buffer_{4 * kBodyPieceBytes};
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpExchange exchange_;
  bool in_exchange_ = false;
  http::response<http::string_body> response_;
  std::optional<http::response_serializer<http::string_body>> serializer_;
};

}  // namespace

struct HttpServer::State {
  void Accept() {
    acceptor.async_accept([this](ErrorCode error, tcp::socket socket) {
      if (!error) {
        socket.set_option(tcp::no_delay(true), error);  // NOLINT(bugprone-unused-return-value)
        Accept();  // First, so that a failure below does not end the accepting.
        return std::make_shared<Session>(std::move(socket), shared)->Begin();
      }
      // Most likely out of file descriptors; trying again at once would spin.
      pause.expires_after(std::chrono::milliseconds(100));
      pause.async_wait([this](ErrorCode) { Accept(); });
    });
  }

  Shared shared;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
  asio::steady_timer pause{context};
  int port = 0;
  std::jthread thread;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& host, int port,
                                                              Router router, const Limits& limits,
                                                              TlsSource tls) {
  auto state = std::make_unique<State>();
  state->shared.router = std::move(router);
  state->shared.limits = limits;
  state->shared.tls = std::move(tls);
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
  state->thread = std::jthread([&context = state->context] {
    while (!context.stopped()) {
      try {
        context.run();
      } catch (const std::exception& error) {
        spdlog::error("dropped an HTTP connection: {}", error.what());
      }
    }
  });
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

HttpServer::~HttpServer() {
  Drain({});
  state_->shared.waiting.clear();
}

void HttpServer::EndKeepAlive() { state_->shared.draining = true; }

void HttpServer::Drain(std::chrono::milliseconds grace) {
  Shared& shared = state_->shared;
  MutexLock lock(shared.mutex);
  shared.idle.wait_for(lock, grace,
                       [&]() SP_REQUIRES(shared.mutex) { return shared.exchanges == 0; });
  lock.Unlock();
  shared.stopped = true;
  state_->context.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

int HttpServer::port() const { return state_->port; }

}  // namespace signpost
