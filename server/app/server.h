// The running server: it puts the parts together, and takes them from start to shutdown.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "server/access/certificates.h"
#include "server/runtime/limits.h"

namespace signpost {

// Where the server listens for gRPC, and clients call, unless they are told otherwise.
inline constexpr const char* kDefaultAddress = "127.0.0.1:7070";

struct Address {
  std::string host;
  int port = 0;
};

// Where the store and the compiled files are kept.
struct StoreOptions {
  std::string data_folder = "signpost-data";
  // The URL of a PostgreSQL database. If it is empty, the store is a file in the data folder.
  std::string url;
};

// The settings of a server. The flags of `signpost serve` set them, and docs/operations.md
// describes those.
struct ServerOptions {
  Address listen;
  Address http;
  bool http_read_only = false;
  std::vector<std::string> allowed_origins;
  StoreOptions store;
  std::string maps_folder;
  bool demo = false;
  std::optional<uint64_t> memory_budget;  // By default, what the machine or container allows.
  std::optional<unsigned> threads;        // By default, the cores that the process may use.
  std::string log_level = "info";
  std::string log_format = "text";
  std::vector<std::string> map_prefixes;
  std::string admin_token_file;
  std::string query_token_file;
  bool allow_no_admin_token = false;
  bool allow_no_query_token = false;
  Certificates::Files tls;
  Limits limits;
  std::chrono::milliseconds drain_delay{};
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(3);
};

// Serves until SIGINT or SIGTERM arrives, and then drains. Fails if the server cannot start.
// It takes over the process's signals, log and umask, so call it before starting any thread.
absl::Status ServeUntilStopped(const ServerOptions& options);

}  // namespace signpost
