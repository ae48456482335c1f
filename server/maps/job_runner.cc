#include "server/maps/job_runner.h"

#include <spdlog/spdlog.h>

#include "server/compile/swap_policy.h"
#include "server/runtime/allocator.h"

namespace signpost {

void JobRunner::Post(WorkerPool& pool, const std::shared_ptr<MapJob>& job, const Step& step,
                     MapClock::duration delay) {
  pool.Post([this, job, step] { Run(*job, step); }, delay);
}

void JobRunner::Run(const MapJob& job, const Step& step) {
  const KeyedMutex<JobRunner>::Lock running(running_, job.name, job.stop.get_token());
  if (!running.held()) return;
  const absl::Status status = step();
  if (absl::IsCancelled(status)) return;
  if (!status.ok()) spdlog::error("map {}: the compile failed: {}", job.name, MessageOf(status));
  ReturnFreedMemory();
}

CompileSteps JobRunner::StepsFor(MapJob& job, const Source& source, size_t outgoing,
                                 Revision only_for) const {
  static constexpr auto kProgressInterval = std::chrono::milliseconds(100);
  CompileOptions options = ServerCompileOptions(budget_, outgoing);
  // While queries come in, one core is left to them. However low a compile's priority is, a query
  // that finds every core busy waits up to a tick of the scheduler.
  const bool in_use = catalog_.last_pin() > MapClock::now() - std::chrono::seconds(1);
  options.threads = in_use ? std::max(threads_, 2U) - 1 : std::max(threads_, 1U);
  options.progress = [this, &job, only_for, last = MapClock::time_point()](
                         LayerKind layer, double fraction) mutable {
    if (MapClock::now() - last >= kProgressInterval) {
      last = MapClock::now();
      catalog_.Update(job, [&](MapEntry& entry) { entry.progress = {layer, fraction}; });
    }
    observer_.Compiling(job.name, layer);
    return !job.cancelled() && (only_for == 0 || only_for == job.serving_revision);
  };
  return {job.name, source, files_, observer_, std::move(options)};
}

}  // namespace signpost
