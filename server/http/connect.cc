#include "server/http/connect.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kMaxJsonErrorBytes = 300;

// The HTTP status of an error, by its gRPC code, as in the Connect protocol's table.
constexpr std::array<unsigned, 17> kHttpStatuses = {500, 499, 500, 400, 504, 404, 409, 403, 429,
                                                    400, 409, 400, 501, 500, 503, 500, 401};

}  // namespace

std::optional<Codec> CodecOf(const HttpRequest& request) {
  const std::string header = Lower(request.Header("content-type"));
  const std::string_view type = Trim(std::string_view(header).substr(0, header.find(';')));
  if (type == "application/json") return Codec::kJson;
  if (type == "application/proto") return Codec::kProto;
  return std::nullopt;
}

absl::StatusOr<ConnectHeaders> ReadConnectHeaders(const HttpRequest& request) {
  ConnectHeaders headers;
  const std::string coding = Lower(request.Header("content-encoding"));
  headers.is_gzipped = coding == "gzip";
  if (!coding.empty() && coding != "identity" && !headers.is_gzipped)
    return Error(absl::StatusCode::kUnimplemented,
                 "Content-Encoding is {}; the supported encodings are gzip and identity",
                 Quote(coding));
  if (const std::string version = request.Header("connect-protocol-version");
      !version.empty() && version != "1")
    return Invalid("Connect-Protocol-Version is {}; it must be 1", Quote(version));
  const std::string timeout = request.Header("connect-timeout-ms");
  if (timeout.empty()) return headers;
  const int64_t milliseconds = ParseInteger(timeout).value_or(0);
  if (milliseconds <= 0 || timeout.size() > 10)
    return Invalid(
        "Connect-Timeout-Ms is {}; it must be a positive whole number of up to 10 digits",
        Quote(timeout));
  headers.timeout = std::chrono::milliseconds(milliseconds);
  return headers;
}

absl::Status Decode(Codec codec, const std::string& body, google::protobuf::Message& message) {
  const std::string& type = message.GetDescriptor()->name();
  if (codec == Codec::kProto)
    return message.ParseFromString(body) ? absl::OkStatus()
                                         : Invalid("the body is not a valid {}", type);
  if (!IsUtf8(body)) return Invalid("the body is not UTF-8");
  const std::string_view json =
      Trim(std::string_view(body).substr(body.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  if (json.empty()) return absl::OkStatus();
  if (!json.starts_with('{')) return Invalid("the body is not a JSON object");
  const auto status =
      google::protobuf::util::JsonStringToMessage({json.data(), json.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  std::string cause = status.message().as_string().substr(0, kMaxJsonErrorBytes);
  std::ranges::replace(cause, '\n', ' ');
  return Invalid("the body is not a valid {}: {}", type, Trim(cause.substr(0, cause.rfind(" ^"))));
}

HttpReply Encode(Codec codec, const google::protobuf::Message& message) {
  if (codec == Codec::kProto) return {200, message.SerializeAsString(), "application/proto"};
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;  // So that a cost of 0 and an empty list are there.
  HttpReply reply{200, "", "application/json"};
  const auto status = google::protobuf::util::MessageToJsonString(message, &reply.body, options);
  if (!status.ok()) return ErrorReply(absl::InternalError(status.ToString()));
  reply.body += '\n';
  return reply;
}

std::string ConnectNameOf(absl::StatusCode code) {
  // Connect names the codes as gRPC does, but for the spelling of one.
  return code == absl::StatusCode::kCancelled ? "canceled" : Lower(absl::StatusCodeToString(code));
}

HttpReply ErrorReply(const absl::Status& error, unsigned http_status) {
  assert(!error.ok());
  if (http_status == 0) http_status = kHttpStatuses[static_cast<size_t>(error.code())];
  // Printable() leaves no broken UTF-8, which dump() would throw on.
  const nlohmann::json body = {{"code", ConnectNameOf(error.code())},
                               {"message", Printable(MessageOf(error))}};
  return {http_status, body.dump() + "\n", "application/json"};
}

}  // namespace signpost
