#pragma once

#include <functional>

#include "server/maps/registry.h"
#include "server/metrics/metrics.h"
#include "server/rpc/path_queries.h"
#include "server/rpc/upload_assembler.h"

namespace signpost {

// Every call's way through the server, apart from any transport: pin a snapshot, choose a thread,
// answer, record the metrics. A transport keeps the request and the reply alive until `done`, which
// is called exactly once, on this thread or another.
//
// Thread-safe.
class Api {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Api(Registry& registry, Metrics& metrics);

  template <class Request, class Reply>
  void Ask(Method method, const Request& request, Reply& reply, std::function<bool()> abandoned,
           Done done) {
    CallRecord record(method);
    absl::StatusOr<std::shared_ptr<const Snapshot>> pinned = registry_.Pin(request.map());
    if (!pinned.ok()) return End(request.map(), record, pinned.status(), done);
    const bool quick = IsQuick(**pinned, request);
    auto answer = [this, &request, &reply, record, snapshot = *std::move(pinned),
                   abandoned = std::move(abandoned), done, quick]() mutable {
      const absl::Status status = Guarded([&] {
        if (!quick && abandoned()) return absl::CancelledError("the call was cancelled");
        SP_RETURN_IF_ERROR(CheckProfile(*snapshot, request.profile()));
        reply.set_revision(snapshot->revision);
        return Answer({*snapshot, record, abandoned}, request, reply);
      });
      End(request.map(), record, status, done);
    };
    if (quick) return answer();
    if (!slow_queries_.Post(std::move(answer))) End(request.map(), record, Busy(), done);
  }

  void GetMap(const v1::GetMapRequest& request, v1::GetMapResponse& reply, const Done& done);
  void ListMaps(const v1::ListMapsRequest& request, v1::ListMapsResponse& reply, const Done& done);
  void DeleteMap(const v1::DeleteMapRequest& request, v1::DeleteMapResponse& reply,
                 const Done& done);

  // For a transport's upload stream: runs `step` where it may block.
  bool PostWrite(std::function<void()> step) { return writes_.Post(std::move(step)); }
  // Blocks until the upload is durable.
  absl::Status CommitUpload(UploadAssembler& upload, const Registry::Sender& sender,
                            v1::UploadMapResponse& reply);
  void End(const std::string& map, const CallRecord& record, const absl::Status& status,
           const Done& done);

  Registry& registry() { return registry_; }
  static absl::Status Busy();

 private:
  Registry& registry_;
  Metrics& metrics_;
  WorkerPool slow_queries_;
  WorkerPool writes_;
};

}  // namespace signpost
