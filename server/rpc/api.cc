#include "server/rpc/api.h"

#include <algorithm>

#include "server/rpc/messages.h"

namespace signpost {
namespace {

constexpr size_t kMostWaitingCalls = 4'096;
constexpr size_t kBytesACall = 32 << 10;  // The transport's own state.
constexpr int kMostMapsInAPage = 1'000;

WorkerPool::Options SlowPool() {
  return {.threads = std::max(2U, std::thread::hardware_concurrency()),
          .niceness = 5,
          .most_waiting = kMostWaitingCalls};
}

}  // namespace

Api::Api(Registry& registry, Metrics& metrics)
    : registry_(registry),
      metrics_(metrics),
      slow_queries_(SlowPool()),
      plans_(SlowPool()),
      uploads_({.threads = 4, .niceness = 5, .most_waiting = kMostWaitingCalls}),
      changes_(/*threads=*/8, kMostWaitingCalls) {}

void Api::AskLater(SlowCall call, CallRecord record, const Done& done) {
  const std::string map = call.map;
  // A waiting call holds its request, and will hold a reply of about that size, and its bytes.
  const std::shared_ptr<Reservation> scratch = registry_.Reserve();
  if (const absl::Status room = scratch->Require(kBytesACall + 3 * call.request_bytes, "the call");
      !room.ok())
    return End(map, record, room, done);
  auto run = [this, call = std::move(call), record, scratch, done]() mutable {
    const absl::Status status = Guarded([&]() -> absl::Status {
      if (!call.snapshot) {
        SP_ASSIGN_OR_RETURN(call.snapshot, registry_.PinUncompiled(call.map));
      }
      SP_ASSIGN_OR_RETURN(const Index* index, call.snapshot->IndexFor(call.profile));
      return call.answer(*call.snapshot, *index, record, scratch);
    });
    End(call.map, record, status,
        AtFullPriority([done, scratch](const absl::Status& result) { done(result); }));
  };
  const bool is_plan = record.method == Method::kPlanTour || record.method == Method::kCostMatrix ||
                       record.method == Method::kExportMap;
  if (!(is_plan ? plans_ : slow_queries_).Post(std::move(run))) End(map, record, Busy(), done);
}

void Api::GetMap(const v1::GetMapRequest& request, v1::GetMapResponse& reply, const Done& done) {
  const CallRecord record(Method::kGetMap);
  const absl::StatusOr<MapStatus> status = registry_.Get(request.map());
  if (status.ok()) {
    ToMessage(*status, /*with_report=*/true, *reply.mutable_map());
    reply.set_revision(reply.map().revision());
  }
  End(request.map(), record, status.status(), done);
}

void Api::ListMaps(const v1::ListMapsRequest& request, v1::ListMapsResponse& reply,
                   const Done& done) {
  const CallRecord record(Method::kListMaps);
  if (request.page_size() < 0) {
    return End("", record, Invalid("page_size is {}; it must not be negative", request.page_size()),
               done);
  }
  const size_t size =
      request.page_size() == 0 ? kMostMapsInAPage : std::min(request.page_size(), kMostMapsInAPage);
  std::vector<MapStatus> maps = registry_.List(request.page_token(), size + 1);
  if (maps.size() > size) {
    maps.pop_back();
    reply.set_next_page_token(maps.back().name);
  }
  for (const MapStatus& status : maps) ToMessage(status, /*with_report=*/false, *reply.add_maps());
  End("", record, absl::OkStatus(), done);
}

void Api::ListEdits(const v1::ListEditsRequest& request, v1::ListEditsResponse& reply,
                    const Done& done) {
  const CallRecord record(Method::kListEdits);
  const auto snapshot = registry_.Pin(request.map());
  if (snapshot.ok()) {
    reply.set_revision((*snapshot)->revision);
    for (const Edit& edit : (*snapshot)->edits->List()) ToMessage(edit, *reply.add_edits());
  }
  End(request.map(), record, snapshot.status(), done);
}

absl::Status Api::CommitUpload(UploadAssembler& upload, const Registry::Sender& sender,
                               v1::UploadMapResponse& reply) {
  SP_ASSIGN_OR_RETURN(auto graph, upload.Finish());
  SP_ASSIGN_OR_RETURN(const Registry::Accepted accepted,
                      registry_.Upload(upload.map(), std::move(graph), sender));
  ToMessage(accepted, reply);
  return absl::OkStatus();
}

void Api::End(const std::string& map, const CallRecord& record, const absl::Status& status,
              const Done& done) {
  metrics_.Record(map, record, status.code());
  done(status);
}

Api::Done Api::AtFullPriority(Done done) {
  return [this, done = std::move(done)](const absl::Status& status) {
    replies_.Post([done, status] { done(status); });
  };
}

void Api::Stop() {
  changes_.Stop();
  for (WorkerPool* pool : {&uploads_, &plans_, &slow_queries_, &replies_}) pool->Stop();
}

absl::Status Api::Busy() {
  return OverLimit("the server is busy: {} calls are already waiting; try again shortly",
                   kMostWaitingCalls);
}

}  // namespace signpost
