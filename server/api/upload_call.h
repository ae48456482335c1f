// The part of an upload that is the same over gRPC and HTTP.
#pragma once

#include <functional>
#include <memory>

#include "server/api/api.h"
#include "server/api/changes/upload_assembler.h"

namespace signpost {

// One UploadMap call, from its first byte until it is recorded. The transport feeds the assembler,
// and runs every step that may be long on Api::uploads(). Not thread-safe.
class UploadCall {
 public:
  // `gave_up` says whether the client has gone. It is asked just before the map is stored.
  UploadCall(Api& api, std::function<bool()> gave_up);

  UploadAssembler& assembler() { return *assembler_; }
  Reservation& memory() { return *sender_.memory; }
  // Call this when the client's bytes arrive. The last such time orders the uploads of one map.
  void NoteReceived() { sender_.finished = std::chrono::steady_clock::now(); }

  // Builds the map, and blocks until it is durable.
  absl::Status Commit(v1::UploadMapResponse& reply);
  // Frees what has been received, and records the call. Call nothing afterwards.
  void End(const absl::Status& status);

 private:
  Api& api_;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const CallRecord record_{MethodNamed("UploadMap").label};
  MapWriter::Sender sender_;
  std::unique_ptr<UploadAssembler> assembler_;
};

}  // namespace signpost
