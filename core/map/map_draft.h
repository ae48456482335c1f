// MapDraft, which is what the readers of files add to.
#pragma once

#include <utility>

#include "core/base/memory_budget.h"
#include "core/base/reader_memory.h"
#include "core/map/account.h"
#include "core/map/map_spec.h"

namespace signpost {

// A MapSpec while it is read and built under a memory budget. As items are added, the draft grows a
// reservation to what the map will need at its peak, or else fails. Not thread-safe.
class MapDraft {
 public:
  // `memory` must outlive the draft. Without it, there is no limit.
  explicit MapDraft(Reservation* memory = nullptr) : map_memory_(memory), reader_memory_(memory) {}

  absl::Status AddNode(NodeSpec node) {
    SP_RETURN_IF_ERROR(Reserve(0, 0));
    return spec_.AddNode(std::move(node));
  }
  absl::Status AddEdge(EdgeSpec edge) {
    SP_RETURN_IF_ERROR(Reserve(0, 0));
    return spec_.AddEdge(std::move(edge));
  }

  // Reserves for a map with this many more nodes and grid steps than the spec lists.
  absl::Status Reserve(size_t more_nodes, size_t grid_steps) {
    const size_t bytes =
        PeakBytes(spec_.nodes.size() + more_nodes, grid_steps, spec_.edges.size()) +
        spec_.text_bytes + scratch_bytes_;
    return map_memory_.Hold(bytes, more_nodes > 0 ? "the map" : "the part of the map read so far");
  }
  // Like Reserve(), but also adds `bytes` for what the build holds beside nodes and edges.
  absl::Status ReserveScratch(size_t bytes, size_t more_nodes = 0, size_t grid_steps = 0) {
    scratch_bytes_ += bytes;
    return Reserve(more_nodes, grid_steps);
  }

  MapSpec& spec() { return spec_; }
  MapParts& parts() { return spec_.parts; }
  // Counts what a reader holds while it adds to the draft, and has freed before the build.
  ReaderMemory& reader_memory() { return reader_memory_; }
  // What the readers say of how they read their files. It lasts through the build.
  Account& account() { return account_; }

 private:
  MapSpec spec_;
  Account account_;
  ReaderMemory map_memory_;  // It is never released, since the map outlives the draft.
  ReaderMemory reader_memory_;
  size_t scratch_bytes_ = 0;
};

}  // namespace signpost
