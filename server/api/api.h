#pragma once

#include <atomic>
#include <functional>

#include "server/api/changes/change_log.h"
#include "server/api/changes/map_changes.h"
#include "server/api/changes/upload_assembler.h"
#include "server/api/lanes.h"
#include "server/api/queries/map_reads.h"
#include "server/api/queries/queries.h"
#include "server/api/queries/work_estimates.h"
#include "server/api/report_queue.h"
#include "server/maps/registry.h"
#include "server/metrics/call_log.h"
#include "server/metrics/metrics.h"
#include "server/runtime/keyed_queue.h"

namespace signpost {

// Lookups, paths and edits keep agents moving, so they go on when the budget has no room for other
// calls.
Need NeedOf(const google::protobuf::Message& request);

// Every call's way through the server, apart from any transport: pin a snapshot, choose a thread,
// answer, record the metrics. A transport keeps the request and the reply alive until `done`, which
// is called exactly once, on this thread or another, which may have a low priority.
//
// On the caller's thread it does only quick lookups, and work in proportion to the request. So a
// transport hands over a large request from the lane in which it was parsed.
//
// Thread-safe.
class Api {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Api(Registry& registry, Metrics& metrics);

  template <class Request, class Reply>
  void Ask(Method method, const Request& request, Reply& reply, Caller caller, const Done& done) {
    if (request.min_revision() == 0) return AskNow(method, request, reply, std::move(caller), done);
    WhenServing(request.map(), request.min_revision(), CallRecord(method), caller, done,
                [=, this, &request, &reply] { AskNow(method, request, reply, caller, done); });
  }

  // For the calls of map_changes.h.
  template <class Request, class Reply>
  void Write(Method method, const Request& request, Reply& reply, const Caller& caller,
             const Done& done) {
    const CallRecord record(method);
    // An amendment builds a whole graph, so edits do not queue behind it.
    const std::string queue = request.map() + (method == Method::kAmendMap ? " amendments" : "");
    const bool posted = changes_.Post(queue, [this, &request, &reply, record, caller, done] {
      const auto change = [&] {
        if (caller.abandoned()) return absl::CancelledError("the call was cancelled");
        if (record.method != Method::kDeleteMap)
          SP_RETURN_IF_ERROR(registry_.CatchUpAndServe(request.map(), record.start + kLongestWait));
        SP_RETURN_IF_ERROR(Change(registry_, request, reply));
        if constexpr (requires { LogChange(request, reply); }) LogChange(request, reply);
        return absl::OkStatus();
      };
      End(request.map(), record, Guarded(change), done);
    });
    if (!posted) End(request.map(), record, Busy(), done);
  }

  // For GetMap, which may have to wait for the report of an edited map.
  void Read(Method method, const v1::GetMapRequest& request, v1::GetMapResponse& reply,
            const Caller& caller, const Done& done);
  // For ListMaps and ListEdits. Their replies are too long for a network thread to make,
  // but take some milliseconds at the most.
  template <class Request, class Reply>
  void Read(Method method, const Request& request, Reply& reply, const Caller& caller,
            const Done& done) {
    const CallRecord record(method);
    const auto describe = [this, &request, &reply] { return Describe(registry_, request, reply); };
    if constexpr (requires { request.map(); }) {
      WhenServing(request.map(), request.min_revision(), record, caller, done,
                  [=, this, &request] { ReadLater(request.map(), record, describe, done); });
    } else {
      ReadLater("", record, describe, done);
    }
  }

  // For a transport's upload stream: runs `step` where it may block.
  bool PostWrite(std::function<void()> step) { return uploads_.Post(std::move(step)); }
  // Blocks until the upload is durable.
  absl::Status CommitUpload(UploadAssembler& upload, const Registry::Sender& sender,
                            v1::UploadMapResponse& reply);
  void End(const std::string& map, const CallRecord& record, const absl::Status& status,
           const Done& done);

  // Counts and logs a call that a transport has turned away, and returns its status.
  absl::Status Refused(const absl::Status& status);

  // Runs a `step` that calls gRPC: here, unless this thread has a low priority. gRPC starts threads
  // from those that call it, and one of low priority would then poll every connection.
  void AtFullPriority(std::function<void()> step);
  // The same, but always on another thread.
  void PostAtFullPriority(std::function<void()> step) { replies_.Post(std::move(step)); }

  std::vector<QueueDepth> QueueDepths();

  // Returns once no call is being worked on. Those that await a revision are dropped without their
  // `done`, so drain the transports first. Start none after it.
  void Stop();

  Registry& registry() { return registry_; }
  Metrics& metrics() { return metrics_; }
  ReportQueue& reports() { return reports_; }
  Lanes& lanes() { return lanes_; }
  const Limits& limits() const { return registry_.limits(); }
  static absl::Status Busy();

 private:
  // For a revision to serve here.
  static constexpr auto kLongestWait = std::chrono::seconds(5);

  struct SlowCall {
    std::string map;
    std::string profile;
    std::shared_ptr<const Snapshot> snapshot;  // Null for one that needs no compile.
    const google::protobuf::Message* request;
    std::function<absl::Status(const Snapshot&, const Index&, CallRecord&,
                               const std::shared_ptr<Reservation>& scratch, WorkLimit*)>
        answer;
  };
  template <class Request, class Reply>
  void AskNow(Method method, const Request& request, Reply& reply, Caller caller,
              const Done& done) {
    CallRecord record(method);
    std::string profile;
    if constexpr (requires { request.profile(); }) profile = request.profile();
    auto answer = [this, &request, &reply, caller = std::move(caller)](
                      const Snapshot& snapshot, const Index& index, CallRecord& call,
                      const std::shared_ptr<Reservation>& scratch, WorkLimit* work) {
      const Query query{
          snapshot.source().spatial, index,   snapshot.edits(),     call, caller.abandoned,
          caller.deadline,           scratch, limits().batch_items, work};
      if (scratch) SP_RETURN_IF_ERROR(query.CheckWanted());
      if (scratch && !index.hierarchy) SP_RETURN_IF_ERROR(query.ReserveSearch());
      reply = Reply();  // This may be a second try.
      call.outcomes = {};
      reply.set_revision(snapshot.revision);
      return Answer(query, request, reply);
    };
    const absl::StatusOr<std::shared_ptr<const Snapshot>> pinned = registry_.Pin(request.map());
    if ((method == Method::kSearch || method == Method::kGetDrawing) &&
        absl::IsUnavailable(pinned.status()))
      return AskLater({request.map(), profile, nullptr, &request, std::move(answer)},
                      lanes_.large(), record, done);
    const absl::StatusOr<const Index*> index =
        pinned.ok() ? (*pinned)->IndexFor(profile) : pinned.status();
    if (!index.ok()) return End(request.map(), record, index.status(), done);
    const bool tries_here = IsQuick(**index, request);
    if (tries_here) {
      WorkLimit work(kQuickSteps);
      const absl::Status status =
          Guarded([&] { return answer(**pinned, **index, record, nullptr, &work); });
      if (!work.exceeded()) return End(request.map(), record, status, done);
    }
    // What has run through its work is larger than it looked.
    WorkerPool& lane = tries_here ? lanes_.medium() : lanes_.For(EstimateWork(**index, request));
    AskLater({request.map(), profile, *pinned, &request, std::move(answer)}, lane, record, done);
  }

  // A call that takes far longer than its lane is meant for starts again in the next.
  void AskLater(SlowCall call, WorkerPool& lane, CallRecord record, const Done& done);
  void ReadLater(const std::string& map, const CallRecord& record,
                 const std::function<absl::Status()>& describe, const Done& done);
  void DescribeMap(const std::string& map, v1::GetMapResponse& reply, const CallRecord& record,
                   const Done& done);
  // Calls `then` once the map serves the write that had this revision, or else ends the call.
  void WhenServing(const std::string& map, Revision revision, const CallRecord& record,
                   const Caller& caller, const Done& done, const std::function<void()>& then);

  Registry& registry_;
  Metrics& metrics_;
  CallLog call_log_;
  WorkerPool replies_{{.threads = 2}};
  std::atomic<size_t> awaiting_reports_ = 0;  // GetMap calls.
  ReportQueue reports_{registry_};
  WorkerPool awaiting_;  // Calls with a min_revision.
  Lanes lanes_;
  // Apart, so that a door never waits to shut behind the reading of an upload.
  WorkerPool uploads_;
  KeyedQueue changes_;  // By map.
};

}  // namespace signpost
