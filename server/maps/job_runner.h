// The threads on which maps are compiled.
#pragma once

#include "server/compile/compile_steps.h"
#include "server/maps/catalog.h"

namespace signpost {

// Runs the background steps of maps at low priority, one step of each map at a time. Thread-safe.
class JobRunner {
 public:
  using Step = std::function<absl::Status()>;

  // `threads` is how many cores one compile may use.
  JobRunner(Catalog& catalog, const CompiledCache& files, MapObserver& observer,
            std::shared_ptr<MemoryBudget> budget, unsigned threads)
      : catalog_(catalog),
        files_(files),
        observer_(observer),
        budget_(std::move(budget)),
        threads_(threads) {}

  // Runs `step` on one of the two pools below, unless the job is cancelled first, and logs its
  // failure. A step should hold no graph while it waits, so that a burst of uploads keeps only the
  // newest in memory.
  void Post(WorkerPool& pool, const std::shared_ptr<MapJob>& job, const Step& step,
            MapClock::duration delay = {});
  // Works like Post(), on the calling thread, which should be one of those pools'.
  void Run(const MapJob& job, const Step& step);
  // Returns the steps that compile `source` for `job`, both of which must outlive them. The steps
  // report their progress to the catalog. They are cancelled with the job or, unless `only_for` is
  // 0, when another revision than that comes to serve. `outgoing` is the memory that comes back
  // once their result has replaced the serving revision.
  CompileSteps StepsFor(MapJob& job, const Source& source, size_t outgoing = 0,
                        Revision only_for = 0) const;

  // The pools are apart, so that a new map never waits to serve behind another's table.
  WorkerPool& index_pool() { return index_pool_; }
  WorkerPool& table_pool() { return table_pool_; }

 private:
  Catalog& catalog_;
  const CompiledCache& files_;
  MapObserver& observer_;
  const std::shared_ptr<MemoryBudget> budget_;
  const unsigned threads_;
  KeyedMutex<JobRunner> running_;  // Keyed by the map's name.
  // The index pool's priority is only a little lower than normal. At a niceness of 19, a server
  // that is busy with queries would never serve a new map.
  WorkerPool index_pool_{{.threads = 4, .niceness = 10}};
  WorkerPool table_pool_{{.threads = 4, .niceness = 19}};
};

}  // namespace signpost
