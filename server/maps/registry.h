#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/build/amendment.h"
#include "server/maps/compile_steps.h"
#include "server/maps/layer_cache.h"
#include "server/maps/watchers.h"
#include "server/runtime/keyed_mutex.h"
#include "server/runtime/limits.h"
#include "server/runtime/worker_pool.h"

namespace signpost {

inline constexpr size_t kMaxMapNameLength = 128;

absl::Status CheckMapName(const std::string& name, std::string_view field = "map");
// Fails with ABORTED if another revision is expected.
absl::Status CheckRevision(std::optional<Revision> expected, Revision actual);

// Every map of a server, through its whole life: accept, store, compile, swap, edit, fork, delete.
//
// Readers only ever take a short mutex to copy a pointer. A map's writers take turns, and hold that
// mutex neither for the disk nor for a compile. A revision is recorded as served before any reader
// can see it, so that not even a crash takes revisions back.
//
// Memory follows the store. Each write reads the map's row, replaces it if it is still the same,
// and otherwise starts again. So servers that share a store agree on what every revision holds.
//
// Thread-safe.
class Registry {
 public:
  struct Options {
    std::filesystem::path data_folder;
    size_t memory_budget = size_t{4} << 30;
    MapObserver* observer = nullptr;  // Must outlive the registry.
    std::string store_url{};  // Of a shared store; if empty, the store is in the data folder.
    std::vector<std::string>
        prefixes{};  // If there are any, only maps that start with one are held.
    Limits limits{};
  };
  // Where an upload comes from.
  struct Sender {
    // A map from the folder is also unchanged if it equals the last one from there, so that an old
    // file does not undo a client's upload at each start.
    bool is_folder = false;
    // When it had sent everything. That orders uploads, however long each then takes to read. An
    // amendment has none: it builds on the map as it is, so it cannot stand in for an upload.
    std::optional<std::chrono::steady_clock::time_point> finished =
        std::chrono::steady_clock::now();
    // Asked at the last moment before the upload is stored.
    std::function<bool()> gave_up = [] { return false; };
    // From Reserve(): what the graph was read under.
    std::shared_ptr<Reservation> memory{};
  };
  enum class Verdict : uint8_t { kStored, kUnchanged, kSuperseded };
  struct Accepted {
    MapStatus status;
    Verdict verdict;
    std::string hash;
    Revision revision = 0;
    std::vector<Edit> dropped_edits{};  // They name nothing in the upload.
  };
  struct EditRequest {
    std::vector<Edit> edits;
    bool clear_first = false;
    std::optional<Revision> expected_revision{};
  };
  struct Edited {
    Revision revision = 0;
    std::vector<Edit> dropped_edits{};  // They name nothing in an upload that is still to serve.
  };
  // A change, in terms of the version of the map that it is applied to. That is known only once it
  // is the change's turn. It may be called more than once.
  template <class Result>
  using ChangeFor = std::function<absl::StatusOr<Result>(const Source&)>;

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
  // An upload of the newest version with a few changes.
  absl::StatusOr<Accepted> Amend(const std::string& name, const ChangeFor<Amendment>& amendment,
                                 std::optional<Revision> expected_revision = {});
  // Returns the revision that has the edits, once it is durable and serving.
  absl::StatusOr<Edited> ApplyEdits(const std::string& name, const ChangeFor<EditRequest>& request);
  absl::StatusOr<Edited> ApplyEdits(const std::string& name, const EditRequest& request) {
    return ApplyEdits(name, [&](const Source&) { return request; });
  }
  // `terms.parent` is ignored.
  absl::StatusOr<MapStatus> Fork(const std::string& name, const std::string& fork,
                                 ForkTerms terms = {});
  // Returns the map's last revision.
  absl::StatusOr<Revision> Delete(const std::string& name);

  // The serving revision. Fails with NOT_FOUND, or UNAVAILABLE while there is none.
  absl::StatusOr<std::shared_ptr<const Snapshot>> Pin(const std::string& name) const;
  // The same; or while there is none, the newest upload under its edits, with no layers and
  // revision 0. That takes a pass over the graph.
  absl::StatusOr<std::shared_ptr<const Snapshot>> PinUncompiled(const std::string& name);
  absl::StatusOr<MapStatus> Get(const std::string& name) const;
  // Those whose names come after `after`, in order.
  std::vector<MapStatus> List(const std::string& after = "", size_t most = SIZE_MAX) const;

  // For a shared store. It catches up with whatever other servers have done to the map.
  absl::Status CatchUp(const std::string& name);
  // The same, and it waits for that to serve here, but not past `end`.
  absl::Status CatchUpAndServe(const std::string& name, std::chrono::steady_clock::time_point end);
  // The maps whose rows differ from what this server knows.
  absl::StatusOr<std::vector<std::string>> ListStale();
  // How long a map here has been serving an older revision than the store's, at the longest.
  std::chrono::steady_clock::duration LongestBehind() const;

  bool Holds(const std::string& name) const;
  Store& store() { return *store_; }
  const Limits& limits() const { return limits_; }
  Watchers& watchers() { return watchers_; }
  const MemoryBudget& budget() const { return *budget_; }
  // An empty share of the budget.
  std::shared_ptr<Reservation> Reserve(Need need = Need::kEssential) const {
    return std::make_shared<Reservation>(budget_, need);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // How long a map must go without an edit before its table is rebuilt, to begin with.
  static constexpr Clock::duration kLeastQuiet = std::chrono::milliseconds(500);

  // The background work for one upload. It is current until it is cancelled.
  struct Job {
    explicit Job(std::string map) : name(std::move(map)) {}

    const std::string name;
    std::atomic<bool> cancelled = false;
    std::atomic<Revision> serving_revision = 0;  // A table for any other is wasted.
    Clock::duration retry_after = std::chrono::milliseconds(500);  // Under the map's turn in jobs_.
  };
  struct Entry {
    void Follow(std::shared_ptr<const StoredMap> newer) {
      if (!is_behind()) behind_since = Clock::now();
      row = std::move(newer);
      status.newest = row->newest;
      status.fork = row->fork;
    }
    bool is_behind() const {
      return row && (status.serving ? status.serving->revision : 0) < row->served.revision;
    }

    MapStatus status;
    std::shared_ptr<const StoredMap> row;  // As last read or written.

    std::shared_ptr<Job> job;
    bool upload_pending = false;
    bool table_due = false;
    bool table_failed = false;  // And status.error says why.
    bool newest_is_damaged = false;
    bool waits_for_memory = false;  // To be loaded again.
    Clock::time_point last_upload;
    Clock::time_point behind_since;
    Clock::time_point last_edit;
    mutable Clock::time_point last_used = Clock::now();
    Clock::duration quiet = kLeastQuiet;
  };
  using Change = std::function<void(Entry&)>;
  // An upload that is ready to be stored.
  struct Prepared {
    std::shared_ptr<const Source> source;
    std::string bytes;
  };

  Registry(const Options& options, std::unique_ptr<Store> store);

  // In registry.cc.
  absl::Status NotFound(const std::string& name) const;
  std::optional<Entry> Find(const std::string& name) const;
  absl::Status CheckHeld(const std::string& name, std::string_view field = "map") const;
  absl::Status CheckRoomForAnother(bool fork) const;
  // Needs mutex_.
  MapStatus StatusOf(const Entry& entry) const;
  absl::StatusOr<Prepared> Prepare(std::shared_ptr<const Graph> graph, const Sender& sender) const;
  // These three need the map's turn in writers_.
  absl::StatusOr<Accepted> Accept(const StoredMap& row, const Prepared& upload,
                                  const Sender& sender);
  absl::Status Remove(const StoredMap& row);
  void Forget(const std::string& name);
  void PruneCache();

  // In registry_store.cc.
  // Runs `attempt` on the map's current row, under its turn, until no other writer gets in between.
  absl::Status WithRow(const std::string& name,
                       const std::function<absl::Status(const StoredMap&)>& attempt,
                       bool even_if_vanished = true);
  // Brings memory in line with the row. Needs the map's turn in writers_.
  absl::Status Adopt(const StoredMap& row);
  // Fails unless the row's served revision serves here.
  absl::StatusOr<std::shared_ptr<const Snapshot>> PinServed(const StoredMap& row) const;
  // Runs `step` again for as long as a shared store is away.
  absl::Status Patiently(const Job& job, const std::function<absl::Status()>& step) const;

  // In registry_edits.cc.
  // If its edits change nothing, gives it the upload's own indexes, with any table built by now.
  bool UseLatestBase(Snapshot& snapshot) const;
  // `from` under other edits. Its revision is not set. With `may_make_room`, its labels may take
  // the place of other maps' that are not in use.
  absl::StatusOr<Snapshot> WithEdits(const Snapshot& from, std::shared_ptr<const EditLog> log,
                                     bool may_make_room = false);
  // The row's edits, for its served graph. Fails with Store::Conflict() if the row is out of date.
  absl::StatusOr<std::shared_ptr<const EditLog>> LoadEdits(const StoredMap& row, const Graph& graph,
                                                           const EditLog& known);
  // A failure to read what a row refers to; but Store::Conflict() if that is since the row changed.
  absl::Status UnlessOutdated(const StoredMap& row, const absl::Status& failure);
  // The row's edits on the graph of a newer upload. Adds those that end to `dropped`.
  absl::StatusOr<Edits> CarryEdits(const StoredMap& row, const Graph& graph,
                                   std::vector<Edit>& dropped);
  absl::StatusOr<Edited> EditOn(const StoredMap& row, const ChangeFor<EditRequest>& make_request);
  // Works out which edits the row's newest upload will drop once `request` is applied.
  absl::Status NoteDroppedEdits(const EditRequest& request, StoredMap& row, Edited& edited) const;
  absl::Status ForkOnto(const StoredMap& row, const std::string& name, ForkTerms terms);
  void ExpireLater(const std::string& name, int64_t expires_at_ms);
  void Expire(const std::string& name, int64_t expires_at_ms);

  // In registry_jobs.cc.
  // Cancels the map's job and gives it a new one. Makes the map if it is missing. With `anew`,
  // nothing of the old one is kept, yet no reader finds the name missing in between.
  std::shared_ptr<Job> NewJob(const StoredMap& row, std::shared_ptr<const Source> source = nullptr,
                              bool anew = false);
  void StartCompile(const std::shared_ptr<Job>& job);
  void RetryLater(const std::shared_ptr<Job>& job);
  void Schedule(WorkerPool& pool, const std::shared_ptr<Job>& job, Clock::duration delay,
                const std::function<absl::Status()>& step);
  absl::StatusOr<Entry> CurrentEntry(const Job& job) const;
  // Changes the job's map, and tells its watchers, unless the job has been cancelled.
  void Update(const Job& job, const Change& change);
  // The same, and serves `snapshot`, and sees to its table. Needs the map's turn in writers_.
  void Swap(const std::shared_ptr<Job>& job, Snapshot snapshot, const Change& change);
  absl::Status ServeNewest(const std::shared_ptr<Job>& job);
  absl::Status Serve(const std::shared_ptr<Job>& job, bool newest);
  // Needs the hash's turn in compiles_.
  absl::StatusOr<std::shared_ptr<const Source>> LoadSource(const Job& job, const std::string& hash);
  // Waits, for a minute at most, until calls have let go of it and its memory is back.
  void AwaitRelease(const Job& job, const std::weak_ptr<const Compiled>& old);
  absl::Status Publish(const std::shared_ptr<Job>& job, bool newest,
                       const std::shared_ptr<const Compiled>& base, const std::string& warning);
  absl::Status PublishOn(const StoredMap& row, const std::shared_ptr<Job>& job, bool newest,
                         const std::shared_ptr<const Compiled>& base, const std::string& warning);
  // A serving snapshot of `base` that is likely to have most of the row's edits; or else `base`.
  Snapshot NearestSnapshot(const StoredMap& row, const std::shared_ptr<const Compiled>& base) const;
  // Ready to serve. Once it is released, it is freed on a thread of its own.
  std::shared_ptr<const Snapshot> Share(Snapshot snapshot) const;
  void AwaitFreeing() const;
  std::shared_ptr<const Compiled> FindCompiled(const std::string& hash) const;
  void Remember(const std::shared_ptr<const Compiled>& compiled);
  unsigned CompileThreads() const;
  CompileSteps StepsFor(Job& job, const Source& source, size_t outgoing, Revision only_for = 0);

  // In registry_layers.cc.
  void ScheduleTable(const std::shared_ptr<Job>& job);
  absl::Status BuildTable(const std::shared_ptr<Job>& job, Revision revision);
  // Returns a warning for the map's status, if there is one.
  absl::StatusOr<std::string> AddTables(Job& job, Clock::duration quiet, Snapshot& snapshot);
  void ShareBase(const std::shared_ptr<const Compiled>& base);
  LayerCache::Maps MapsForLayerCache();
  bool Exchange(const LayerCache::ServingMap& map, Snapshot snapshot);
  absl::Status RestoreLayers(const std::string& name);

  const std::vector<std::string> prefixes_;
  const Limits limits_;
  MapObserver silent_observer_;
  MapObserver& observer_;
  std::unique_ptr<Store> store_;
  CompiledCache cache_;
  std::shared_ptr<MemoryBudget> budget_;
  Watchers watchers_;

  std::atomic<bool> opened_ = false;

  // Taken in this order, and never two of a kind.
  KeyedMutex amenders_;  // By map: each amendment builds on the last.
  KeyedMutex jobs_;      // By map: one step of background work at a time.
  KeyedMutex compiles_;  // By hash: so that a map and its forks load one copy.
  KeyedMutex writers_;   // By map.
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  mutable Clock::time_point last_pin_;
  std::map<std::string, std::weak_ptr<const Compiled>> compiled_;  // By hash.
  std::map<std::string, std::weak_ptr<const Source>> sources_;  // Likewise; those from the store.

  std::shared_ptr<WorkerPool> reaper_;  // Frees old snapshots, so that no query has to.
  WorkerPool expiry_pool_{{}};
  // Apart, so that a new map never waits to serve behind another's table.
  WorkerPool index_pool_;
  WorkerPool table_pool_;
  LayerCache layer_cache_;
};

}  // namespace signpost
