#include "server/api/api.h"

#include <algorithm>
#include <cassert>
#include <ctime>

#include "core/query/routes.h"
#include "server/api/map_wait.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

// The memory that a waiting call is charged for its transport's own state.
constexpr size_t kBytesPerCall = 32 << 10;
// How long a call waits for a revision to serve here.
constexpr auto kMaxRevisionWait = std::chrono::seconds(5);

Work ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::shared_ptr<Call> Shared(Call& call) { return std::make_shared<Call>(std::move(call)); }

ProtoMessage& ReplyOf(const Call& call) { return *std::get<ProtoMessage*>(call.reply); }

}  // namespace

Api::Api(Registry& registry, Metrics& metrics)
    : registry_(registry),
      metrics_(metrics),
      call_log_(limits().slow_call),
      lanes_(limits()),
      uploads_({.threads = 4, .niceness = 5, .max_waiting = limits().queue_depth}),
      changes_(/*threads=*/8, limits().queue_depth) {}

void Api::Start(Call call) {
  assert(call.method.is_unary() || call.method.is_query());
  const std::optional<absl::Status> served = CheckRevision(call);
  if (!served) return AwaitRevision(Shared(call));
  Dispatch(call, *served);
}

std::optional<absl::Status> Api::CheckRevision(const Call& call) const {
  const Revision revision = call.fields.min_revision;
  if (revision == 0) return absl::OkStatus();
  if (revision < 0) return Invalid("min_revision is {}; it must not be negative", revision);
  const absl::StatusOr<std::shared_ptr<const Snapshot>> pinned =
      registry_.catalog().Pin(call.fields.map);
  if (pinned.ok() && (*pinned)->Includes(revision)) return absl::OkStatus();
  // Another replica may have made the map only just now.
  const bool may_come = pinned.ok() || absl::IsUnavailable(pinned.status()) ||
                        (absl::IsNotFound(pinned.status()) && registry_.store().shared());
  const bool timed_out = Caller::Clock::now() - call.record.start > kMaxRevisionWait;
  if (!may_come || (timed_out && !pinned.ok())) return pinned.status();
  if (call.caller.abandoned()) return CallCancelled();
  if (!timed_out) return std::nullopt;
  return Error(absl::StatusCode::kUnavailable,
               "min_revision is {}, but this server does not have that yet; it serves revision {}",
               revision, (*pinned)->revision);
}

void Api::AwaitRevision(const SharedCall& call) {
  if (++awaiting_revisions_ > limits().queue_depth) {
    --awaiting_revisions_;
    return End(*call, Busy());
  }
  WaitForMap(registry_.catalog().watchers(), call->fields.map, full_priority_, [this, call] {
    const std::optional<absl::Status> served = CheckRevision(*call);
    if (!served) return false;
    --awaiting_revisions_;
    // A query's duration, and a tour's time limit, leave out the wait.
    if (served->ok() && call->method.is_query()) call->record.start = Caller::Clock::now();
    Dispatch(*call, *served);
    return true;
  });
}

void Api::Dispatch(Call& call, const absl::Status& served) {
  if (!served.ok()) return End(call, served);
  if (call.method.is_query()) return StartQuery(call);
  if (call.method.kind == Method::Kind::kChange) return QueueChange(Shared(call));
  QueueRead(Shared(call));
}

absl::StatusOr<Api::ProfileList> Api::ProfilesOf(const Snapshot& snapshot, const Index& own,
                                                 const MapFields& fields) {
  ProfileList profiles = {static_cast<size_t>(&own - snapshot.indexes.data())};
  for (const std::string& name : fields.profiles) {
    SP_ASSIGN_OR_RETURN(const Index* index, FindIndex(snapshot.indexes, name));
    const auto profile = static_cast<size_t>(index - snapshot.indexes.data());
    if (std::ranges::find(profiles, profile) == profiles.end()) profiles.push_back(profile);
  }
  return profiles;
}

void Api::StartQuery(Call& call) {
  const absl::StatusOr<std::shared_ptr<const Snapshot>> pinned =
      registry_.catalog().Pin(call.fields.map);
  if (call.method.options.answers_uncompiled && absl::IsUnavailable(pinned.status()))
    return QueueQuery(Shared(call), nullptr, lanes_.large());
  if (!pinned.ok()) return End(call, pinned.status());
  const absl::StatusOr<const Index*> index = FindIndex((*pinned)->indexes, call.fields.profile);
  if (!index.ok()) return End(call, index.status());
  const absl::StatusOr<ProfileList> profiles = ProfilesOf(**pinned, **index, call.fields);
  if (!profiles.ok()) return End(call, profiles.status());
  bool is_behind = false;
  for (const size_t profile : *profiles) {
    (*pinned)->use->Note(profile, call.record.start);
    is_behind |= (*pinned)->indexes[profile].deferred.has_value();
  }
  if (is_behind) return QueueCatchUp(Shared(call), *pinned, *profiles);
  const WorkEstimate estimate = call.method.estimate_work(**index, call.request);
  if (!estimate.is_quick) return QueueQuery(Shared(call), *pinned, lanes_.For(estimate.work));
  WorkLimit work(kQuickSteps);
  const absl::Status status =
      Guarded([&] { return RunQuery(call, **pinned, **index, nullptr, work); });
  if (!work.exceeded()) return End(call, status);
  // The call is larger than it looked, so it skips the small lane.
  QueueQuery(Shared(call), *pinned, lanes_.medium());
}

void Api::QueueCatchUp(const SharedCall& call, std::shared_ptr<const Snapshot> snapshot,
                       const ProfileList& profiles) {
  auto catch_up = [this, call, snapshot = std::move(snapshot), profiles]() mutable {
    const absl::Status status = Guarded([&]() -> absl::Status {
      if (call->caller.abandoned()) return CallCancelled();
      for (const size_t profile : profiles) {
        if (!snapshot->indexes[profile].deferred) continue;
        SP_ASSIGN_OR_RETURN(snapshot,
                            registry_.snapshots().CatchUp(call->fields.map, snapshot, profile));
      }
      return absl::OkStatus();
    });
    if (!status.ok()) return End(*call, status);
    const Work work =
        call->method.estimate_work(snapshot->indexes[profiles[0]], call->request).work;
    QueueQuery(call, std::move(snapshot), lanes_.For(work));
  };
  if (!catch_ups_.Post(call->fields.map, std::move(catch_up))) End(*call, Busy());
}

void Api::QueueQuery(const SharedCall& call, std::shared_ptr<const Snapshot> snapshot,
                     WorkerPool& lane) {
  // The budget is charged three times the request's size: for the request, for a reply of about
  // that size, and for the reply's serialized bytes.
  const std::shared_ptr<Reservation> scratch = registry_.Reserve(call->method.options.need);
  const size_t bytes = kBytesPerCall + 3 * call->request.SpaceUsedLong();
  if (const absl::Status room = scratch->Require(bytes, "the call"); !room.ok())
    return End(*call, room);
  auto run = [this, call, snapshot = std::move(snapshot), &lane, scratch]() mutable {
    const Lanes::Overflow overflow = lanes_.OverflowOf(lane);
    const Work began = ThreadTime();
    bool is_abandoned = false;
    WorkLimit work(kQuickSteps, [&] {
      is_abandoned = call->caller.abandoned();
      return !is_abandoned && ThreadTime() - began < overflow.after;
    });
    const absl::Status status = Guarded([&]() -> absl::Status {
      if (!snapshot) {
        SP_ASSIGN_OR_RETURN(snapshot, registry_.snapshots().PinUncompiled(call->fields.map));
      }
      SP_ASSIGN_OR_RETURN(const Index* index, FindIndex(snapshot->indexes, call->fields.profile));
      return RunQuery(*call, *snapshot, *index, scratch, work);
    });
    if (is_abandoned) return End(*call, CallCancelled());
    if (!work.exceeded()) return End(*call, status);
    scratch->Resize(0);
    QueueQuery(call, std::move(snapshot), *overflow.lane);
  };
  if (!lane.Post(std::move(run))) End(*call, Busy());
}

absl::Status Api::RunQuery(Call& call, const Snapshot& snapshot, const Index& index,
                           const std::shared_ptr<Reservation>& scratch, WorkLimit& work) const {
  const Query query{.revision = snapshot.revision,
                    .map = *snapshot.source().graph,
                    .spatial = snapshot.source().spatial,
                    .index = index,
                    .all_indexes = snapshot.indexes,
                    .edits = snapshot.edits(),
                    .record = call.record,
                    .abandoned = call.caller.abandoned,
                    .deadline = call.caller.deadline,
                    .scratch = scratch,
                    .max_items = limits().batch_items,
                    .work = &work};
  if (scratch) SP_RETURN_IF_ERROR(query.CheckWanted());
  if (scratch && !index.hierarchy) SP_RETURN_IF_ERROR(query.ReserveSearch());
  call.record.outcomes = {};  // This may be a second try.
  return call.method.answer(query, call.request, call.reply);
}

void Api::QueueRead(const SharedCall& call) {
  const auto read = [this, call] {
    if (call->method.kind == Method::Kind::kReport) return AwaitReport(call);
    End(*call, Guarded([&] { return call->method.run(registry_, call->request, ReplyOf(*call)); }));
  };
  if (!lanes_.small().Post(read)) End(*call, Busy());
}

void Api::AwaitReport(const SharedCall& call) {
  // The limit has a place extra for each thread of the small lane, since a call whose report is
  // ready is also counted here for a moment.
  if (++awaiting_reports_ > limits().queue_depth + std::max(limits().threads, 2U)) {
    --awaiting_reports_;
    return End(*call, Busy());
  }
  reports_.WhenReported(call->fields.map, [this, call](const absl::StatusOr<MapStatus>& map) {
    --awaiting_reports_;
    const auto report = [&] {
      if (map.ok()) call->method.report(*map, ReplyOf(*call));
      return map.status();
    };
    End(*call, Guarded(report));
  });
}

void Api::QueueChange(const SharedCall& call) {
  const auto change = [this, call] {
    if (call->caller.abandoned()) return CallCancelled();
    const Caller::Clock::time_point give_up = call->record.start + kMaxRevisionWait;
    if (call->method.options.catches_up)
      SP_RETURN_IF_ERROR(registry_.sync().CatchUpAndServe(call->fields.map, give_up));
    return call->method.run(registry_, call->request, ReplyOf(*call));
  };
  std::string queue = call->fields.map;
  if (call->method.options.has_own_queue) queue += " " + call->method.name;
  if (!changes_.Post(queue, [this, call, change] { End(*call, Guarded(change)); }))
    End(*call, Busy());
}

void Api::End(const Call& call, const absl::Status& status) {
  Record(call.fields.map, call.record, status);
  call.done(status);
}

void Api::Record(const std::string& map, const CallRecord& record, const absl::Status& status) {
  metrics_.Record(map, record, status.code());
  std::string_view name = "a call";
  if (record.method != Method::kRefusedLabel) name = metrics_.MethodName(record.method);
  call_log_.Record(map, name, record, status);
}

absl::Status Api::Refused(const absl::Status& status) {
  Record("", {Method::kRefusedLabel}, status);
  return status;
}

absl::Status Api::Busy() {
  return OverLimit(
      "the server is busy: as many calls are waiting as --max-queue-depth allows; try again "
      "shortly");
}

std::vector<QueueDepth> Api::QueueDepths() {
  return {{"small", lanes_.small().waiting()}, {"medium", lanes_.medium().waiting()},
          {"large", lanes_.large().waiting()}, {"changes", changes_.waiting()},
          {"uploads", uploads_.waiting()},     {"min_revision", awaiting_revisions_}};
}

void Api::Stop() {
  registry_.bakes().Stop();
  changes_.Stop();
  uploads_.Stop();
  catch_ups_.Stop();
  lanes_.Stop();
  reports_.Stop();
  full_priority_.Stop();
}

}  // namespace signpost
