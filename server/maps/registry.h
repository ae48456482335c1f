#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/maps/compile_steps.h"
#include "server/maps/watchers.h"
#include "server/maps/worker_pool.h"

namespace signpost {

inline constexpr size_t kMaxMaps = 10'000;
inline constexpr size_t kMaxMapNameLength = 128;

absl::Status CheckMapName(const std::string& name);

// Every map of a server, through its whole life: accept, store, compile, swap, delete.
//
// Readers only ever take a short mutex to copy a pointer. Writers take turns, and hold that mutex
// neither for the disk nor for a compile. A revision is recorded as served before any reader can
// see it, so that not even a crash takes revisions back.
//
// Thread-safe.
class Registry {
 public:
  struct Options {
    std::filesystem::path data_folder;
    size_t memory_budget = size_t{4} << 30;
    MapObserver* observer = nullptr;  // Must outlive the registry.
  };
  // Where an upload comes from.
  struct Sender {
    // A map from the folder is also unchanged if it equals the last one from there, so that an old
    // file does not undo a client's upload at each start.
    bool is_folder = false;
    // When it had sent everything. That orders uploads, however long each then takes to read.
    std::chrono::steady_clock::time_point finished = std::chrono::steady_clock::now();
    // Asked at the last moment before the upload is stored.
    std::function<bool()> gave_up = [] { return false; };
  };
  enum class Verdict : uint8_t { kStored, kUnchanged, kSuperseded };
  struct Accepted {
    MapStatus status;
    Verdict verdict;
    std::string hash;
  };

  // Opens the store, and starts loading its maps in the background.
  static absl::StatusOr<std::unique_ptr<Registry>> Open(const Options& options);
  // Cancels the compiles and waits for them.
  ~Registry();

  // Returns once the map is durable; its compile follows, and cancels any older one.
  absl::StatusOr<Accepted> Upload(const std::string& name, std::shared_ptr<const Graph> graph,
                                  const Sender& sender);
  absl::StatusOr<Accepted> Upload(const std::string& name, std::shared_ptr<const Graph> graph) {
    return Upload(name, std::move(graph), Sender());
  }
  // Returns the map's last revision.
  absl::StatusOr<Revision> Delete(const std::string& name);

  // The serving revision. Fails with NOT_FOUND, or UNAVAILABLE while there is none.
  absl::StatusOr<std::shared_ptr<const Snapshot>> Pin(const std::string& name) const;
  absl::StatusOr<MapStatus> Get(const std::string& name) const;
  // Those whose names come after `after`, in order.
  std::vector<MapStatus> List(const std::string& after = "", size_t most = SIZE_MAX) const;

  Watchers& watchers() { return watchers_; }
  const MemoryBudget& budget() const { return *budget_; }

 private:
  // The work for one upload. It is current until it is cancelled.
  struct Job {
    Job(std::string map, std::shared_ptr<std::mutex> map_turn)
        : name(std::move(map)), turn(std::move(map_turn)) {}

    const std::string name;
    const std::shared_ptr<std::mutex> turn;  // Lets one job of a map run at a time.
    std::atomic<bool> cancelled = false;     // Set with both mutexes held.
  };
  struct Entry {
    MapStatus status;
    Version served;  // As the store has it.
    std::string folder_hash;
    std::chrono::steady_clock::time_point last_upload;
    std::shared_ptr<Job> job;
  };
  using Step = absl::Status (Registry::*)(const std::shared_ptr<Job>&);

  Registry(const Options& options, std::unique_ptr<Store> store);

  absl::Status NotFound(const std::string& name) const;
  std::optional<Entry> Find(const std::string& name) const;
  absl::StatusOr<Entry> CurrentEntry(const Job& job) const;
  // Changes the job's map, and tells its watchers, unless the job has been cancelled.
  void Update(const Job& job, const std::function<void(Entry&)>& change);

  // These three need write_mutex_.
  absl::Status Accept(const std::string& name, std::shared_ptr<const Source> source,
                      std::string_view bytes);
  void StartJob(const std::string& name, const std::function<void(Entry&)>& change);
  void PruneCache();

  void Schedule(WorkerPool& pool, const std::shared_ptr<Job>& job, Step step);
  absl::Status ServeNewest(const std::shared_ptr<Job>& job);
  absl::Status Serve(Job& job, const Version& version, std::shared_ptr<const Source> source);
  absl::Status BuildTable(const std::shared_ptr<Job>& job);
  absl::Status Publish(const Job& job, Snapshot snapshot, const std::string& warning);
  void Finish(const Job& job, const absl::Status& status);
  CompileSteps StepsFor(Job& job, const Source& source, size_t overdraft);

  MapObserver silent_observer_;
  MapObserver& observer_;
  std::unique_ptr<Store> store_;
  CompiledCache cache_;
  std::shared_ptr<MemoryBudget> budget_;
  Watchers watchers_;

  std::mutex write_mutex_;  // Taken before mutex_.
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;

  std::shared_ptr<WorkerPool> reaper_;  // Frees old snapshots, so that no query has to.
  // Apart, so that a new map never waits to serve behind another's table.
  WorkerPool index_pool_;
  WorkerPool table_pool_;
};

}  // namespace signpost
