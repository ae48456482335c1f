#include "server/http/file_upload.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "server/api/map_wait.h"
#include "server/api/messages/messages.h"
#include "server/api/upload_call.h"
#include "server/http/connect.h"
#include "server/http/gzip.h"
#include "server/http/multipart.h"
#include "server/http/percent_decoding.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

// One upload over HTTP. It is kept alive by shared pointers in its HttpExchange, and in each task
// or callback that is working on it.
class FileUpload : public std::enable_shared_from_this<FileUpload> {
 public:
  explicit FileUpload(Api& api) : api_(api) {}

  absl::Status ReadHead(const HttpRequest& request) {
    SP_ASSIGN_OR_RETURN(const ConnectHeaders headers, ReadConnectHeaders(request));
    is_gzipped_ = headers.is_gzipped;
    SP_ASSIGN_OR_RETURN(boundary_, FormBoundaryOf(request.Header("content-type")));
    std::vector<std::string_view> parameters;
    SplitWords(request.query, "&", parameters);
    for (const std::string_view each : parameters) {
      const size_t equals = std::min(each.find('='), each.size());
      const std::string name = PercentDecoded(each.substr(0, equals));
      SP_RETURN_IF_ERROR(At(
          "the parameter " + Quote(name),
          Set(FoldKeyword(name), PercentDecoded(each.substr(std::min(equals + 1, each.size()))))));
    }
    map_ = PercentDecoded(request.path.substr(kUploadPrefix.size()));
    v1::UploadMapRequest message;
    message.mutable_header()->set_map(map_);
    ToMessage(rules_, *message.mutable_header());
    return upload_.assembler().Add(message);
  }

  std::optional<HttpReply> Refuse(size_t bytes) {
    const absl::Status status = Admit(bytes);
    if (status.ok()) return std::nullopt;
    upload_.End(status);
    return ErrorReply(status);
  }

  void Answer(std::string body, const HttpExchange::Client& client) {
    client_ = client;
    upload_.NoteReceived();
    body_ = std::move(body);
    if (!api_.uploads().Post([self = shared_from_this()] { self->Commit(); }))
      client_.respond(ErrorReply(api_.Refused(Api::Busy())));
  }

 private:
  // Checks a body of this size against the limit, and reserves its memory.
  absl::Status Admit(size_t bytes) {
    SP_RETURN_IF_ERROR(upload_.assembler().CheckSize(bytes));
    // The share never shrinks, since a packed body is still held while it is unpacked.
    Reservation& memory = upload_.memory();
    return memory.Require(std::max(kFileCopies * bytes, memory.bytes()), "the upload");
  }

  // Hands the body's files to the assembler. The body is freed on return, before they are read, so
  // their copies fit in what Admit() reserved.
  absl::Status AddFiles(std::string body) {
    if (is_gzipped_) {
      SP_ASSIGN_OR_RETURN(body, Gunzip(body, std::bind_front(&FileUpload::Admit, this)));
    }
    UploadAssembler& assembler = upload_.assembler();
    if (boundary_.empty()) return assembler.AddWholeFile({file_name_, std::move(body)});
    return ForEachFormFile(body, boundary_,
                           std::bind_front(&UploadAssembler::AddWholeFile, &assembler));
  }

  absl::Status Set(const std::string& name, const std::string& value) {
    if (name == "file") {
      if (!boundary_.empty()) return Invalid("in a form, each part's filename names its file");
      file_name_ = value.substr(0, kMaxTextBytes);
    } else if (name == "wait" && (value == "true" || value == "false")) {
      wait_ = value == "true";
    } else {
      return rules_.Parse(name, value);
    }
    return absl::OkStatus();
  }

  void Commit() {
    const absl::Status status = Guarded([this] {
      SP_RETURN_IF_ERROR(AddFiles(std::move(body_)));
      return upload_.Commit(reply_);
    });
    upload_.End(status);
    if (!status.ok()) return client_.respond(ErrorReply(status));
    if (!wait_) return client_.respond(Encode(Codec::kJson, reply_));
    WaitForMap(api_.registry().catalog().watchers(), map_, api_.full_priority(),
               std::bind_front(&FileUpload::RespondIfSettled, shared_from_this()));
  }

  // Returns false, and does nothing, while the upload is compiling and the client still waits.
  bool RespondIfSettled() {
    const absl::StatusOr<MapStatus> map = api_.registry().catalog().Get(map_);
    const bool serves = map.ok() && map->serving && map->serving->Includes(reply_.revision());
    const bool compiling = map.ok() && !serves && map->compiling;
    if (compiling && !client_.gone()) return false;
    if (serves || compiling) {
      api_.reports().WhenReported(map_, std::bind_front(&FileUpload::Respond, shared_from_this()));
    } else {
      Respond(map.ok() ? absl::InternalError("the compile failed: " + map->error) : map.status());
    }
    return true;
  }

  void Respond(const absl::StatusOr<MapStatus>& status) {
    if (!status.ok()) return client_.respond(ErrorReply(status.status()));
    reply_.clear_map();
    ToMessage(*status, /*with_report=*/true, *reply_.mutable_map());
    client_.respond(Encode(Codec::kJson, reply_));
  }

  Api& api_;
  std::string map_;
  std::string file_name_ = "upload";
  bool is_gzipped_ = false;
  std::string boundary_;  // Empty unless the body is a form.
  std::string body_;
  ReadRules rules_;
  bool wait_ = true;
  UploadCall upload_{api_, /*gave_up=*/[this] { return client_.gone(); }};
  v1::UploadMapResponse reply_;
  HttpExchange::Client client_;
};

}  // namespace

HttpExchange StartUpload(const HttpRequest& request, Api& api) {
  const auto upload = std::make_shared<FileUpload>(api);
  if (const absl::Status status = upload->ReadHead(request); !status.ok())
    return HttpExchange::Of(ErrorReply(api.Refused(status)));
  return {std::bind_front(&FileUpload::Answer, upload),
          std::bind_front(&FileUpload::Refuse, upload)};
}

}  // namespace signpost
