#include "server/maps/snapshot_maker.h"

#include "core/base/parallel.h"
#include "core/formats/map_files.h"
#include "core/graph/edits.h"
#include "core/index/repair.h"
#include "server/compile/compile_steps.h"
#include "server/compile/swap_policy.h"

namespace signpost {
namespace {

// Edits that were stored in format 1 know a cross-aisle only by its number in their own layout.
// If that layout is damaged, the upload that replaces it must still serve.
void NameCrossings(const StoredMap& row, Store& store, std::vector<Edit>& edits) {
  const absl::StatusOr<std::string> source = store.ReadSource(row.served.hash);
  const auto layout = source.ok() ? ReadStoredMap(*source) : source.status();
  if (!layout.ok()) return;
  for (Edit& edit : edits) edit.target = edit.target.WithCrossings(**layout);
}

bool IsReset(const Edit& edit) {
  return edit.closed == false || edit.cost_factor == 1 || edit.expires_at_ms == Edit::kEnded;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Snapshot>> SnapshotMaker::PinUncompiled(
    const std::string& name) const {
  const std::optional<MapEntry> entry = catalog_.Find(name);
  if (!entry || entry->serving || !entry->newest_source) return catalog_.Pin(name);
  const std::shared_ptr<const Source>& source = entry->newest_source;
  Indexes indexes;
  SP_RETURN_IF_ERROR(AddSearchOnly(*source, "is being compiled", {.budget = budget_}, indexes));
  const auto base = std::make_shared<Compiled>(source, std::move(indexes));
  std::vector<Edit> dropped;
  SP_ASSIGN_OR_RETURN(Edits edits, CarryEdits(*entry->row, *source->graph, dropped));
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, WithEdits(Snapshot::Unedited(base), *entry->row,
                                                   EditLog::Of(std::move(edits)).log));
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

absl::StatusOr<std::shared_ptr<const Snapshot>> SnapshotMaker::CatchUp(
    const std::string& name, std::shared_ptr<const Snapshot> pinned, size_t profile) const {
  // Another call may have done the work while this one waited.
  const auto serving = catalog_.Find(name).value_or(MapEntry()).serving;
  if (serving && serving->use == pinned->use && serving->base->source == pinned->base->source)
    pinned = serving;
  if (!pinned->indexes[profile].deferred) return pinned;
  Snapshot current = *pinned;
  SP_ASSIGN_OR_RETURN(current.indexes[profile],
                      ApplyEdits(current.indexes[profile], current.edits(),
                                 RepairOptions(/*frugal=*/true, /*may_make_room=*/true)));
  catalog_.Exchange(name, *pinned, current);
  return std::make_shared<const Snapshot>(std::move(current));
}

CompileOptions SnapshotMaker::RepairOptions(bool frugal, bool may_make_room) const {
  CompileOptions options = ServerCompileOptions(budget_);
  options.frugal = frugal;
  if (may_make_room) options.make_room = [this](size_t bytes) { return layers_.MakeRoom(bytes); };
  return options;
}

absl::StatusOr<Snapshot> SnapshotMaker::WithEdits(const Snapshot& from, const StoredMap& row,
                                                  EditLogPtr log, bool may_make_room) const {
  Snapshot snapshot{0, from.base, std::move(log), from.indexes};
  if (UseLatestBase(snapshot)) return snapshot;
  const CompileOptions options = RepairOptions(!row.fork.builds_tables(), may_make_room);
  const std::shared_ptr<const ProfileUse> use = catalog_.Find(row.name).value_or(MapEntry()).use;
  std::vector<Index*> repaired;
  for (size_t profile = 0; Index & index : snapshot.indexes) {
    if (use->in_use(profile++) || !options.frugal) {
      repaired.push_back(&index);
    } else {
      SP_ASSIGN_OR_RETURN(index, DeferEdits(index, snapshot.edits(), options));
    }
  }
  // Large repairs each count on all the room that is free, so those take turns.
  const bool are_small = options.frugal && std::ranges::all_of(repaired, [](const Index* index) {
                           return index->narrowed || !index->has_partial_labels();
                         });
  const unsigned threads = are_small ? threads_ : 1;
  SP_RETURN_IF_ERROR(ParallelFor(repaired.size(), threads, [&](size_t i, unsigned) -> absl::Status {
    Index& index = *repaired[repaired.size() - 1 - i];
    SP_ASSIGN_OR_RETURN(index, ApplyEdits(index, snapshot.edits(), options));
    return absl::OkStatus();
  }));
  return snapshot;
}

Snapshot SnapshotMaker::WithWidenedLabels(Snapshot snapshot) const {
  for (Index& index : snapshot.indexes) {
    if (BytesToWiden(index) > 0) index = WidenLabels(index, ServerCompileOptions(budget_));
  }
  return snapshot;
}

absl::StatusOr<Snapshot> SnapshotMaker::WithStoredEdits(const Snapshot& from, const StoredMap& row,
                                                        bool may_make_room) const {
  absl::StatusOr<EditLog> log = EditLog::Load(row.edits, from.graph(), store_, *from.log, budget_);
  if (!log.ok()) return UnlessOutdated(row, log.status());
  return WithEdits(from, row, std::make_shared<EditLog>(*std::move(log)), may_make_room);
}

bool SnapshotMaker::UseLatestBase(Snapshot& snapshot) const {
  if (!snapshot.edits().changes_nothing()) return false;
  if (auto latest = compiles_.Find(snapshot.source().hash)) snapshot.base = std::move(latest);
  snapshot.indexes = snapshot.base->indexes;
  return true;
}

absl::StatusOr<Edits> SnapshotMaker::CarryEdits(const StoredMap& row, const Graph& graph,
                                                std::vector<Edit>& dropped) const {
  std::vector<Edit> history;
  std::vector<Edit> listed;  // Users hear only of the edits that they can list.
  const auto serving = catalog_.Find(row.name).value_or(MapEntry()).serving;
  if (serving && serving->revision == row.served.revision) {
    history = serving->edits().History();
    listed = serving->edits().List();
  } else {
    absl::StatusOr<std::vector<Edit>> read = EditLog::ReadHistory(row.edits, store_);
    if (!read.ok()) return UnlessOutdated(row, read.status());
    history = *std::move(read);
    if (graph.layout() && !history.empty()) NameCrossings(row, store_, history);
    listed = history;
    std::erase_if(listed, IsReset);
  }
  // What an earlier upload was said to drop ends too, even if that upload never served.
  SP_ASSIGN_OR_RETURN(std::vector<Edit> ended, DecodeEdits(row.dropped_edits));
  Edits carried = Edits::Carry(WithoutTargetsOf(history, ended), graph, &ended, budget_);
  dropped = WithoutTargetsOf(listed, WithoutTargetsOf(listed, ended));
  return carried;
}

absl::Status SnapshotMaker::UnlessOutdated(const StoredMap& row,
                                           const absl::Status& failure) const {
  if (!absl::IsDataLoss(failure)) return failure;
  SP_ASSIGN_OR_RETURN(const StoredMap now, store_.Read(row.name));
  return now == row ? failure : Store::Conflict();
}

}  // namespace signpost
