// The listening sockets of the gRPC port.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "core/base/status.h"

namespace signpost {

// Accepts TCP connections for gRPC, which has no limit on them of its own. It owns its sockets and
// its thread. Not thread-safe.
class Listener {
 public:
  // Is called on the listener's thread for each new connection, and takes over its socket.
  using Handler = std::function<void(int listening, int connection)>;

  // Listens on every address of the host. Port 0 picks a free one.
  absl::Status Bind(const std::string& host, int port);
  ~Listener();

  int port() const { return port_; }
  // Accepts on a thread of its own, until destruction. A connection beyond `max_connections` is
  // closed at once.
  void Start(size_t max_connections, Handler handler);

 private:
  void Accept(int listening, size_t max_connections, const Handler& handler);

  std::vector<int> sockets_;
  int port_ = 0;
  // The inode of each socket that was handed over, by its descriptor. gRPC does not say when it
  // closes a socket, but the descriptor is then gone, or has another inode.
  std::map<int, ino_t> handed_over_;
  std::jthread thread_;
};

}  // namespace signpost
