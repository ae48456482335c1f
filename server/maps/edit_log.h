#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/graph/edits.h"
#include "server/store/store.h"

namespace signpost {

// A map's edits, together with their stored form: a long part that seldom changes, and a short list
// of what has come since. So writing an edit, following it on a replica, and loading a fork all
// take time for what changed, and not for all that is in force.
//
// A value type. Copies share their memory.
class EditLog {
 public:
  struct Changed;

  // A log of just these edits.
  static Changed Of(Edits edits);

  // The log that is `stored`, for this graph. What it has in common with `known`, which must be for
  // the same graph, is neither read nor applied again.
  static absl::StatusOr<EditLog> Load(const StoredEdits& stored, const Graph& graph, Store& store,
                                      const EditLog& known,
                                      const std::shared_ptr<MemoryBudget>& budget = nullptr);

  // For when the edits' own graph is not at hand: the last edit of each target and setting.
  static absl::StatusOr<std::vector<Edit>> ReadHistory(const StoredEdits& stored, Store& store);

  // `after` is edits() with `added` added.
  Changed Append(std::span<const Edit> added, Edits after) const;

  const Edits& edits() const { return edits_; }
  const StoredEdits& stored() const { return stored_; }

 private:
  StoredEdits stored_;
  Edits earlier_;  // Those of the long part alone.
  Edits edits_;
  size_t rewritten_bytes_ = 0;  // Of the short list, summed over all its writes.
};

using EditLogPtr = std::shared_ptr<const EditLog>;

struct EditLog::Changed {
  EditLogPtr log;
  std::string earlier_bytes{};  // To be stored with it, if the long part is new.
};

// The edits, without what any of `others` sets for the same target. Each result sets one thing.
std::vector<Edit> WithoutTargetsOf(std::span<const Edit> edits, std::span<const Edit> others);

}  // namespace signpost
