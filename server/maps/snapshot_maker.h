// Applies edits to compiled maps.
#pragma once

#include "server/maps/layer_cache.h"

namespace signpost {

// Puts compiled maps and their edits together into snapshots. It changes no map's revision, and
// writes nothing to the store.
//
// A fork that builds no table is *frugal*: an edit repairs only the profiles that are in use, and
// only the top of their labels if it changes much of them. Thread-safe.
class SnapshotMaker {
 public:
  SnapshotMaker(Catalog& catalog, Store& store, const SharedCompiles& compiles, LayerCache& layers,
                std::shared_ptr<MemoryBudget> budget, unsigned threads)
      : catalog_(catalog),
        store_(store),
        compiles_(compiles),
        layers_(layers),
        budget_(std::move(budget)),
        threads_(threads) {}

  // Like Catalog::Pin(). While no revision serves, it returns the newest upload under its edits,
  // with no layers and revision 0. That takes a pass over the graph.
  absl::StatusOr<std::shared_ptr<const Snapshot>> PinUncompiled(const std::string& name) const;

  // Brings the layers of a profile whose edits were deferred up to date, and has the map keep them.
  // Returns `pinned` with those layers, or a later snapshot of the map that has them. Calls for
  // one map should take turns, or they repeat each other's work.
  absl::StatusOr<std::shared_ptr<const Snapshot>> CatchUp(const std::string& name,
                                                          std::shared_ptr<const Snapshot> pinned,
                                                          size_t profile) const;

  // Returns `from` with the edits of `log` in place of its own, for the map of `row`. The result's
  // revision is not set.
  // With `may_make_room`, its labels may take the place of other maps' layers that are not in use.
  absl::StatusOr<Snapshot> WithEdits(const Snapshot& from, const StoredMap& row, EditLogPtr log,
                                     bool may_make_room = false) const;
  // Works like WithEdits(), with the edits that are stored for `row`. `from` must be a snapshot of
  // the row's served upload. Fails with Store::Conflict() if the row is out of date.
  absl::StatusOr<Snapshot> WithStoredEdits(const Snapshot& from, const StoredMap& row,
                                           bool may_make_room = false) const;
  // Returns the snapshot with whole labels in place of the narrowed ones that want them, as far as
  // there is room.
  Snapshot WithWidenedLabels(Snapshot snapshot) const;
  // If the snapshot's edits change nothing, gives it the upload's own indexes, with any table that
  // has been built by now, and returns true.
  bool UseLatestBase(Snapshot& snapshot) const;

  // Returns the row's edits, carried over to the graph of a newer upload. Sets `dropped` to those
  // that end.
  absl::StatusOr<Edits> CarryEdits(const StoredMap& row, const Graph& graph,
                                   std::vector<Edit>& dropped) const;

 private:
  CompileOptions RepairOptions(bool frugal, bool may_make_room) const;
  // Returns a failure to read what a row refers to, or Store::Conflict() if the row has changed.
  absl::Status UnlessOutdated(const StoredMap& row, const absl::Status& failure) const;

  Catalog& catalog_;
  Store& store_;
  const SharedCompiles& compiles_;
  LayerCache& layers_;
  const std::shared_ptr<MemoryBudget> budget_;
  const unsigned threads_;
};

}  // namespace signpost
