#include "server/api/upload_call.h"

#include "server/api/changes/map_changes.h"
#include "server/api/messages/messages.h"

namespace signpost {

UploadCall::UploadCall(Api& api, std::function<bool()> gave_up)
    : api_(api),
      sender_{.gave_up = std::move(gave_up), .memory = api.registry().Reserve()},
      assembler_(std::make_unique<UploadAssembler>(memory(), api.limits().upload_bytes)) {}

absl::Status UploadCall::Commit(v1::UploadMapResponse& reply) {
  SP_ASSIGN_OR_RETURN(auto graph, assembler_->Finish());
  SP_ASSIGN_OR_RETURN(
      const MapWriter::Accepted accepted,
      api_.registry().writer().Upload(assembler_->map(), std::move(graph), sender_));
  ToMessage(accepted, reply);
  const Account& account = assembler_->account();
  if (!account.format().empty()) ToMessage(account, *reply.mutable_account());
  return absl::OkStatus();
}

void UploadCall::End(const absl::Status& status) {
  const std::string map = assembler_->map();
  assembler_.reset();
  sender_.memory.reset();
  api_.Record(map, record_, status);
}

}  // namespace signpost
