#pragma once

#include <grpcpp/channel.h>

#include "server/cli/options.h"

namespace signpost {

// With the options' TLS, and their token on every call.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const ClientOptions& options);

inline bool UsesTls(const ClientOptions& options) {
  return options.tls || !options.ca_file.empty() || !options.cert_file.empty();
}

}  // namespace signpost
