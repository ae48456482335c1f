// How a map's edits are stored, so that one more edit is a small write.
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

  // Returns a log of just these edits.
  static Changed Of(Edits edits);

  // Reads the log that `stored` describes, and applies it to `graph`. What it has in common with
  // `known`, which must be for the same graph, is neither read nor applied again.
  static absl::StatusOr<EditLog> Load(const StoredEdits& stored, const Graph& graph, Store& store,
                                      const EditLog& known,
                                      const std::shared_ptr<MemoryBudget>& budget = nullptr);

  // Returns the last lasting and timed edit of each target and setting, without applying any. Use
  // it when the graph that they were made on is not in memory.
  static absl::StatusOr<std::vector<Edit>> ReadHistory(const StoredEdits& stored, Store& store);

  // Returns this log with `added` at its end. `after` must be edits() with `added` applied.
  Changed Append(std::span<const Edit> added, Edits after) const;

  const Edits& edits() const { return edits_; }
  const StoredEdits& stored() const { return stored_; }

 private:
  StoredEdits stored_;
  Edits earlier_;  // The edits of the long part alone.
  Edits edits_;
  size_t rewritten_bytes_ = 0;  // The short list's size, summed over all its writes.
};

using EditLogPtr = std::shared_ptr<const EditLog>;

// A new log, and what must be written to the store with it.
struct EditLog::Changed {
  EditLogPtr log;
  std::string earlier_bytes{};  // The encoded long part if that is new; otherwise empty.
};

// Returns `edits` without the settings that `others` make for the same targets. Each edit in the
// result sets either `closed` or the factor, not both.
std::vector<Edit> WithoutTargetsOf(std::span<const Edit> edits, std::span<const Edit> others);

}  // namespace signpost
