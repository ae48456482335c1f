#pragma once

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string>

namespace signpost::testing {

// A blocking connection to a port of 127.0.0.1, for saying exactly what curl would not.
class TcpClient {
 public:
  // Of `address`, only the port after the colon is used.
  explicit TcpClient(const std::string& address)
      : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in to{AF_INET,
                         htons(std::stoi(address.substr(address.rfind(':') + 1))),
                         {htonl(INADDR_LOOPBACK)},
                         {}};
    const timeval patience{60, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof(to)) != 0)
      throw std::runtime_error("cannot connect to " + address);
  }
  TcpClient(const TcpClient&) = delete;
  TcpClient& operator=(const TcpClient&) = delete;
  ~TcpClient() { close(socket_); }

  static std::string JsonPost(const std::string& method, const std::string& body) {
    return "POST /signpost.v1." + method +
           " HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\nContent-Length: " +
           std::to_string(body.size()) + "\r\n\r\n" + body;
  }

  void Send(const std::string& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  // One HTTP reply with its head; empty once the server has closed the connection.
  std::string Receive() {
    for (;;) {
      const size_t head = unread_.find("\r\n\r\n");
      const size_t length = unread_.find("Content-Length: ");
      const size_t size =
          head + 4 + (length < head ? std::stoul(unread_.substr(length + 16, 12)) : 0);
      if (head != std::string::npos && unread_.size() >= size) {
        std::string reply = unread_.substr(0, size);
        unread_.erase(0, size);
        return reply;
      }
      std::array<char, 16'384> piece;
      const ssize_t received = recv(socket_, piece.data(), piece.size(), 0);
      if (received < 0 && errno == EAGAIN)
        throw std::runtime_error("the server neither answered nor closed");
      if (received <= 0) return "";
      unread_.append(piece.data(), received);
    }
  }

 private:
  int socket_;
  std::string unread_;
};

}  // namespace signpost::testing
