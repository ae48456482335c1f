#include "server/maps/snapshot_maker.h"

#include "core/formats/map_files.h"
#include "core/graph/edits.h"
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
  SP_ASSIGN_OR_RETURN(Snapshot snapshot,
                      WithEdits(Snapshot::Unedited(base), EditLog::Of(std::move(edits)).log));
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

absl::StatusOr<Snapshot> SnapshotMaker::WithEdits(const Snapshot& from, EditLogPtr log,
                                                  bool may_make_room) const {
  Snapshot snapshot{0, from.base, std::move(log), from.indexes};
  if (UseLatestBase(snapshot)) return snapshot;
  CompileOptions options = ServerCompileOptions(budget_);
  if (may_make_room) options.make_room = [this](size_t bytes) { return layers_.MakeRoom(bytes); };
  for (Index& index : snapshot.indexes) {
    SP_ASSIGN_OR_RETURN(index, ApplyEdits(index, snapshot.edits(), options));
  }
  return snapshot;
}

absl::StatusOr<Snapshot> SnapshotMaker::WithStoredEdits(const Snapshot& from, const StoredMap& row,
                                                        bool may_make_room) const {
  absl::StatusOr<EditLog> log = EditLog::Load(row.edits, from.graph(), store_, *from.log, budget_);
  if (!log.ok()) return UnlessOutdated(row, log.status());
  return WithEdits(from, std::make_shared<EditLog>(*std::move(log)), may_make_room);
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
