#include "server/api/report_queue.h"

#include "server/runtime/guarded.h"

namespace signpost {
namespace {

// The limit is on the nodes and arcs of all profiles together.
constexpr size_t kMaxArcsOfAQuickReport = 200'000;
constexpr size_t kReportBytesPerNode = 32;

bool HasQuickReport(const MapStatus& status) {
  if (!status.reports_pending()) return true;
  const Graph& graph = status.serving->graph();
  return (graph.node_count() + graph.arc_count()) * status.serving->indexes.size() <=
         kMaxArcsOfAQuickReport;
}

absl::StatusOr<MapStatus> WithReportMade(const Registry& registry,
                                         absl::StatusOr<MapStatus> status) {
  if (!status.ok() || !status->reports_pending()) return status;
  const std::shared_ptr<Reservation> scratch = registry.Reserve();
  scratch->Resize(kReportBytesPerNode * status->serving->graph().node_count());
  SP_RETURN_IF_ERROR(Guarded([&] {
    status->serving->reports();
    return absl::OkStatus();
  }));
  return status;
}

}  // namespace

void ReportQueue::WhenReported(const std::string& map, Then then) {
  if (absl::StatusOr<MapStatus> status = registry_.catalog().Get(map);
      !status.ok() || HasQuickReport(*status))
    return then(WithReportMade(registry_, std::move(status)));
  {
    const MutexLock lock(mutex_);
    std::vector<Then>& waiting = waiting_[map];
    waiting.push_back(std::move(then));
    if (waiting.size() > 1) return;
  }
  if (worker_.Post([this, map] { MakeReportOf(map); })) return;
  for (const Then& each : TakeWaiting(map))
    each(absl::UnavailableError("the server is shutting down"));
}

void ReportQueue::MakeReportOf(const std::string& map) {
  // The calls are taken first, so that the map is at least as new as any of them saw it.
  const std::vector<Then> waiting = TakeWaiting(map);
  const absl::StatusOr<MapStatus> status = WithReportMade(registry_, registry_.catalog().Get(map));
  for (const Then& then : waiting) then(status);
}

std::vector<ReportQueue::Then> ReportQueue::TakeWaiting(const std::string& map) {
  const MutexLock lock(mutex_);
  return std::move(waiting_.extract(map).mapped());
}

}  // namespace signpost
