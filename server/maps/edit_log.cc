#include "server/maps/edit_log.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>

#include "core/map/hash.h"

namespace signpost {
namespace {

// The short list may always grow to this size, which is a few hundred edits. PostgreSQL keeps a row
// of about this size in one piece.
constexpr size_t kShortListBytes = 1'600;
// Writing this much takes about as long as it does to sort, encode, hash and replay one edit.
constexpr size_t kRewrittenBytesPerEdit = 64;

// The bool is true for `closed`, false for the factor.
using Setting = std::pair<EditTarget, bool>;

// The same edits, each of which sets one thing.
std::vector<Edit> OneThingEach(std::span<const Edit> edits) {
  std::vector<Edit> split;
  for (const Edit& edit : edits) std::ranges::move(edit.OneThingEach(), std::back_inserter(split));
  return split;
}

Setting SettingOf(const Edit& edit) { return {edit.target, edit.closed.has_value()}; }

absl::Status Replay(std::string_view bytes, const Graph& graph, Edits& edits) {
  SP_ASSIGN_OR_RETURN(const std::vector<Edit> list, DecodeEdits(bytes));
  for (const Edit& edit : list) {
    if (const absl::Status status = edits.Add(graph, edit); !status.ok())
      return Error(absl::StatusCode::kDataLoss, "a stored edit does not fit the stored map: {}",
                   MessageOf(status));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadEarlier(const StoredEdits& stored, Store& store) {
  if (stored.earlier_hash.empty()) return "";
  absl::StatusOr<std::string> bytes = store.ReadSource(stored.earlier_hash);
  if (!absl::IsDataLoss(bytes.status())) return bytes;
  return absl::DataLossError("the stored edits are damaged; delete the map and upload it again");
}

}  // namespace

EditLog::Changed EditLog::Of(Edits edits) {
  const auto log = std::make_shared<EditLog>();
  log->edits_ = std::move(edits);
  std::string bytes = EncodeEdits(log->edits_.History());
  if (bytes.size() <= kShortListBytes / 2) {
    log->stored_.recent = std::move(bytes);
    return {log};
  }
  log->stored_.earlier_hash = Sha256Hex(bytes);
  log->earlier_ = log->edits_;
  return {log, std::move(bytes)};
}

absl::StatusOr<EditLog> EditLog::Load(const StoredEdits& stored, const Graph& graph, Store& store,
                                      const EditLog& known,
                                      const std::shared_ptr<MemoryBudget>& budget) {
  EditLog log;
  log.stored_ = stored;
  std::string_view unread = stored.recent;
  if (stored.earlier_hash != known.stored_.earlier_hash) {
    SP_ASSIGN_OR_RETURN(const std::string earlier, ReadEarlier(stored, store));
    log.earlier_.CountIn(budget);
    SP_RETURN_IF_ERROR(Replay(earlier, graph, log.earlier_));
    log.edits_ = log.earlier_;
  } else if (unread.starts_with(known.stored_.recent)) {
    log.earlier_ = known.earlier_;
    log.edits_ = known.edits_;
    log.rewritten_bytes_ = known.rewritten_bytes_ + stored.recent.size();
    unread.remove_prefix(known.stored_.recent.size());
  } else {
    log.edits_ = log.earlier_ = known.earlier_;
  }
  log.edits_.CountIn(budget);
  SP_RETURN_IF_ERROR(Replay(unread, graph, log.edits_));
  return log;
}

absl::StatusOr<std::vector<Edit>> EditLog::ReadHistory(const StoredEdits& stored, Store& store) {
  SP_ASSIGN_OR_RETURN(const std::string earlier, ReadEarlier(stored, store));
  SP_ASSIGN_OR_RETURN(const std::vector<Edit> all, DecodeEdits(earlier + stored.recent));
  std::vector<Edit> history = OneThingEach(all);
  absl::flat_hash_set<std::pair<Setting, bool>> seen;  // With whether it is timed.
  std::ranges::reverse(history);
  std::erase_if(history, [&](const Edit& edit) {
    return !seen.emplace(SettingOf(edit), edit.is_timed()).second;
  });
  // An area that was moved has its last shape in all of its edits.
  std::map<std::string, EditTarget> areas;
  for (Edit& edit : history) {
    if (edit.target.kind == EditTarget::Kind::kArea)
      edit.target = areas.try_emplace(edit.target.text, edit.target).first->second;
  }
  std::ranges::reverse(history);
  return history;
}

EditLog::Changed EditLog::Append(std::span<const Edit> added, Edits after) const {
  const auto log = std::make_shared<EditLog>(*this);
  log->stored_.recent += EncodeEdits(added);
  const size_t recent_bytes = log->stored_.recent.size();
  log->rewritten_bytes_ += recent_bytes;
  // The short list grows until rewriting it has cost about as much as a new long part does.
  const bool is_worth_it = log->rewritten_bytes_ > after.size() * kRewrittenBytesPerEdit;
  // Forks do not share the short list when they are loaded, so it is kept a small part of the
  // whole.
  const bool is_long = recent_bytes > 2 * after.size();
  if (recent_bytes > kShortListBytes && (is_worth_it || is_long)) return Of(std::move(after));
  log->edits_ = std::move(after);
  return {log};
}

std::vector<Edit> WithoutTargetsOf(std::span<const Edit> edits, std::span<const Edit> others) {
  absl::flat_hash_set<Setting> unwanted;
  for (const Edit& other : OneThingEach(others)) unwanted.insert(SettingOf(other));
  std::vector<Edit> kept = OneThingEach(edits);
  std::erase_if(kept, [&](const Edit& edit) { return unwanted.contains(SettingOf(edit)); });
  return kept;
}

}  // namespace signpost
