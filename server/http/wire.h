// The socket under an HTTP session, with or without TLS.
#pragma once

#include <functional>
#include <memory>
// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
#include <vector>
// <utility> must stay above the Boost header.
#include <boost/beast/core/tcp_stream.hpp>

struct ssl_ctx_st;

namespace signpost {

// A connection with or without TLS, as one kind of stream, so that Beast is compiled only once.
class Wire {
 public:
  using Handler = std::function<void(boost::system::error_code, size_t)>;
  using executor_type = boost::beast::tcp_stream::executor_type;

  // `tls` is null for a connection without TLS. Otherwise the Wire takes its own reference to it.
  Wire(boost::asio::ip::tcp::socket socket, ssl_ctx_st* tls);
  ~Wire();

  boost::beast::tcp_stream& tcp() { return tcp_; }
  // Calls `handler` when the TLS handshake has ended, or at once if there is no TLS.
  void Handshake(const Handler& handler);
  // Tells the client that no more will be sent. Reading goes on.
  void EndSending();

  // Asio requires these names of a stream.
  executor_type get_executor() { return tcp_.get_executor(); }
  template <class Buffers, class Then>
  void async_read_some(const Buffers& buffers, Then then) {
    Read(*boost::asio::buffer_sequence_begin(buffers), Erased(std::move(then)));
  }
  template <class Buffers, class Then>
  void async_write_some(const Buffers& buffers, Then then) {
    const std::vector<boost::asio::const_buffer> copy(boost::asio::buffer_sequence_begin(buffers),
                                                      boost::asio::buffer_sequence_end(buffers));
    Write(copy, Erased(std::move(then)));
  }

 private:
  struct Tls;

  // Wraps one of Beast's handlers, which cannot be copied, in a Handler, which must be copyable.
  template <class Then>
  static Handler Erased(Then then) {
    return [shared = std::make_shared<Then>(std::move(then))](
               boost::system::error_code error, size_t bytes) { (*shared)(error, bytes); };
  }
  void Read(boost::asio::mutable_buffer buffer, Handler handler);
  void Write(const std::vector<boost::asio::const_buffer>& buffers, Handler handler);

  boost::beast::tcp_stream tcp_;
  std::unique_ptr<Tls> tls_;
};

}  // namespace signpost
