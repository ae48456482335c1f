// The registry: edits and forks.
#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "core/graph/encoding.h"
#include "server/maps/registry.h"

namespace signpost {
namespace {

constexpr auto kExpiryRetry = std::chrono::seconds(5);
// So that the timers of forks that were deleted early do not pile up.
constexpr auto kLongestTimer = std::chrono::minutes(10);
constexpr size_t kLeastRoomForAnEdit = size_t{1} << 20;

absl::StatusOr<Edits> EditsAfter(const Snapshot& snapshot, const Registry::EditRequest& request) {
  Edits edits = request.clear_first ? Edits() : *snapshot.edits;
  for (size_t i = 0; i < request.edits.size(); ++i) {
    SP_RETURN_IF_ERROR(
        At(fmt::format("edits[{}]", i), edits.Add(snapshot.graph(), request.edits[i])));
    if (edits.size() > kMaxEdits) {
      return OverLimit(
          "edits[{}]: the map would have more than {} in force; use tags, or upload it with the "
          "changes made",
          i, Count(kMaxEdits, "edit"));
    }
  }
  return edits;
}

// Whether two lists have the same edits in some order.
bool SameEdits(const std::vector<Edit>& a, const std::vector<Edit>& b) {
  const auto sorted = [](const std::vector<Edit>& edits) {
    std::multiset<std::string> encoded;
    for (const Edit& edit : edits) encoded.insert(EncodeEdits({&edit, 1}));
    return encoded;
  };
  return a.size() == b.size() && sorted(a) == sorted(b);
}

}  // namespace

absl::StatusOr<Revision> Registry::ApplyEdits(const std::string& name, const EditRequest& request) {
  absl::StatusOr<Revision> revision;
  SP_RETURN_IF_ERROR(WithRow(
      name, [&](const StoredMap& row) { return (revision = EditOn(row, request)).status(); }));
  return revision;
}

absl::StatusOr<Revision> Registry::EditOn(const StoredMap& row, const EditRequest& request) {
  SP_ASSIGN_OR_RETURN(const auto serving, PinServed(row));
  SP_RETURN_IF_ERROR(CheckRevision(request.expected_revision, serving->revision));
  SP_ASSIGN_OR_RETURN(Edits edits, EditsAfter(*serving, request));
  const std::vector<Edit> list = edits.List();
  const Coverage differences = edits.Differences(*serving->edits);
  if (differences.nodes.empty() && differences.arcs.empty() &&
      SameEdits(list, serving->edits->List()))
    return serving->revision;
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, WithEdits(*serving, std::move(edits)));

  // An upload that is still compiling moves up too, since it will serve after this.
  const auto after = std::make_shared<StoredMap>(row);
  after->served.revision = snapshot.revision = row.newest.revision + 1;
  after->newest.revision = snapshot.revision + (row.newest == row.served ? 0 : 1);
  after->edits = EncodeEdits(list);
  snapshot.unserved = row.unserved;
  SP_RETURN_IF_ERROR(store_->Replace(row, *after));
  Swap(Find(row.name)->job, std::move(snapshot), [&](Entry& entry) {
    entry.Follow(after);
    entry.last_edit = Clock::now();
  });
  return after->served.revision;
}

bool Registry::UseLatestBase(Snapshot& snapshot) const {
  if (!snapshot.edits->changes_nothing()) return false;
  if (auto latest = FindCompiled(snapshot.source().hash)) snapshot.base = std::move(latest);
  snapshot.indexes = snapshot.base->indexes;
  return true;
}

absl::StatusOr<Snapshot> Registry::WithEdits(const Snapshot& from, Edits edits) {
  Snapshot snapshot{0, from.base, std::make_shared<Edits>(std::move(edits)), from.indexes};
  if (UseLatestBase(snapshot)) return snapshot;
  // What an edit adds to the costs and the hierarchy is small, and known only afterwards.
  SP_RETURN_IF_ERROR(Reservation(budget_, Need::kUrgent).Require(kLeastRoomForAnEdit, "an edit"));
  const CompileOptions options{.budget = budget_, .room_for_successor = true};
  for (Index& index : snapshot.indexes) {
    SP_ASSIGN_OR_RETURN(index, signpost::ApplyEdits(index, *from.edits, *snapshot.edits, options));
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
  SP_ASSIGN_OR_RETURN(const std::vector<Edit> edits, DecodeEdits(entry->row->edits));
  SP_ASSIGN_OR_RETURN(
      Snapshot snapshot,
      WithEdits({0, base, std::make_shared<Edits>(), base->indexes}, Edits::Carry(edits, *graph)));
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
  const std::optional<Entry> parent = Find(name);
  if (!parent) return NotFound(name);
  SP_ASSIGN_OR_RETURN(const auto original,
                      parent->is_behind() ? PinServed(*parent->row) : Pin(name));
  terms.parent = parent->status.is_fork() ? parent->status.fork.parent : name;

  Snapshot snapshot{row.newest.revision + 1, original->base, original->edits, original->indexes};
  const Version version{snapshot.revision, snapshot.source().hash};
  StoredMap after{row.name, version, version, "", EncodeEdits(snapshot.edits->List()), terms};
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
