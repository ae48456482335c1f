#pragma once

#include <functional>

#include "server/maps/keyed_queue.h"
#include "server/maps/registry.h"
#include "server/metrics/metrics.h"
#include "server/rpc/map_changes.h"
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
           const Done& done) {
    CallRecord record(method);
    absl::StatusOr<std::shared_ptr<const Snapshot>> pinned = registry_.Pin(request.map());
    if (!pinned.ok()) return End(request.map(), record, pinned.status(), done);
    const absl::StatusOr<const Index*> index = (*pinned)->IndexFor(request.profile());
    if (!index.ok()) return End(request.map(), record, index.status(), done);
    const bool quick = IsQuick(**index, request);
    // A waiting call holds its request, and will hold a reply of about that size.
    const std::shared_ptr<Reservation> scratch = quick ? nullptr : registry_.Reserve();
    if (const absl::Status room =
            quick ? absl::OkStatus()
                  : scratch->Require(kBytesACall + 3 * request.SpaceUsedLong(), "the call");
        !room.ok())
      return End(request.map(), record, room, done);
    auto answer = [this, &request, &reply, record, scratch, snapshot = *std::move(pinned),
                   &profile = **index, abandoned = std::move(abandoned), done, quick]() mutable {
      const absl::Status status = Guarded([&] {
        const Query query{snapshot->source().spatial, profile, record, abandoned, scratch};
        if (!quick) SP_RETURN_IF_ERROR(query.CheckWanted());
        if (!quick && !profile.hierarchy) SP_RETURN_IF_ERROR(query.ReserveSearch());
        reply.set_revision(snapshot->revision);
        return Answer(query, request, reply);
      });
      End(request.map(), record, status,
          quick ? done
                : AtFullPriority([done, scratch](const absl::Status& result) { done(result); }));
    };
    if (quick) return answer();
    if (!slow_queries_.Post(std::move(answer))) End(request.map(), record, Busy(), done);
  }

  // For the calls of map_changes.h.
  template <class Request, class Reply>
  void Write(Method method, const Request& request, Reply& reply, const Done& done) {
    const CallRecord record(method);
    const bool posted = changes_.Post(request.map(), [this, &request, &reply, record, done] {
      End(request.map(), record, Guarded([&] { return Change(registry_, request, reply); }), done);
    });
    if (!posted) End(request.map(), record, Busy(), done);
  }

  void GetMap(const v1::GetMapRequest& request, v1::GetMapResponse& reply, const Done& done);
  void ListMaps(const v1::ListMapsRequest& request, v1::ListMapsResponse& reply, const Done& done);
  void ListEdits(const v1::ListEditsRequest& request, v1::ListEditsResponse& reply,
                 const Done& done);

  // For a transport's upload stream: runs `step` where it may block.
  bool PostWrite(std::function<void()> step) { return uploads_.Post(std::move(step)); }
  // Blocks until the upload is durable.
  absl::Status CommitUpload(UploadAssembler& upload, const Registry::Sender& sender,
                            v1::UploadMapResponse& reply);
  void End(const std::string& map, const CallRecord& record, const absl::Status& status,
           const Done& done);

  // For a thread of low priority. gRPC starts threads from those that call it, and one of low
  // priority would then poll every connection.
  Done AtFullPriority(Done done);

  Registry& registry() { return registry_; }
  static absl::Status Busy();

 private:
  static constexpr size_t kBytesACall = 32 << 10;  // gRPC's own state.

  Registry& registry_;
  Metrics& metrics_;
  WorkerPool replies_{{.threads = 2}};
  WorkerPool slow_queries_;
  // Apart, so that a door never waits to shut behind the reading of an upload.
  WorkerPool uploads_;
  KeyedQueue changes_;  // By map.
};

}  // namespace signpost
