// The one way in which clients change maps.
#pragma once

#include "core/build/amendment.h"
#include "server/maps/map_compiler.h"
#include "server/runtime/limits.h"

namespace signpost {

// Makes the changes that clients ask for: uploads, amendments, edits, forks and deletions. Each is
// in the store before its call returns. Thread-safe; the writers of one map take turns.
class MapWriter {
 public:
  // Where an upload comes from.
  struct Sender {
    // A map from the folder is also unchanged if it equals the last one from there, so that an old
    // file does not undo a client's upload at each start.
    bool is_folder = false;
    // When the sender had sent everything. That orders uploads, however long each then takes to
    // read. An amendment has none: it builds on the map as it is, so it cannot replace an upload.
    std::optional<MapClock::time_point> finished = MapClock::now();
    // Returns whether the sender has gone. It is asked just before the upload is stored.
    std::function<bool()> gave_up = [] { return false; };
    // The reservation under which the graph was read.
    std::shared_ptr<Reservation> memory{};
  };
  // What became of an upload. kSuperseded means that one which finished sending later was accepted
  // first.
  enum class Verdict : uint8_t { kStored, kUnchanged, kSuperseded };
  // The result of an upload or an amendment.
  struct Accepted {
    MapStatus status;
    Verdict verdict;
    std::string hash;
    Revision revision = 0;
    std::vector<Edit> dropped_edits{};  // The edits whose targets the upload lacks.
  };
  struct EditRequest {
    std::vector<Edit> edits;
    bool clear_first = false;
    std::optional<Revision> expected_revision{};
    bool only_ends_edits = false;  // The edits are from Edits::DueAt().
  };
  struct Edited {
    Revision revision = 0;
    // The edits whose targets are missing from a newer upload that is still to serve.
    std::vector<Edit> dropped_edits{};
  };
  // Gives a change in terms of the version of the map that it is applied to, which is known only
  // once it is the change's turn. It may be called more than once.
  template <class Result>
  using ChangeFor = std::function<absl::StatusOr<Result>(const Source&)>;

  MapWriter(Catalog& catalog, Store& store, const CompiledCache& files,
            const SnapshotMaker& snapshots, Publisher& publisher, StoreSync& sync,
            MapCompiler& compiler, std::shared_ptr<MemoryBudget> budget, const Limits& limits)
      : catalog_(catalog),
        store_(store),
        files_(files),
        snapshots_(snapshots),
        publisher_(publisher),
        sync_(sync),
        compiler_(compiler),
        budget_(std::move(budget)),
        limits_(limits) {}

  // Returns once the map is durable. Its compile follows, and cancels any older one.
  absl::StatusOr<Accepted> Upload(const std::string& name, std::shared_ptr<const BuiltMap> graph,
                                  const Sender& sender);
  absl::StatusOr<Accepted> Upload(const std::string& name, std::shared_ptr<const BuiltMap> graph) {
    return Upload(name, std::move(graph), Sender());
  }
  // Uploads the map's newest version with a few changes. Fails with ABORTED if that version's
  // revision is not `expected_revision`.
  absl::StatusOr<Accepted> Amend(const std::string& name, const ChangeFor<Amendment>& amendment,
                                 std::optional<Revision> expected_revision = {});
  // Applies all of the edits or none, and returns once their revision is durable and serving. Fails
  // with ABORTED if the serving revision is not the expected one.
  absl::StatusOr<Edited> ApplyEdits(const std::string& name, const ChangeFor<EditRequest>& request);
  absl::StatusOr<Edited> ApplyEdits(const std::string& name, const EditRequest& request) {
    return ApplyEdits(name, [&](const Source&) { return request; });
  }
  // Ends the timed edits that are due, in a revision of their own. If none is, returns when the
  // next will be. Otherwise it returns 0, since publishing a revision sets the timer.
  absl::StatusOr<int64_t> EndDueEdits(const std::string& name);

  // Makes a map named `fork` that starts with the serving graph and edits of `name`. Fails with
  // ALREADY_EXISTS if that name is taken. `terms.parent` is ignored.
  absl::StatusOr<MapStatus> Fork(const std::string& name, const std::string& fork,
                                 ForkTerms terms = {});
  // Deletes the map, but not its forks, and returns its last revision.
  absl::StatusOr<Revision> Delete(const std::string& name);

 private:
  // An upload that is ready to be stored.
  struct Prepared {
    std::shared_ptr<const Source> source;
    std::string bytes;
  };

  absl::StatusOr<Prepared> Prepare(std::shared_ptr<const BuiltMap> graph,
                                   const Sender& sender) const;
  absl::StatusOr<Accepted> Accept(const WriteLock& map, const StoredMap& row,
                                  const Prepared& upload, const Sender& sender);
  absl::StatusOr<Edited> EditOn(const WriteLock& map, const StoredMap& row,
                                const ChangeFor<EditRequest>& make_request);
  // Works out which edits the row's newest upload will drop once `request` is applied.
  absl::Status NoteDroppedEdits(const EditRequest& request, StoredMap& row, Edited& edited) const;
  // Makes `map` a fork of `parent_name`.
  absl::Status ForkOnto(const WriteLock& map, const StoredMap& row, const std::string& parent_name,
                        ForkTerms terms);
  // Fails unless the row's served revision serves here.
  absl::StatusOr<std::shared_ptr<const Snapshot>> PinServed(const StoredMap& row) const;
  absl::Status CheckRoomForAnother(bool fork) const;

  Catalog& catalog_;
  Store& store_;
  const CompiledCache& files_;
  const SnapshotMaker& snapshots_;
  Publisher& publisher_;
  StoreSync& sync_;
  MapCompiler& compiler_;
  const std::shared_ptr<MemoryBudget> budget_;
  const Limits& limits_;
  // Keyed by the map's name. A map's amendments take turns, since each builds on the last.
  KeyedMutex<MapWriter> amending_;
};

}  // namespace signpost
