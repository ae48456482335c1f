// The entry to server/maps: one object that holds all of a server's maps.
#pragma once

#include <filesystem>

#include "server/maps/bakes.h"
#include "server/maps/map_writer.h"

namespace signpost {

// Opens the store, and owns and connects the parts that look after a server's maps. Thread-safe.
//
// The parts take their keyed locks in this order, and never two of a kind:
//   1. a map's amendments, in MapWriter;
//   2. a map's background step, in JobRunner;
//   3. a hash, in SharedCompiles;
//   4. a map's WriteLock, in Catalog.
class Registry {
 public:
  struct Options {
    std::filesystem::path data_folder;
    size_t memory_budget = size_t{4} << 30;
    MapObserver* observer = nullptr;      // Must outlive the registry.
    std::string store_url{};              // If empty, the store is in the data folder.
    std::vector<std::string> prefixes{};  // If any, only maps that start with one are held.
    Limits limits{};
  };

  // Opens the store, and starts loading its maps in the background.
  static absl::StatusOr<std::unique_ptr<Registry>> Open(const Options& options);
  // Cancels the compiles and waits for them.
  ~Registry();

  const Catalog& catalog() const { return catalog_; }
  SnapshotMaker& snapshots() { return snapshots_; }
  MapWriter& writer() { return writer_; }
  Bakes& bakes() { return bakes_; }
  const Bakes& bakes() const { return bakes_; }
  StoreSync& sync() { return sync_; }
  Store& store() { return *store_; }
  const Limits& limits() const { return limits_; }
  const MemoryBudget& budget() const { return *budget_; }
  // Returns an empty share of the memory budget, for the caller to grow.
  std::shared_ptr<Reservation> Reserve(Need need = Need::kEssential) const {
    return std::make_shared<Reservation>(budget_, need);
  }

 private:
  Registry(const Options& options, std::unique_ptr<Store> store);

  // Each part uses only those above it, but for the callbacks of `layers_`, `timers_` and `sync_`.
  const Limits limits_;
  MapObserver silent_observer_;
  MapObserver& observer_;
  const std::unique_ptr<Store> store_;
  const std::shared_ptr<MemoryBudget> budget_;
  Bakes bakes_;
  SharedCompiles compiles_;
  Catalog catalog_;
  JobRunner runner_{catalog_, compiles_.files(), observer_, budget_, limits_.threads};
  LayerCache layers_{catalog_,
                     compiles_,
                     budget_,
                     runner_.index_pool(),
                     {[this](const std::string& name) { return publisher_.RestoreLayers(name); },
                      [this](const std::string& name) { return publisher_.WidenLabels(name); }}};
  SnapshotMaker snapshots_{catalog_, *store_, compiles_, layers_, budget_, limits_.threads};
  // An expiry waits for a write lock, whose holder may be waiting for the memory thread. So it
  // cannot run on that one.
  WorkerPool expiry_thread_{{}};
  EditTimers timers_{expiry_thread_,
                     [this](const std::string& name) { return writer_.EndDueEdits(name); }};
  Publisher publisher_{catalog_, compiles_, snapshots_, runner_, timers_};
  StoreSync sync_{catalog_,
                  *store_,
                  compiles_,
                  snapshots_,
                  publisher_,
                  expiry_thread_,
                  [this](const std::shared_ptr<MapJob>& job) { compiler_.Start(job); }};
  MapCompiler compiler_{catalog_, *store_, compiles_, snapshots_, runner_, publisher_, sync_};
  MapWriter writer_{catalog_, *store_,   compiles_.files(), snapshots_, publisher_,
                    sync_,    compiler_, budget_,           limits_};
};

}  // namespace signpost
