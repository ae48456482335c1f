#include "server/http/file_upload.h"

#include <charconv>

#include "core/base/text.h"
#include "server/api/messages/messages.h"
#include "server/http/connect.h"

namespace signpost {
namespace {

constexpr auto kLookInterval = std::chrono::milliseconds(20);

std::string PercentDecoded(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const bool escaped =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
    plain += escaped ? static_cast<char>(byte) : (text[i] == '+' ? ' ' : text[i]);
    if (escaped) i += 2;
  }
  return plain;
}

// Whatever is working on it owns it.
class FileUpload : public std::enable_shared_from_this<FileUpload> {
 public:
  FileUpload(Api& api, WorkerPool& workers) : api_(api), workers_(workers) {}

  absl::Status ReadHead(const HttpRequest& request) {
    SP_RETURN_IF_ERROR(ReadConnectHeaders(request).status());
    if (Lower(request.Header("content-type")).starts_with("multipart/"))
      return Invalid("send the file itself as the body, with curl --data-binary and not -F");
    std::vector<std::string_view> parameters;
    SplitWords(request.query, "&", parameters);
    for (const std::string_view each : parameters) {
      const size_t equals = std::min(each.find('='), each.size());
      const std::string name = PercentDecoded(each.substr(0, equals));
      SP_RETURN_IF_ERROR(At(
          "the parameter " + Quote(name),
          Set(FoldKeyword(name), PercentDecoded(each.substr(std::min(equals + 1, each.size()))))));
    }
    v1::UploadMapRequest message;
    message.mutable_header()->set_map(
        map_ = PercentDecoded(request.path.substr(kUploadPrefix.size())));
    ToMessage(rules_, *message.mutable_header());
    return upload_->Add(message);
  }

  std::optional<HttpReply> Refuse(size_t bytes) {
    absl::Status status = upload_->CheckSize(bytes);
    if (status.ok()) status = sender_.memory->Require(kFileCopies * bytes, "the upload");
    if (status.ok()) return std::nullopt;
    Record(status);
    return ErrorReply(status);
  }

  void Answer(std::string body, const HttpExchange::Client& client) {
    client_ = client;
    sender_.finished = std::chrono::steady_clock::now();
    upload_->AddWholeFile({file_name_, std::move(body)});
    if (!api_.PostWrite([self = shared_from_this()] { self->Commit(); }))
      client_.respond(ErrorReply(api_.Refused(Api::Busy())));
  }

 private:
  absl::Status Set(const std::string& name, const std::string& value) {
    if (name == "file") {
      file_name_ = value.substr(0, kMaxTextBytes);
    } else if (name == "wait" && (value == "true" || value == "false")) {
      wait_ = value == "true";
    } else {
      return rules_.Parse(name, value);
    }
    return absl::OkStatus();
  }

  void Record(const absl::Status& status) {
    api_.End(map_, record_, status, [](const absl::Status&) {});
  }

  void Commit() {
    const absl::Status status =
        Guarded([this] { return api_.CommitUpload(*upload_, sender_, reply_); });
    upload_.reset();
    sender_.memory.reset();
    Record(status);
    if (!status.ok()) return client_.respond(ErrorReply(status));
    wait_ ? AwaitServing() : client_.respond(Encode(Codec::kJson, reply_));
  }

  void AwaitServing() {
    const absl::StatusOr<MapStatus> status = api_.registry().Get(map_);
    if (!status.ok()) return client_.respond(ErrorReply(status.status()));
    const bool serves = status->serving && status->serving->Includes(reply_.revision());
    if (!serves && !status->compiling)
      return client_.respond(
          ErrorReply(absl::InternalError("the compile failed: " + status->error)));
    if (!serves && !client_.gone() &&
        workers_.Post([self = shared_from_this()] { self->AwaitServing(); }, kLookInterval))
      return;
    api_.reports().WhenReported(map_, std::bind_front(&FileUpload::Respond, shared_from_this()));
  }

  void Respond(const absl::StatusOr<MapStatus>& status) {
    if (!status.ok()) return client_.respond(ErrorReply(status.status()));
    reply_.clear_map();
    ToMessage(*status, /*with_report=*/true, *reply_.mutable_map());
    client_.respond(Encode(Codec::kJson, reply_));
  }

  Api& api_;
  WorkerPool& workers_;
  std::string map_;
  std::string file_name_ = "upload";
  ReadRules rules_;
  bool wait_ = true;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const CallRecord record_{Method::kUploadMap};
  Registry::Sender sender_{.memory = api_.registry().Reserve()};
  std::unique_ptr<UploadAssembler> upload_ =
      std::make_unique<UploadAssembler>(*sender_.memory, api_.limits().upload_bytes);
  v1::UploadMapResponse reply_;
  HttpExchange::Client client_;
};

}  // namespace

HttpExchange StartUpload(const HttpRequest& request, Api& api, WorkerPool& workers) {
  const auto upload = std::make_shared<FileUpload>(api, workers);
  if (const absl::Status status = upload->ReadHead(request); !status.ok())
    return HttpExchange::Of(ErrorReply(api.Refused(status)));
  return {std::bind_front(&FileUpload::Answer, upload),
          std::bind_front(&FileUpload::Refuse, upload)};
}

}  // namespace signpost
