// Where the transports hand over their calls to be answered.
#pragma once

#include <absl/container/inlined_vector.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/api/call_table.h"
#include "server/api/lanes.h"
#include "server/api/report_queue.h"
#include "server/maps/registry.h"
#include "server/metrics/call_log.h"
#include "server/metrics/metrics.h"
#include "server/runtime/keyed_queue.h"

namespace signpost {

// Receives the final status of a call.
using Done = std::function<void(const absl::Status&)>;

// One call, as a transport hands it to the Api. The transport keeps the request and the reply alive
// until `done` is called. That happens exactly once, on any thread, which may have a low priority.
struct Call {
  const Method& method;
  const ProtoMessage& request;
  ReplyPointer reply;
  Caller caller;
  Done done;

  MapFields fields = method.map_fields(request);
  CallRecord record{method.label};
};

// Takes every call through the server, whatever its transport: waits for the revision that the call
// asks for, chooses a thread, runs the method's logic, and records the metrics. It owns the threads
// that calls run on. Thread-safe.
class Api {
 public:
  // `metrics` must have been made with MethodLabels(). The registry and the metrics must outlive
  // the Api.
  Api(Registry& registry, Metrics& metrics);

  // Starts a unary call or a chunked query. On the caller's thread this does only quick lookups,
  // and work in proportion to the request. So a transport starts a large request from the lane in
  // which it was parsed.
  void Start(Call call);

  // Counts a call that has ended, and logs it if it failed or was slow.
  void Record(const std::string& map, const CallRecord& record, const absl::Status& status);
  // Records a call that a transport has turned away, and returns `status`.
  absl::Status Refused(const absl::Status& status);
  // The error for a call that finds its queue full.
  static absl::Status Busy();

  // Runs a `step` that calls gRPC. It runs at once, unless this thread has a low priority; then it
  // is posted to full_priority(). A thread that gRPC starts inherits its caller's priority, and a
  // poller of low priority would slow every connection.
  template <class Step>
  void AtFullPriority(Step step) {
    if (WorkerPool::ThisThreadHasLowPriority()) {
      full_priority_.Post(std::move(step));
    } else {
      step();
    }
  }

  std::vector<QueueDepth> QueueDepths();

  // Returns once no call is being worked on. Calls that wait for a map are dropped without their
  // `done`, so drain the transports first. Start no call afterwards.
  void Stop();

  Registry& registry() { return registry_; }
  Metrics& metrics() { return metrics_; }
  const Limits& limits() const { return registry_.limits(); }
  // Returns the pool for timers, and for steps that take a few milliseconds at the most. Its queue
  // has no limit.
  WorkerPool& full_priority() { return full_priority_; }
  // Returns the pool for the steps of uploads, and for other steps that block on the store.
  WorkerPool& uploads() { return uploads_; }
  ReportQueue& reports() { return reports_; }
  Lanes& lanes() { return lanes_; }

 private:
  // A call that has left the transport's thread.
  using SharedCall = std::shared_ptr<Call>;

  // Returns OK once the map serves the call's min_revision, an error if the call is to stop waiting
  // for that, and nullopt if the call is to wait on.
  std::optional<absl::Status> CheckRevision(const Call& call) const;
  void AwaitRevision(const SharedCall& call);
  // Sends a call to the thread or queue for its kind. If `served`, the result of CheckRevision(),
  // is an error, it ends the call instead.
  void Dispatch(Call& call, const absl::Status& served);

  using ProfileList = absl::InlinedVector<size_t, 2>;
  // The places in the snapshot of `own`, and then of any other profile that the call's items have.
  static absl::StatusOr<ProfileList> ProfilesOf(const Snapshot& snapshot, const Index& own,
                                                const MapFields& fields);
  void StartQuery(Call& call);
  // Has the profiles' layers brought up to date with the edits, and then posts the query.
  void QueueCatchUp(const SharedCall& call, std::shared_ptr<const Snapshot> snapshot,
                    const ProfileList& profiles);
  // Posts a query to `lane`. `snapshot` is null for a map that is not compiled yet. A call that
  // takes far longer than its lane is meant for starts again in the next.
  void QueueQuery(const SharedCall& call, std::shared_ptr<const Snapshot> snapshot,
                  WorkerPool& lane);
  // Makes one try at answering a query. `scratch` is null on the transport's thread.
  absl::Status RunQuery(Call& call, const Snapshot& snapshot, const Index& index,
                        const std::shared_ptr<Reservation>& scratch, WorkLimit& work) const;
  void QueueRead(const SharedCall& call);
  void AwaitReport(const SharedCall& call);
  void QueueChange(const SharedCall& call);

  // Records the call and calls its `done`. The call's messages may be gone once this returns.
  void End(const Call& call, const absl::Status& status);

  Registry& registry_;
  Metrics& metrics_;
  CallLog call_log_;
  std::atomic<size_t> awaiting_revisions_ = 0;
  std::atomic<size_t> awaiting_reports_ = 0;
  WorkerPool full_priority_{{.threads = 2}};
  ReportQueue reports_{registry_};
  Lanes lanes_;
  // Uploads and changes are apart, so that an edit never waits behind the reading of an upload.
  WorkerPool uploads_;
  // Both are keyed by the map's name, so that one map never takes more than one of their threads.
  KeyedQueue changes_;
  KeyedQueue catch_ups_{2, limits().queue_depth};
};

}  // namespace signpost
