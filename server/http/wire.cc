#include "server/http/wire.h"

#include <boost/asio/ssl.hpp>

namespace signpost {

struct Wire::Tls {
  // Asio's context takes over a reference.
  Tls(boost::beast::tcp_stream& tcp, SSL_CTX* native)
      : context(SSL_CTX_up_ref(native) == 1 ? native : nullptr), stream(tcp, context) {}

  boost::asio::ssl::context context;
  boost::asio::ssl::stream<boost::beast::tcp_stream&> stream;
};

Wire::Wire(boost::asio::ip::tcp::socket socket, SSL_CTX* tls)
    : tcp_(std::move(socket)), tls_(tls != nullptr ? std::make_unique<Tls>(tcp_, tls) : nullptr) {}

Wire::~Wire() = default;

void Wire::Handshake(const Handler& handler) {
  if (!tls_) return handler({}, 0);
  tls_->stream.async_handshake(boost::asio::ssl::stream_base::server,
                               [handler](boost::system::error_code error) { handler(error, 0); });
}

// Every reply states its length, so a client needs no TLS alert to know that it is whole.
void Wire::EndSending() { shutdown(tcp_.socket().native_handle(), SHUT_WR); }

void Wire::Read(boost::asio::mutable_buffer buffer, Handler handler) {
  if (tls_) return tls_->stream.async_read_some(buffer, std::move(handler));
  tcp_.async_read_some(buffer, std::move(handler));
}

void Wire::Write(const std::vector<boost::asio::const_buffer>& buffers, Handler handler) {
  if (tls_) return tls_->stream.async_write_some(buffers, std::move(handler));
  tcp_.async_write_some(buffers, std::move(handler));
}

}  // namespace signpost
