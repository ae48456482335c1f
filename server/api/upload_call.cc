#include "server/api/upload_call.h"

#include "server/api/changes/map_changes.h"

namespace signpost {

UploadCall::UploadCall(Api& api, std::function<bool()> gave_up)
    : api_(api),
      sender_{.gave_up = std::move(gave_up), .memory = api.registry().Reserve()},
      assembler_(std::make_unique<UploadAssembler>(memory(), api.limits().upload_bytes)) {}

absl::Status UploadCall::Commit(v1::UploadMapResponse& reply) {
  return CommitUpload(api_.registry(), *assembler_, sender_, reply);
}

void UploadCall::End(const absl::Status& status) {
  const std::string map = assembler_->map();
  assembler_.reset();
  sender_.memory.reset();
  api_.Record(map, record_, status);
}

}  // namespace signpost
