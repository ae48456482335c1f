#include "server/api/api.h"

#include <algorithm>
#include <ctime>

#include "server/api/messages/messages.h"

namespace signpost {
namespace {

constexpr size_t kBytesACall = 32 << 10;  // The transport's own state.

Work ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Need NeedOf(const google::protobuf::Message& request) {
  static const std::array kUrgent = {
      v1::NextHopRequest::descriptor(),     v1::BatchNextHopRequest::descriptor(),
      v1::FullPathRequest::descriptor(),    v1::SteerRequest::descriptor(),
      v1::ClosestNodeRequest::descriptor(), v1::ClosestEdgeRequest::descriptor(),
      v1::GetNodeRequest::descriptor(),     v1::NearestGoalRequest::descriptor(),
      v1::EditMapRequest::descriptor()};
  return std::ranges::count(kUrgent, request.GetDescriptor()) > 0 ? Need::kUrgent
                                                                  : Need::kEssential;
}

Api::Api(Registry& registry, Metrics& metrics)
    : registry_(registry),
      metrics_(metrics),
      call_log_(limits().slow_call),
      awaiting_({.most_waiting = limits().queue_depth}),
      lanes_(limits()),
      uploads_({.threads = 4, .niceness = 5, .most_waiting = limits().queue_depth}),
      changes_(/*threads=*/8, limits().queue_depth) {}

void Api::AskLater(SlowCall call, WorkerPool& lane, CallRecord record, const Done& done) {
  const std::string map = call.map;
  // A waiting call holds its request, and will hold a reply of about that size, and its bytes.
  const std::shared_ptr<Reservation> scratch = registry_.Reserve(NeedOf(*call.request));
  const size_t bytes = kBytesACall + 3 * call.request->SpaceUsedLong();
  if (const absl::Status room = scratch->Require(bytes, "the call"); !room.ok())
    return End(map, record, room, done);
  auto run = [this, call = std::move(call), &lane, record, scratch, done]() mutable {
    const std::pair<WorkerPool*, Work> next = lanes_.After(lane);
    const Work began = ThreadTime();
    WorkLimit work(kQuickSteps, [&] { return ThreadTime() - began < next.second; });
    const absl::Status status = Guarded([&]() -> absl::Status {
      if (!call.snapshot) {
        SP_ASSIGN_OR_RETURN(call.snapshot, registry_.PinUncompiled(call.map));
      }
      SP_ASSIGN_OR_RETURN(const Index* index, call.snapshot->IndexFor(call.profile));
      return call.answer(*call.snapshot, *index, record, scratch, &work);
    });
    if (!work.exceeded()) return End(call.map, record, status, done);
    scratch->Resize(0);
    AskLater(std::move(call), *next.first, record, done);
  };
  if (!lane.Post(std::move(run))) End(map, record, Busy(), done);
}

void Api::Read(Method method, const v1::GetMapRequest& request, v1::GetMapResponse& reply,
               const Caller& caller, const Done& done) {
  const CallRecord record(method);
  const auto describe = [=, this, &request, &reply] {
    DescribeMap(request.map(), reply, record, done);
  };
  WhenServing(request.map(), request.min_revision(), record, caller, done, [=, this, &request] {
    if (!lanes_.small().Post(describe)) End(request.map(), record, Busy(), done);
  });
}

void Api::DescribeMap(const std::string& map, v1::GetMapResponse& reply, const CallRecord& record,
                      const Done& done) {
  // The small lane's own threads may each be passing through, without having to wait.
  if (++awaiting_reports_ > limits().queue_depth + std::max(limits().threads, 2U)) {
    --awaiting_reports_;
    return End(map, record, Busy(), done);
  }
  reports_.WhenReported(map, [=, this, &reply](const absl::StatusOr<MapStatus>& status) {
    --awaiting_reports_;
    const auto describe = [&] {
      SP_RETURN_IF_ERROR(status.status());
      ToMessage(*status, /*with_report=*/true, *reply.mutable_map());
      reply.set_revision(reply.map().revision());
      return absl::OkStatus();
    };
    End(map, record, Guarded(describe), done);
  });
}

void Api::ReadLater(const std::string& map, const CallRecord& record,
                    const std::function<absl::Status()>& describe, const Done& done) {
  if (!lanes_.small().Post([=, this] { End(map, record, Guarded(describe), done); }))
    End(map, record, Busy(), done);
}

void Api::WhenServing(const std::string& map, Revision revision, const CallRecord& record,
                      const Caller& caller, const Done& done, const std::function<void()>& then) {
  if (revision == 0) return then();
  if (revision < 0)
    return End(map, record, Invalid("min_revision is {}; it must not be negative", revision), done);
  const absl::StatusOr<std::shared_ptr<const Snapshot>> pinned = registry_.Pin(map);
  if (pinned.ok() && (*pinned)->Includes(revision)) return then();
  // Another replica may have made the map only just now.
  const bool may_come = pinned.ok() || absl::IsUnavailable(pinned.status()) ||
                        (absl::IsNotFound(pinned.status()) && registry_.store().shared());
  const Caller::Clock::duration waited = Caller::Clock::now() - record.start;
  if (!may_come || (!pinned.ok() && waited > kLongestWait))
    return End(map, record, pinned.status(), done);
  if (caller.abandoned())
    return End(map, record, absl::CancelledError("the call was cancelled"), done);
  if (waited > kLongestWait)
    return End(
        map, record,
        Error(absl::StatusCode::kUnavailable,
              "min_revision is {}, but this server does not have that yet; it serves revision {}",
              revision, (*pinned)->revision),
        done);
  const auto again = [=, this] { WhenServing(map, revision, record, caller, done, then); };
  if (!awaiting_.Post(
          again, std::clamp<Caller::Clock::duration>(waited / 4, std::chrono::microseconds(200),
                                                     std::chrono::milliseconds(50))))
    End(map, record, Busy(), done);
}

absl::Status Api::CommitUpload(UploadAssembler& upload, const Registry::Sender& sender,
                               v1::UploadMapResponse& reply) {
  SP_ASSIGN_OR_RETURN(auto graph, upload.Finish());
  SP_ASSIGN_OR_RETURN(const Registry::Accepted accepted,
                      registry_.Upload(upload.map(), std::move(graph), sender));
  ToMessage(accepted, reply);
  if (!upload.account().format().empty()) ToMessage(upload.account(), *reply.mutable_account());
  return absl::OkStatus();
}

void Api::End(const std::string& map, const CallRecord& record, const absl::Status& status,
              const Done& done) {
  metrics_.Record(map, record, status.code());
  call_log_.Record(map, record, status);
  done(status);
}

absl::Status Api::Refused(const absl::Status& status) {
  End("", CallRecord(Method::kRefused), status, [](const absl::Status&) {});
  return status;
}

void Api::AtFullPriority(std::function<void()> step) {
  if (WorkerPool::ThisThreadHasLowPriority()) return PostAtFullPriority(std::move(step));
  step();
}

std::vector<QueueDepth> Api::QueueDepths() {
  return {{"small", lanes_.small().waiting()}, {"medium", lanes_.medium().waiting()},
          {"large", lanes_.large().waiting()}, {"changes", changes_.waiting()},
          {"uploads", uploads_.waiting()},     {"min_revision", awaiting_.waiting()}};
}

void Api::Stop() {
  changes_.Stop();
  awaiting_.Stop();
  uploads_.Stop();
  lanes_.Stop();
  reports_.Stop();
  replies_.Stop();
}

absl::Status Api::Busy() {
  return OverLimit(
      "the server is busy: as many calls are waiting as --max-queue-depth allows; try again "
      "shortly");
}

}  // namespace signpost
