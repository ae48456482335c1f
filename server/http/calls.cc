#include "server/http/calls.h"

#include "core/base/text.h"
#include "server/http/connect.h"
#include "server/http/gzip.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

constexpr Work kJsonWorkPerByte{0.08};
constexpr size_t kQuickBodyBytes = 4 << 10;  // This much JSON parses in a third of a millisecond.
// The memory that is charged for each byte of a body. It covers the body and the parsed message.
constexpr size_t kBytesPerBodyByte = 16;
// A protobuf body is charged more, since an empty item of a list takes only two bytes there.
constexpr size_t kBytesPerProtoBodyByte = 32;

// One unary call over HTTP. It is kept alive by shared pointers in its HttpExchange, and in each
// task or callback that is working on it.
class HttpCall : public std::enable_shared_from_this<HttpCall> {
 public:
  HttpCall(const Method& method, Codec codec, const ConnectHeaders& headers, Api& api)
      : method_(method),
        codec_(codec),
        is_gzipped_(headers.is_gzipped),
        deadline_(headers.timeout ? Caller::Clock::now() + *headers.timeout
                                  : Caller::Clock::time_point::max()),
        api_(api) {}

  std::optional<HttpReply> Refuse(size_t bytes) {
    const absl::Status room = Admit(bytes);
    return room.ok() ? std::nullopt : std::optional(Refusal(room));
  }

  void Answer(std::string body, const HttpExchange::Client& client) {
    client_ = client;
    if (!is_gzipped_) return Schedule(std::move(body));
    // Even a small body may unpack to megabytes, so this is never done on the server's thread.
    const size_t bytes = body.size();
    Post(bytes, [this, packed = std::move(body)] { Unpack(packed); });
  }

 private:
  // Checks a body of this size against the limit, and reserves its memory.
  absl::Status Admit(size_t bytes) {
    const size_t max_bytes = std::min(kMaxHttpCallBytes, api_.limits().message_bytes);
    if (bytes > max_bytes)
      return OverLimit("the body is larger than the limit of {}", FormatBytes(max_bytes));
    if (bytes <= kQuickBodyBytes) return absl::OkStatus();
    const size_t growth = codec_ == Codec::kProto ? kBytesPerProtoBodyByte : kBytesPerBodyByte;
    // The share never shrinks, since a packed body is still held while it is unpacked.
    return memory_->Require(std::max(growth * bytes, memory_->bytes()), "the request");
  }

  void Unpack(const std::string& packed) {
    absl::StatusOr<std::string> body =
        Guarded([&] { return Gunzip(packed, std::bind_front(&HttpCall::Admit, this)); });
    if (!body.ok()) return Respond(Refusal(body.status()));
    Schedule(*std::move(body));
  }

  // Runs the call at once if its body is small, or else in the lane for its size.
  void Schedule(std::string body) {
    if (body.size() <= kQuickBodyBytes) return Run(body);
    const size_t bytes = body.size();
    Post(bytes, [this, large = std::move(body)] { Run(large); });
  }

  HttpReply Refusal(const absl::Status& status) { return ErrorReply(api_.Refused(status)); }

  void Post(size_t bytes, std::function<void()> step) {
    WorkerPool& lane = api_.lanes().For(static_cast<double>(bytes) * kJsonWorkPerByte);
    if (!lane.Post([self = shared_from_this(), step = std::move(step)] { step(); }))
      Respond(Refusal(Api::Busy()));
  }

  // Frees the messages here, or the thread that serves every connection would have to.
  void Respond(HttpReply reply) {
    request_.reset();
    reply_.reset();
    client_.respond(std::move(reply));
  }

  bool IsLate() const { return Caller::Clock::now() >= deadline_; }

  void Run(const std::string& body) {
    if (const absl::Status read = Guarded([&] { return Decode(codec_, body, *request_); });
        !read.ok())
      return Respond(Refusal(read));
    began_ = Caller::Clock::now();
    api_.Start({method_, *request_, reply_.get(),
                Caller{[this] { return IsLate() || client_.gone(); }, deadline_},
                std::bind_front(&HttpCall::Finish, shared_from_this())});
  }

  void Finish(const absl::Status& status) {
    if (absl::IsCancelled(status) && IsLate())
      return Respond(ErrorReply(absl::DeadlineExceededError("the timeout passed")));
    if (!status.ok()) return Respond(ErrorReply(status));
    const std::chrono::duration<double, std::milli> took = Caller::Clock::now() - began_;
    const auto encoded = [this, took] {
      HttpReply reply = Encode(codec_, *reply_);
      reply.headers["Server-Timing"] = fmt::format("answer;dur={:.4f}", took.count());
      return reply;
    };
    const size_t bytes = reply_->ByteSizeLong();
    if (bytes <= kQuickBodyBytes) return Respond(encoded());
    Post(bytes, [this, bytes, encoded] {
      const absl::Status room = memory_->Grow(kBytesPerBodyByte * bytes, "the reply");
      Respond(room.ok() ? encoded() : Refusal(room));
    });
  }

  const Method& method_;
  const Codec codec_;
  const bool is_gzipped_;
  const Caller::Clock::time_point deadline_;
  Caller::Clock::time_point began_;
  Api& api_;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const std::shared_ptr<Reservation> memory_ = api_.registry().Reserve(method_.options.need);
  std::unique_ptr<ProtoMessage> request_{method_.request_prototype.New()};
  std::unique_ptr<ProtoMessage> reply_{method_.reply_prototype.New()};
  HttpExchange::Client client_;
};

}  // namespace

absl::StatusOr<const Method*> FindUnaryMethod(const std::string& path) {
  for (const Method& method : AllMethods()) {
    if (method.is_unary() && method.path == path) return &method;
  }
  SpellingHint hint(path);
  for (const Method& method : AllMethods()) {
    if (method.is_unary()) hint.Consider(method.path);
  }
  return Error(absl::StatusCode::kUnimplemented, "{} is not a unary RPC{}", Quote(path),
               hint.best().empty() ? "; streams need gRPC, and a map file goes to /maps/NAME"
                                   : hint.Suffix());
}

HttpExchange StartCall(const Method& method, const HttpRequest& request, Api& api) {
  const std::optional<Codec> codec = CodecOf(request);
  if (!codec) {
    HttpReply reply =
        ErrorReply(api.Refused(Invalid("send the header \"Content-Type: application/json\"")), 415);
    reply.headers["Accept-Post"] = "application/json, application/proto";
    return HttpExchange::Of(reply);
  }
  const absl::StatusOr<ConnectHeaders> headers = ReadConnectHeaders(request);
  if (!headers.ok()) return HttpExchange::Of(ErrorReply(api.Refused(headers.status())));
  const auto call = std::make_shared<HttpCall>(method, *codec, *headers, api);
  return {std::bind_front(&HttpCall::Answer, call), std::bind_front(&HttpCall::Refuse, call)};
}

}  // namespace signpost
