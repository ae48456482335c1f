// The Connect protocol's unary messages and errors: https://connectrpc.com/docs/protocol
#pragma once

#include <google/protobuf/message.h>

#include "server/http/http_server.h"

namespace signpost {

enum class Codec : uint8_t { kJson, kProto };

// Returns the codec that the request's Content-Type names, or nullopt if it names neither.
std::optional<Codec> CodecOf(const HttpRequest& request);

// What a request's headers say of how to read and answer it.
struct ConnectHeaders {
  bool is_gzipped = false;
  std::optional<std::chrono::milliseconds> timeout;
};

// Fails on headers that ask for what the server does not do.
absl::StatusOr<ConnectHeaders> ReadConnectHeaders(const HttpRequest& request);

// Parses `body` into `message`. An unknown field in JSON is an error, since passing over a mistyped
// one would change the answer.
absl::Status Decode(Codec codec, const std::string& body, google::protobuf::Message& message);
HttpReply Encode(Codec codec, const google::protobuf::Message& message);
// Returns the name of an error's code, such as "not_found".
std::string ConnectNameOf(absl::StatusCode code);
// Returns Connect's JSON reply for `error`, which must not be OK. Unless `http_status` is 0, it
// replaces the HTTP status that goes with the error's code.
HttpReply ErrorReply(const absl::Status& error, unsigned http_status = 0);

}  // namespace signpost
