// The registry: edits and forks.
#include <spdlog/spdlog.h>

#include "core/base/text.h"
#include "core/graph/encoding.h"
#include "server/maps/registry.h"

namespace signpost {
namespace {

constexpr auto kExpiryRetry = std::chrono::seconds(5);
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
  const KeyedMutex::Turn writing = writers_.Lock(name);
  SP_ASSIGN_OR_RETURN(const auto serving, Pin(name));
  const Entry before = Find(name).value_or(Entry());
  SP_RETURN_IF_ERROR(CheckRevision(request.expected_revision, serving->revision));
  SP_ASSIGN_OR_RETURN(Edits edits, EditsAfter(*serving, request));
  const std::vector<Edit> list = edits.List();
  const Coverage differences = edits.Differences(*serving->edits);
  if (differences.nodes.empty() && differences.arcs.empty() &&
      SameEdits(list, serving->edits->List()))
    return serving->revision;
  SP_ASSIGN_OR_RETURN(Snapshot snapshot, WithEdits(*serving, std::move(edits)));

  // An upload that is still compiling moves up too, since it will serve after this.
  const Revision revision = snapshot.revision = before.status.newest.revision + 1;
  const Revision newest = before.status.newest_serves() ? revision : revision + 1;
  const auto encoded = std::make_shared<std::string>(EncodeEdits(list));
  SP_RETURN_IF_ERROR(store_->PutEdits(name, revision, newest, *encoded));
  Swap(before.job, std::move(snapshot), [&](Entry& entry) {
    entry.served.revision = revision;
    entry.status.newest.revision = newest;
    entry.edits = encoded;
    entry.last_edit = Clock::now();
  });
  return revision;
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
  SP_ASSIGN_OR_RETURN(const std::vector<Edit> edits, DecodeEdits(*entry->edits));
  SP_ASSIGN_OR_RETURN(
      Snapshot snapshot,
      WithEdits({0, base, std::make_shared<Edits>(), base->indexes}, Edits::Carry(edits, *graph)));
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

absl::StatusOr<MapStatus> Registry::Fork(const std::string& name, const std::string& fork,
                                         ForkTerms terms) {
  SP_RETURN_IF_ERROR(CheckMapName(fork, "fork"));
  const KeyedMutex::Turn writing = writers_.Lock(fork);
  if (Find(fork))
    return Error(absl::StatusCode::kAlreadyExists, "fork: there is already a map {}", Quote(fork));
  SP_RETURN_IF_ERROR(CheckRoomFor(fork));
  SP_ASSIGN_OR_RETURN(const auto original, Pin(name));
  SP_ASSIGN_OR_RETURN(const MapStatus parent, Get(name));
  terms.parent = parent.is_fork() ? parent.fork.parent : name;

  Snapshot snapshot = *original;
  const auto edits = std::make_shared<std::string>(EncodeEdits(snapshot.edits->List()));
  SP_ASSIGN_OR_RETURN(snapshot.revision,
                      store_->PutFork(fork, snapshot.source().hash, *edits, terms));
  const std::shared_ptr<Job> job = NewJob(fork, terms.parent, [&](Entry& entry) {
    entry.served = entry.status.newest = {snapshot.revision, snapshot.source().hash};
    entry.status.newest_source = snapshot.base->source;
    entry.status.fork = terms;
    entry.edits = edits;
  });
  UseLatestBase(snapshot);  // The table may have been finished since the original was pinned.
  Swap(job, std::move(snapshot), [](Entry& entry) { entry.upload_pending = false; });
  ExpireLater(fork, terms.expires_at_ms);
  spdlog::info("map {}: forked from {}", fork, name);
  return Get(fork);
}

void Registry::ExpireLater(const std::string& name, int64_t expires_at_ms) {
  if (expires_at_ms == 0) return;
  const auto left = std::chrono::milliseconds(expires_at_ms) -
                    std::chrono::system_clock::now().time_since_epoch();
  expiry_pool_.Post([this, name, expires_at_ms] { Expire(name, expires_at_ms); }, left);
}

void Registry::Expire(const std::string& name, int64_t expires_at_ms) {
  const KeyedMutex::Turn writing = writers_.Lock(name);
  const std::optional<Entry> entry = Find(name);
  if (!entry || entry->status.fork.expires_at_ms != expires_at_ms)
    return;  // Another map has the name now.
  if (const absl::Status status = Remove(name).status(); !status.ok()) {
    spdlog::error("map {}: cannot delete this expired fork: {}", name, MessageOf(status));
    expiry_pool_.Post([this, name, expires_at_ms] { Expire(name, expires_at_ms); }, kExpiryRetry);
  }
}

}  // namespace signpost
