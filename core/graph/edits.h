#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/graph/graph.h"

namespace signpost {

inline constexpr size_t kMaxEdits = 20'000;  // In force on one map.

// What an edit applies to, in terms that outlive a re-upload.
struct EditTarget {
  enum class Kind : uint8_t {
    kNodeId,
    kNodeName,
    kEdge,           // Every edge that leads from `source` to `target`; a two-way one both ways.
    kEdgeDirection,  // The same edges, in that direction only.
    kEdgeName,
    kTag,  // Every node and edge that has it.
  };

  Kind kind;
  NodeId source = 0;  // Or the node's id.
  NodeId target = 0;
  std::string text{};

  bool operator==(const EditTarget&) const = default;
};

// Sets whether its target is closed, or the factor on its cost, or both.
struct Edit {
  EditTarget target;
  std::optional<bool> closed{};
  std::optional<double> cost_factor{};

  bool operator==(const Edit&) const = default;
};

// The nodes and arcs that a target names on one graph, each ascending.
struct Coverage {
  // Fails, saying why, if the target names nothing.
  static absl::StatusOr<Coverage> Of(const Graph& graph, const EditTarget& target);

  std::vector<NodeIndex> nodes;
  std::vector<ArcIndex> arcs;
};

// The edits in force on one graph. For each node and arc, the latest edit that sets `closed`
// decides that, and likewise for the factor. So a door shut by its tag can be opened by its name,
// and setting anything twice is harmless.
//
// A value type. Copying costs a little for each edit and each node or arc that is edited.
class Edits {
 public:
  struct State {
    bool closed = false;
    double cost_factor = 1;

    bool operator==(const State&) const = default;
  };

  // The same edits on another graph. Those whose target is not there are added to `dropped`.
  static Edits Carry(std::span<const Edit> edits, const Graph& graph,
                     std::vector<Edit>* dropped = nullptr);

  // Changes nothing on an error.
  absl::Status Add(const Graph& graph, const Edit& edit);

  // Oldest first; each sets one thing. An edit that only undoes an earlier one is not kept.
  std::vector<Edit> List() const;
  size_t size() const { return entries_.size(); }
  // Whether every node and arc is as uploaded.
  bool changes_nothing() const { return nodes_.empty() && arcs_.empty(); }

  State of(NodeIndex node) const { return Lookup(nodes_, node); }
  State of(ArcIndex arc) const { return Lookup(arcs_, arc); }
  // Where the two differ, in no order.
  Coverage Differences(const Edits& other) const;

 private:
  struct Entry {
    Edit edit;
    Coverage coverage;
  };
  template <class Key>
  using States = absl::flat_hash_map<Key, State>;

  template <class Key>
  static State Lookup(const States<Key>& states, Key key) {
    if (states.empty()) return {};
    const auto found = states.find(key);
    return found == states.end() ? State{} : found->second;
  }
  void Set(const Edit& edit, const Coverage& coverage);

  std::vector<std::shared_ptr<const Entry>> entries_;
  States<NodeIndex> nodes_;  // Only those that are not as uploaded.
  States<ArcIndex> arcs_;
};

}  // namespace signpost
