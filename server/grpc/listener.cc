#include "server/grpc/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace signpost {
namespace {

void SetOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof(value));
}

ino_t InodeOf(int socket) {
  struct stat state{};
  return fstat(socket, &state) == 0 ? state.st_ino : 0;
}

in_port_t& PortIn(sockaddr* address) {
  return address->sa_family == AF_INET ? reinterpret_cast<sockaddr_in*>(address)->sin_port
                                       : reinterpret_cast<sockaddr_in6*>(address)->sin6_port;
}

}  // namespace

absl::Status Listener::Bind(const std::string& host, int port) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const std::string bare_host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  if (const int error = getaddrinfo(bare_host.c_str(), nullptr, &hints, &found); error != 0)
    return absl::UnavailableError(gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  port_ = port;
  int error = 0;
  for (; found != nullptr; found = found->ai_next) {
    const int listening = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    SetOption(listening, SOL_SOCKET, SO_REUSEADDR, 1);
    PortIn(found->ai_addr) = htons(port_);
    if (bind(listening, found->ai_addr, found->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0 &&
        getsockname(listening, found->ai_addr, &found->ai_addrlen) == 0) {
      port_ = ntohs(PortIn(found->ai_addr));
      sockets_.push_back(listening);
    } else {
      error = errno;
      if (listening >= 0) close(listening);
    }
  }
  if (sockets_.empty()) return absl::UnavailableError(std::generic_category().message(error));
  return absl::OkStatus();
}

Listener::~Listener() {
  thread_.request_stop();
  for (const int listening : sockets_) shutdown(listening, SHUT_RDWR);  // Wakes the thread.
  if (thread_.joinable()) thread_.join();
  for (const int listening : sockets_) close(listening);
}

void Listener::Start(size_t max_connections, Handler handler) {
  thread_ = std::jthread(
      [this, max_connections, handler = std::move(handler)](const std::stop_token& stop) {
        std::vector<pollfd> waits(sockets_.size());
        for (size_t i = 0; i < waits.size(); ++i) waits[i] = {sockets_[i], POLLIN, 0};
        for (;;) {
          poll(waits.data(), waits.size(), -1);
          if (stop.stop_requested()) return;
          for (const int listening : sockets_) Accept(listening, max_connections, handler);
        }
      });
}

void Listener::Accept(int listening, size_t max_connections, const Handler& handler) {
  const int connection = accept4(listening, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  // Out of file descriptors, trying again at once would spin.
  if (connection < 0 && (errno == EMFILE || errno == ENFILE))
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (connection < 0) return;
  if (handed_over_.size() >= max_connections)
    std::erase_if(handed_over_,
                  [](const auto& known) { return InodeOf(known.first) != known.second; });
  if (handed_over_.size() >= max_connections) {
    close(connection);
    return;
  }
  handed_over_[connection] = InodeOf(connection);
  SetOption(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  handler(listening, connection);
}

}  // namespace signpost
