#include "server/maps/map_writer.h"

#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "core/graph/edits.h"
#include "core/map/encoding.h"
#include "core/map/hash.h"
#include "server/runtime/wall_clock.h"

namespace signpost {
namespace {

// A game must be able to close a few doors even when the budget is full.
constexpr size_t kEditsNeverRefused = 100;

// Gives each area of `request` its shape, so that its edits can be stored and carried alone.
absl::StatusOr<Edits> EditsAfter(const Snapshot& snapshot, MapWriter::EditRequest& request,
                                 const std::shared_ptr<MemoryBudget>& budget) {
  Edits edits = request.clear_first ? Edits() : snapshot.edits();
  edits.CountIn(budget);
  const bool was_overfull =
      budget->overdraft() > budget->reclaimable(Need::kEssential) + budget->limit() / 32;
  for (size_t i = 0; i < request.edits.size(); ++i) {
    request.edits[i] = edits.WithKnownShape(std::move(request.edits[i]));
    SP_RETURN_IF_ERROR(
        At(fmt::format("edits[{}]", i), edits.Add(snapshot.graph(), request.edits[i])));
    const bool is_area = request.edits[i].target.kind == EditTarget::Kind::kArea;
    if (is_area && edits.areas().over_limit() && !request.only_ends_edits)
      return OverLimit("edits[{}]: the map's areas would cover more than {} nodes and edges in all",
                       i, FormatCount(kMaxPartsInAreas));
    if (edits.over_limit() && !request.only_ends_edits)
      return OverLimit(
          "edits[{}]: the map would have more than {} in force; use tags, or upload it with the "
          "changes made",
          i, Count(kMaxEdits, "edit"));
  }
  if (edits.size() > std::max(snapshot.edits().size(), kEditsNeverRefused) && was_overfull)
    return OverLimit(
        "the maps and their edits take more than the memory budget of {}, so no map may go past "
        "{}; undo edits, delete a map or a fork, or raise --memory-budget",
        FormatBytes(budget->limit()), Count(kEditsNeverRefused, "edit"));
  return edits;
}

absl::Status CheckRevision(std::optional<Revision> expected, Revision actual) {
  if (expected.value_or(actual) == actual) return absl::OkStatus();
  return Error(absl::StatusCode::kAborted, "expected_revision is {}, but the map is at revision {}",
               expected.value_or(0), actual);
}

}  // namespace

absl::StatusOr<MapWriter::Accepted> MapWriter::Upload(const std::string& name,
                                                      std::shared_ptr<const BuiltMap> graph,
                                                      const Sender& sender) {
  SP_RETURN_IF_ERROR(catalog_.CheckHeld(name));
  SP_ASSIGN_OR_RETURN(const Prepared upload, Prepare(std::move(graph), sender));
  absl::StatusOr<Accepted> accepted;
  SP_RETURN_IF_ERROR(sync_.WithRow(name, [&](const WriteLock& map, const StoredMap& row) {
    accepted = Accept(map, row, upload, sender);
    return accepted.status();
  }));
  return accepted;
}

// The new graph is built outside the write lock, so that edits do not wait for it. If an upload
// comes first, the amendment starts again from that.
absl::StatusOr<MapWriter::Accepted> MapWriter::Amend(const std::string& name,
                                                     const ChangeFor<Amendment>& make_amendment,
                                                     std::optional<Revision> expected_revision) {
  constexpr int kMaxTries = 8;
  constexpr auto kMaxLoadTime = std::chrono::seconds(5);
  const KeyedMutex<MapWriter>::Lock amending(amending_, name);
  for (int tries = 0; tries < kMaxTries; ++tries) {
    SP_RETURN_IF_ERROR(sync_.CatchUpAndServe(name, MapClock::now() + kMaxLoadTime));
    SP_ASSIGN_OR_RETURN(const MapStatus status, catalog_.Get(name));
    if (!status.newest_source)
      return Error(absl::StatusCode::kUnavailable, "map {} has not been loaded; try again shortly",
                   Quote(name));
    SP_RETURN_IF_ERROR(CheckRevision(expected_revision, status.newest.revision));
    const Source& original = *status.newest_source;
    const Sender sender{.finished = std::nullopt, .memory = std::make_shared<Reservation>(budget_)};
    SP_ASSIGN_OR_RETURN(const Amendment amendment, make_amendment(original));
    SP_ASSIGN_OR_RETURN(auto graph,
                        signpost::Amend(*original.graph, amendment, sender.memory.get()));
    SP_ASSIGN_OR_RETURN(const Prepared upload, Prepare(std::move(graph), sender));

    std::optional<Accepted> accepted;
    const auto attempt = [&](const WriteLock& map, const StoredMap& row) -> absl::Status {
      if (row.newest.hash != original.hash) return absl::OkStatus();
      SP_RETURN_IF_ERROR(CheckRevision(expected_revision, row.newest.revision));
      SP_ASSIGN_OR_RETURN(accepted, Accept(map, row, upload, sender));
      return absl::OkStatus();
    };
    SP_RETURN_IF_ERROR(sync_.WithRow(name, attempt));
    if (accepted) return *std::move(accepted);
  }
  return Store::Conflict();
}

absl::StatusOr<MapWriter::Prepared> MapWriter::Prepare(std::shared_ptr<const BuiltMap> graph,
                                                       const Sender& sender) const {
  for (const auto& [count, limit, noun] : {std::tuple(graph->node_count(), limits_.nodes, "node"),
                                           {graph->edges().size(), limits_.edges, "edge"}}) {
    if (count > limit)
      return OverLimit("the map has {}; the limit is {} (--max-{}s)", Count(count, noun),
                       FormatCount(limit), noun);
  }
  std::string bytes = EncodeMap(*graph);
  const auto memory = sender.memory ? sender.memory : std::make_shared<Reservation>(budget_);
  auto source = std::make_shared<const Source>(std::move(graph), Sha256Hex(bytes), memory);
  return Prepared{std::move(source), std::move(bytes)};
}

absl::StatusOr<MapWriter::Accepted> MapWriter::Accept(const WriteLock& map, const StoredMap& row,
                                                      const Prepared& upload,
                                                      const Sender& sender) {
  constexpr size_t kMaxUnserved = 64;
  const std::shared_ptr<const Source>& source = upload.source;
  if (sender.gave_up()) return absl::CancelledError("the upload was cut off");
  const MapEntry known = catalog_.Find(row.name).value_or(MapEntry());
  if (sender.finished && known.last_upload > *sender.finished) {
    SP_ASSIGN_OR_RETURN(MapStatus status, catalog_.Get(row.name));
    return Accepted{std::move(status), Verdict::kSuperseded, source->hash};
  }
  const bool same_file = sender.is_folder && row.folder_hash == source->hash;
  const bool same_map = row.newest.hash == source->hash;
  // A client's upload of the same map retries a failed compile.
  const bool unchanged = same_file || (same_map && known.lifecycle.error().empty());
  Accepted accepted{{}, unchanged ? Verdict::kUnchanged : Verdict::kStored, source->hash};

  StoredMap after = row;
  if (sender.is_folder) after.folder_hash = source->hash;
  if (!unchanged) {
    if (!row.exists()) SP_RETURN_IF_ERROR(CheckRoomForAnother(/*fork=*/false));
    SP_RETURN_IF_ERROR(snapshots_.CarryEdits(row, *source->graph, accepted.dropped_edits).status());
    after.dropped_edits = EncodeEdits(accepted.dropped_edits);
    after.newest = {row.newest.revision + 1, source->hash};
    if (after.unserved.size() == kMaxUnserved) after.unserved.erase(after.unserved.begin());
    after.unserved.push_back(after.newest.revision);
    SP_RETURN_IF_ERROR(store_.Replace(row, after, upload.bytes));
    spdlog::info("map {}: accepted revision {} ({}, {})", row.name, after.newest.revision,
                 Count(source->graph->node_count(), "node"),
                 Count(source->graph->edges().size(), "edge"));
    files_.ForgetCrashes(source->hash);
    compiler_.Start(catalog_.NewJob(map, after, source));
  } else if (after != row) {
    SP_RETURN_IF_ERROR(store_.Replace(row, after));
  }
  accepted.revision = after.unserved.empty() ? after.newest.revision : after.unserved.back();
  if (!same_file && sender.finished) catalog_.NoteUpload(map, *sender.finished);
  SP_ASSIGN_OR_RETURN(accepted.status, catalog_.Get(row.name));
  if (same_map && !accepted.status.newest_source) accepted.status.newest_source = source;
  return accepted;
}

absl::StatusOr<MapWriter::Edited> MapWriter::ApplyEdits(const std::string& name,
                                                        const ChangeFor<EditRequest>& request) {
  absl::StatusOr<Edited> edited;
  SP_RETURN_IF_ERROR(sync_.WithRow(name, [&](const WriteLock& map, const StoredMap& row) {
    edited = EditOn(map, row, request);
    return edited.status();
  }));
  return edited;
}

absl::StatusOr<int64_t> MapWriter::EndDueEdits(const std::string& name) {
  int64_t next_ms = 0;
  const auto attempt = [&](const WriteLock& map, const StoredMap& row) -> absl::Status {
    // A map that is being loaded sets its timer when it serves.
    const auto serving = catalog_.Find(name).value_or(MapEntry()).serving;
    if (!serving || serving->revision != row.served.revision) return absl::OkStatus();
    EditRequest request{.edits = serving->edits().DueAt(NowMs()), .only_ends_edits = true};
    if (request.edits.empty()) {
      next_ms = serving->edits().next_expiry_ms();
      return absl::OkStatus();
    }
    SP_ASSIGN_OR_RETURN(const Edited edited,
                        EditOn(map, row, [&](const Source&) { return request; }));
    spdlog::info("map {}: {} expired as revision {}", name, Count(request.edits.size(), "edit"),
                 edited.revision);
    return absl::OkStatus();
  };
  SP_RETURN_IF_ERROR(sync_.WithRow(name, attempt));
  return next_ms;
}

absl::StatusOr<MapWriter::Edited> MapWriter::EditOn(const WriteLock& map, const StoredMap& row,
                                                    const ChangeFor<EditRequest>& make_request) {
  SP_ASSIGN_OR_RETURN(const auto serving, PinServed(row));
  SP_ASSIGN_OR_RETURN(EditRequest request, make_request(serving->source()));
  SP_RETURN_IF_ERROR(CheckRevision(request.expected_revision, serving->revision));
  SP_ASSIGN_OR_RETURN(Edits edits, EditsAfter(*serving, request, budget_));
  StoredMap after = row;
  Edited edited{serving->revision};
  SP_RETURN_IF_ERROR(NoteDroppedEdits(request, after, edited));
  const bool repeats = request.clear_first
                           ? EncodeEdits(edits.History()) == EncodeEdits(serving->edits().History())
                           : edits.OnlyRepeats(serving->edits());
  if (repeats && after.dropped_edits == row.dropped_edits) return edited;

  const EditLog::Changed changed = request.clear_first
                                       ? EditLog::Of(std::move(edits))
                                       : serving->log->Append(request.edits, std::move(edits));
  SP_ASSIGN_OR_RETURN(Snapshot snapshot,
                      snapshots_.WithEdits(*serving, row, changed.log, /*may_make_room=*/true));
  after.edits = changed.log->stored();
  edited.revision = after.served.revision = row.newest.revision + 1;
  // An upload that is still compiling moves up too, since it will serve after this.
  after.newest.revision = edited.revision + (row.newest == row.served ? 0 : 1);
  SP_RETURN_IF_ERROR(store_.Replace(row, after, {}, changed.earlier_bytes));
  publisher_.Publish(map, std::move(after), std::move(snapshot), &MapEntry::NoteEdit);
  return edited;
}

absl::Status MapWriter::NoteDroppedEdits(const EditRequest& request, StoredMap& row,
                                         Edited& edited) const {
  if (row.newest == row.served || request.only_ends_edits) return absl::OkStatus();
  const MapEntry entry = catalog_.Find(row.name).value_or(MapEntry());
  if (entry.newest_source) {
    Edits::Carry(request.edits, *entry.newest_source->graph, &edited.dropped_edits);
  } else if (!entry.lifecycle.newest_is_damaged()) {  // A damaged one never serves or drops edits.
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

absl::StatusOr<MapStatus> MapWriter::Fork(const std::string& name, const std::string& fork,
                                          ForkTerms terms) {
  SP_RETURN_IF_ERROR(catalog_.CheckHeld(fork, "fork"));
  SP_RETURN_IF_ERROR(sync_.WithRow(fork, [&](const WriteLock& map, const StoredMap& row) {
    return ForkOnto(map, row, name, terms);
  }));
  return catalog_.Get(fork);
}

absl::Status MapWriter::ForkOnto(const WriteLock& map, const StoredMap& row,
                                 const std::string& parent_name, ForkTerms terms) {
  if (row.exists())
    return Error(absl::StatusCode::kAlreadyExists, "fork: there is already a map {}",
                 Quote(row.name));
  SP_RETURN_IF_ERROR(CheckRoomForAnother(/*fork=*/true));
  // The last of the budget is kept for the edits of the forks that are running.
  if (Reservation(budget_).available() < budget_->limit() / 16)
    return OverLimit(
        "fork: the maps and their edits fill the memory budget of {}; delete a map or a fork, or "
        "raise --memory-budget",
        FormatBytes(budget_->limit()));
  const std::optional<MapEntry> parent = catalog_.Find(parent_name);
  if (!parent) return catalog_.NotFound(parent_name);
  SP_ASSIGN_OR_RETURN(const auto original,
                      parent->is_behind() ? PinServed(*parent->row) : catalog_.Pin(parent_name));
  terms.parent = parent->row->fork.is_fork() ? parent->row->fork.parent : parent_name;

  Snapshot snapshot{0, original->base, original->log, original->indexes};
  const Version version{row.newest.revision + 1, snapshot.source().hash};
  StoredMap after{row.name, version, version, "", snapshot.log->stored(), terms};
  // A table needs whole labels that are up to date, which a frugal parent may lack.
  if (terms.builds_tables() && !parent->row->fork.builds_tables()) {
    SP_ASSIGN_OR_RETURN(
        snapshot, snapshots_.WithEdits(Snapshot::Unedited(snapshot.base), after, snapshot.log));
  }
  SP_RETURN_IF_ERROR(store_.Replace(row, after));
  catalog_.NewJob(map, after, snapshot.base->source);
  snapshots_.UseLatestBase(snapshot);  // The table may have been finished since the pin.
  publisher_.Publish(map, std::move(after), std::move(snapshot), [](MapEntry& entry) {
    entry.lifecycle.CompileEnded(absl::OkStatus(), entry.wants_table());
  });
  sync_.ExpireLater(row.name, terms.expires_at_ms);
  spdlog::info("map {}: forked as revision {} from revision {} of {}", row.name, version.revision,
               original->revision, parent_name);
  return absl::OkStatus();
}

absl::StatusOr<Revision> MapWriter::Delete(const std::string& name) {
  Revision last = 0;
  SP_RETURN_IF_ERROR(sync_.WithRow(name, [&](const WriteLock& map, const StoredMap& row) {
    last = row.newest.revision;
    return row.exists() ? sync_.Remove(map, row) : catalog_.NotFound(name);
  }));
  return last;
}

absl::StatusOr<std::shared_ptr<const Snapshot>> MapWriter::PinServed(const StoredMap& row) const {
  SP_ASSIGN_OR_RETURN(std::shared_ptr<const Snapshot> serving, catalog_.Pin(row.name));
  if (serving->revision == row.served.revision) return serving;
  const std::string error = catalog_.Get(row.name).value_or(MapStatus()).error;
  return Error(absl::StatusCode::kUnavailable, "map {} is at revision {}, which {}",
               Quote(row.name), row.served.revision,
               error.empty() ? "this server is still compiling; try again shortly"
                             : "failed on this server: " + error);
}

absl::Status MapWriter::CheckRoomForAnother(bool fork) const {
  const size_t limit = fork ? limits_.forks : limits_.maps;
  const char* noun = fork ? "fork" : "map";
  if (!catalog_.HasAtLeast(limit, fork)) return absl::OkStatus();
  return OverLimit("the server holds {}, which is the limit (--max-{}s); delete one first",
                   Count(limit, noun), noun);
}

}  // namespace signpost
