// The registry: edits and forks.
#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "core/build/encoding.h"
#include "server/compile/swap_policy.h"
#include "server/maps/registry.h"

namespace signpost {
namespace {

constexpr auto kExpiryRetry = std::chrono::seconds(5);
// So that the timers of forks that were deleted early do not pile up.
constexpr auto kLongestTimer = std::chrono::minutes(10);

// A match's doors must shut whatever the budget says.
constexpr size_t kEditsNeverRefused = 100;

absl::StatusOr<Edits> EditsAfter(const Snapshot& snapshot, const Registry::EditRequest& request,
                                 const std::shared_ptr<MemoryBudget>& budget) {
  Edits edits = request.clear_first ? Edits() : snapshot.edits();
  edits.CountIn(budget);
  const bool was_overfull =
      budget->overdraft() > budget->reclaimable(Need::kEssential) + budget->limit() / 32;
  for (size_t i = 0; i < request.edits.size(); ++i) {
    SP_RETURN_IF_ERROR(
        At(fmt::format("edits[{}]", i), edits.Add(snapshot.graph(), request.edits[i])));
    if (edits.over_limit()) {
      return OverLimit(
          "edits[{}]: the map would have more than {} in force; use tags, or upload it with the "
          "changes made",
          i, Count(kMaxEdits, "edit"));
    }
  }
  if (edits.size() > std::max(snapshot.edits().size(), kEditsNeverRefused) && was_overfull) {
    return OverLimit(
        "the maps and their edits take more than the memory budget of {}, so no map may go past "
        "{}; "
        "undo edits, delete a map or a fork, or raise --memory-budget",
        FormatBytes(budget->limit()), Count(kEditsNeverRefused, "edit"));
  }
  return edits;
}

// Edits that were stored in format 1 know a cross-aisle only by its number in their own layout.
// If that layout is damaged, the upload that replaces it must still serve.
void NameCrossings(const StoredMap& row, Store& store, std::vector<Edit>& edits) {
  const absl::StatusOr<std::string> source = store.ReadSource(row.served.hash);
  const auto layout = source.ok() ? DecodeGraph(*source) : source.status();
  if (!layout.ok()) return;
  for (Edit& edit : edits) edit.target = edit.target.WithCrossings(**layout);
}

bool IsReset(const Edit& edit) { return edit.closed == false || edit.cost_factor == 1; }

}  // namespace

absl::StatusOr<Registry::Edited> Registry::ApplyEdits(const std::string& name,
                                                      const ChangeFor<EditRequest>& request) {
  absl::StatusOr<Edited> edited;
  SP_RETURN_IF_ERROR(WithRow(name, [&](const StoredMap& row) {
    edited = EditOn(row, request);
    return edited.status();
  }));
  return edited;
}

absl::StatusOr<Registry::Edited> Registry::EditOn(const StoredMap& row,
                                                  const ChangeFor<EditRequest>& make_request) {
  SP_ASSIGN_OR_RETURN(const auto serving, PinServed(row));
  SP_ASSIGN_OR_RETURN(const EditRequest request, make_request(serving->source()));
  SP_RETURN_IF_ERROR(CheckRevision(request.expected_revision, serving->revision));
  SP_ASSIGN_OR_RETURN(Edits edits, EditsAfter(*serving, request, budget_));
  const auto after = std::make_shared<StoredMap>(row);
  Edited edited{serving->revision};
  SP_RETURN_IF_ERROR(NoteDroppedEdits(request, *after, edited));
  const bool repeats = request.clear_first ? edits.History() == serving->edits().History()
                                           : edits.OnlyRepeats(serving->edits());
  if (repeats && after->dropped_edits == row.dropped_edits) return edited;

  EditLog::Changed changed = request.clear_first
                                 ? EditLog::Of(std::move(edits))
                                 : serving->log->Append(request.edits, std::move(edits));
  after->edits = changed.log.stored();
  SP_ASSIGN_OR_RETURN(Snapshot snapshot,
                      WithEdits(*serving, std::make_shared<EditLog>(std::move(changed.log)),
                                /*may_make_room=*/true));
  // An upload that is still compiling moves up too, since it will serve after this.
  edited.revision = after->served.revision = snapshot.revision = row.newest.revision + 1;
  after->newest.revision = snapshot.revision + (row.newest == row.served ? 0 : 1);
  snapshot.unserved = row.unserved;
  SP_RETURN_IF_ERROR(store_->Replace(row, *after, {}, changed.earlier_bytes));
  Swap(Find(row.name)->job, std::move(snapshot), [&](Entry& entry) {
    entry.Follow(after);
    entry.last_edit = Clock::now();
  });
  return edited;
}

absl::Status Registry::NoteDroppedEdits(const EditRequest& request, StoredMap& row,
                                        Edited& edited) const {
  if (row.newest == row.served) return absl::OkStatus();
  const Entry entry = Find(row.name).value_or(Entry());
  if (entry.status.newest_source) {
    Edits::Carry(request.edits, *entry.status.newest_source->graph, &edited.dropped_edits);
  } else if (!entry.newest_is_damaged) {  // That one never serves, and so drops nothing.
    return Error(absl::StatusCode::kUnavailable,
                 "map {} has a newer upload, which is not loaded here yet; try again shortly",
                 Quote(row.name));
  }
  SP_ASSIGN_OR_RETURN(const std::vector<Edit> before,
                      DecodeEdits(request.clear_first ? "" : row.dropped_edits));
  row.dropped_edits =
      EncodeEdits(WithoutTargetsOf(before, request.edits)) + EncodeEdits(edited.dropped_edits);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const EditLog>> Registry::LoadEdits(const StoredMap& row,
                                                                   const Graph& graph,
                                                                   const EditLog& known) {
  absl::StatusOr<EditLog> log = EditLog::Load(row.edits, graph, *store_, known, budget_);
  if (log.ok()) return std::make_shared<const EditLog>(*std::move(log));
  return UnlessOutdated(row, log.status());
}

absl::Status Registry::UnlessOutdated(const StoredMap& row, const absl::Status& failure) {
  if (!absl::IsDataLoss(failure)) return failure;
  SP_ASSIGN_OR_RETURN(const StoredMap now, store_->Read(row.name));
  return now == row ? failure : Store::Conflict();
}

absl::StatusOr<Edits> Registry::CarryEdits(const StoredMap& row, const Graph& graph,
                                           std::vector<Edit>& dropped) {
  // Users hear only of the edits that they can list.
  std::vector<Edit> history;
  std::vector<Edit> listed;
  const std::shared_ptr<const Snapshot> serving = Get(row.name).value_or(MapStatus()).serving;
  if (serving && serving->revision == row.served.revision) {
    history = serving->edits().History();
    listed = serving->edits().List();
  } else {
    absl::StatusOr<std::vector<Edit>> read = EditLog::ReadHistory(row.edits, *store_);
    if (!read.ok()) return UnlessOutdated(row, read.status());
    history = *std::move(read);
    if (!graph.floor_plan().floors.empty() && !history.empty())
      NameCrossings(row, *store_, history);
    listed = history;
    std::erase_if(listed, IsReset);
  }
  // What an earlier upload was said to drop ends too, even if that upload never served.
  SP_ASSIGN_OR_RETURN(std::vector<Edit> ended, DecodeEdits(row.dropped_edits));
  Edits carried = Edits::Carry(WithoutTargetsOf(history, ended), graph, &ended, budget_);
  dropped = WithoutTargetsOf(listed, WithoutTargetsOf(listed, ended));
  return carried;
}

bool Registry::UseLatestBase(Snapshot& snapshot) const {
  if (!snapshot.edits().changes_nothing()) return false;
  if (auto latest = FindCompiled(snapshot.source().hash)) snapshot.base = std::move(latest);
  snapshot.indexes = snapshot.base->indexes;
  return true;
}

absl::StatusOr<Snapshot> Registry::WithEdits(const Snapshot& from,
                                             std::shared_ptr<const EditLog> log,
                                             bool may_make_room) {
  Snapshot snapshot{0, from.base, std::move(log), from.indexes};
  if (UseLatestBase(snapshot)) return snapshot;
  CompileOptions options = ServerCompileOptions(budget_);
  if (may_make_room)
    options.make_room = [this](size_t bytes) { return layer_cache_.MakeRoom(bytes); };
  for (Index& index : snapshot.indexes) {
    SP_ASSIGN_OR_RETURN(index, signpost::ApplyEdits(index, snapshot.edits(), options));
  }
  return snapshot;
}

absl::StatusOr<std::shared_ptr<const Snapshot>> Registry::PinUncompiled(const std::string& name) {
  const std::optional<Entry> entry = Find(name);
  if (!entry || entry->status.serving || !entry->status.newest_source) return Pin(name);
  const auto base = std::make_shared<Compiled>(Compiled{entry->status.newest_source, {}});
  const std::shared_ptr<const Graph>& graph = base->source->graph;
  for (size_t i = 0; i <= graph->profiles().size(); ++i) {
    SP_ASSIGN_OR_RETURN(Index index,
                        SearchOnlyIndex(std::make_shared<Costs>(
                                            graph, i == 0 ? Profile() : graph->profiles()[i - 1]),
                                        "is being compiled", {.budget = budget_}));
    base->indexes.push_back(std::move(index));
  }
  std::vector<Edit> dropped;
  SP_ASSIGN_OR_RETURN(Edits edits, CarryEdits(*entry->row, *graph, dropped));
  SP_ASSIGN_OR_RETURN(Snapshot snapshot,
                      WithEdits(Snapshot::Unedited(base),
                                std::make_shared<EditLog>(EditLog::Of(std::move(edits)).log)));
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

absl::StatusOr<MapStatus> Registry::Fork(const std::string& name, const std::string& fork,
                                         ForkTerms terms) {
  SP_RETURN_IF_ERROR(CheckHeld(fork, "fork"));
  SP_RETURN_IF_ERROR(
      WithRow(fork, [&](const StoredMap& row) { return ForkOnto(row, name, terms); }));
  return Get(fork);
}

absl::Status Registry::ForkOnto(const StoredMap& row, const std::string& name, ForkTerms terms) {
  if (row.exists())
    return Error(absl::StatusCode::kAlreadyExists, "fork: there is already a map {}",
                 Quote(row.name));
  SP_RETURN_IF_ERROR(CheckRoomForAnother(/*fork=*/true));
  // The last of the budget is kept for the edits of the forks that are running.
  const size_t for_edits = budget_->limit() / 16;
  if (Reservation(budget_).available() < for_edits) {
    return OverLimit(
        "fork: the maps and their edits fill the memory budget of {}; delete a map or a fork, or "
        "raise --memory-budget",
        FormatBytes(budget_->limit()));
  }
  const std::optional<Entry> parent = Find(name);
  if (!parent) return NotFound(name);
  SP_ASSIGN_OR_RETURN(const auto original,
                      parent->is_behind() ? PinServed(*parent->row) : Pin(name));
  terms.parent = parent->status.is_fork() ? parent->status.fork.parent : name;

  Snapshot snapshot{row.newest.revision + 1, original->base, original->log, original->indexes};
  const Version version{snapshot.revision, snapshot.source().hash};
  StoredMap after{row.name, version, version, "", snapshot.log->stored(), terms};
  SP_RETURN_IF_ERROR(store_->Replace(row, after));
  const std::shared_ptr<Job> job = NewJob(after, snapshot.base->source);
  UseLatestBase(snapshot);  // The table may have been finished since the original was pinned.
  Swap(job, std::move(snapshot), [](Entry& entry) { entry.upload_pending = false; });
  ExpireLater(row.name, terms.expires_at_ms);
  spdlog::info("map {}: forked as revision {} from revision {} of {}", row.name, version.revision,
               original->revision, name);
  return absl::OkStatus();
}

void Registry::ExpireLater(const std::string& name, int64_t expires_at_ms) {
  if (expires_at_ms == 0) return;
  const auto left = std::chrono::milliseconds(expires_at_ms) -
                    std::chrono::system_clock::now().time_since_epoch();
  if (left <= kLongestTimer)
    return void(
        expiry_pool_.Post([this, name, expires_at_ms] { Expire(name, expires_at_ms); }, left));
  expiry_pool_.Post(
      [this, name, expires_at_ms] {
        if (Get(name).value_or(MapStatus()).fork.expires_at_ms == expires_at_ms)
          ExpireLater(name, expires_at_ms);
      },
      kLongestTimer);
}

void Registry::Expire(const std::string& name, int64_t expires_at_ms) {
  const absl::Status status = WithRow(name, [&](const StoredMap& row) {
    // Another map may have the name by now.
    return row.fork.expires_at_ms == expires_at_ms ? Remove(row) : absl::OkStatus();
  });
  if (!status.ok()) {
    spdlog::error("map {}: cannot delete this expired fork: {}", name, MessageOf(status));
    expiry_pool_.Post([this, name, expires_at_ms] { Expire(name, expires_at_ms); }, kExpiryRetry);
  }
}

}  // namespace signpost
