#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/base/array.h"
#include "core/map/types.h"

namespace signpost {

// Finds a node's index from its id: by a plain array where ids are dense, as on grids and in most
// files, and by hashing otherwise.
class IdLookup {
 public:
  IdLookup() = default;
  // `ids` must be ascending and not empty.
  explicit IdLookup(const Array<NodeIndex, NodeId>& ids) : lowest_(ids.front()) {
    if (const uint64_t span = Offset(ids.back()); span < 16 * ids.size() + 1024) {
      dense_.assign(span + 1, kNoNode);
      for (const NodeIndex node : ids.keys()) dense_[Offset(ids[node])] = node;
    } else {
      sparse_.reserve(ids.size());
      for (const NodeIndex node : ids.keys()) sparse_.emplace(ids[node], node);
    }
  }

  // Returns kNoNode for an unknown id.
  NodeIndex Find(NodeId id) const {
    return Offset(id) < dense_.size() ? dense_[Offset(id)] : FindSparse(id);
  }

  size_t bytes() const { return dense_.bytes() + sparse_.capacity() * 17; }

 private:
  // Out of line, so that Find is small enough to be inlined in a batch's loop.
  [[gnu::noinline]] NodeIndex FindSparse(NodeId id) const {
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? kNoNode : found->second;
  }
  uint64_t Offset(NodeId id) const {
    return static_cast<uint64_t>(id) - static_cast<uint64_t>(lowest_);
  }

  NodeId lowest_ = 0;
  Array<uint64_t, NodeIndex> dense_;
  absl::flat_hash_map<NodeId, NodeIndex> sparse_;
};

}  // namespace signpost
