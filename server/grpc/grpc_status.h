// Converts between absl::Status and grpc::Status.
#pragma once

#include <grpcpp/support/status.h>

#include "core/base/status.h"

namespace signpost {

// The two libraries number their codes alike.
inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), MessageOf(status)};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace signpost
