// Keeps the server's tokens and certificates up to date with their files.
#pragma once

#include <spdlog/spdlog.h>

#include <atomic>
#include <optional>

#include "server/access/certificates.h"
#include "server/access/tokens.h"
#include "server/app/server.h"

namespace signpost {

// The server's tokens and certificates, which follow their files. One thread loads and reloads
// them, and any thread may read them.
class Secrets {
 public:
  Secrets(const ServerOptions& options, bool anyone_may_query)
      : tokens_(options.admin_token_file, options.query_token_file, anyone_may_query) {
    if (!options.tls.chain.empty()) tls_.emplace(options.tls);
  }

  // Reads the files for the first time. Fails if any of them is bad.
  absl::Status Load() {
    SP_RETURN_IF_ERROR(tokens_.Reload().status());
    return tls_ ? tls_->Reload().status() : absl::OkStatus();
  }
  // Reads the files again. If one has gone bad, that is logged and the old secrets stay in use.
  void Reload() {
    LogReload("tokens", tokens_.Reload(), token_error_);
    if (tls_) LogReload("TLS files", tls_->Reload(), tls_error_);
    bad_files_ = (token_error_.ok() ? 0 : 1) + (tls_error_.ok() ? 0 : 1);
  }

  const Tokens& tokens() const { return tokens_; }
  // Returns null if the server has no TLS.
  const Certificates* tls() const { return tls_ ? &*tls_ : nullptr; }
  // Returns 0, 1 or 2: the tokens and the TLS files each count if the last Reload() refused them.
  size_t bad_files() const { return bad_files_; }

 private:
  // Logs a change or an error once, however often it is seen.
  static void LogReload(const char* what, const absl::StatusOr<bool>& changed, absl::Status& last) {
    if (changed.ok() && (*changed || !last.ok())) spdlog::info("now using the new {}", what);
    if (!changed.ok() && changed.status() != last)
      spdlog::error("{}; keeping the old {}", MessageOf(changed.status()), what);
    last = changed.status();
  }

  Tokens tokens_;
  std::optional<Certificates> tls_;
  absl::Status token_error_;
  absl::Status tls_error_;
  std::atomic<size_t> bad_files_ = 0;
};

}  // namespace signpost
