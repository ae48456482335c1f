// Reads and checks the server's TLS files, for both ports.
#pragma once

#include <memory>
#include <string>

#include "core/base/mutex.h"
#include "core/base/status.h"

struct ssl_ctx_st;

namespace signpost {

// The server's TLS files. Both ports only ever see a set that has been checked, so a renewal that
// is half written or wrong leaves the old one in use.
//
// Thread-safe, except that only one thread may call Reload().
class Certificates {
 public:
  struct Files {
    std::string chain;
    std::string key;
    std::string client_ca;  // Empty if gRPC clients need no certificates.
  };

  explicit Certificates(Files files) : files_(std::move(files)) {}
  Certificates(const Certificates&) = delete;
  Certificates& operator=(const Certificates&) = delete;
  ~Certificates();

  // Reads the files, and returns whether they have changed. It must have succeeded once before any
  // other method is called.
  absl::StatusOr<bool> Reload();

  std::shared_ptr<ssl_ctx_st> context() const;
  // When the certificate expires, in seconds since 1970.
  int64_t expiry() const;
  // gRPC takes its TLS material only from files, so these paths lead to checked copies in memory.
  // identity_path() holds the chain and the key. client_ca_path() is empty if there is no client
  // CA.
  std::string identity_path() const { return PathOf(identity_copy_); }
  std::string client_ca_path() const {
    return files_.client_ca.empty() ? "" : PathOf(client_ca_copy_);
  }

 private:
  static std::string PathOf(int copy) { return "/proc/self/fd/" + std::to_string(copy); }

  const Files files_;
  std::string in_use_;
  int identity_copy_ = -1;
  int client_ca_copy_ = -1;
  mutable Mutex mutex_;
  std::shared_ptr<ssl_ctx_st> context_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
