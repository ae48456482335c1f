// Where the units of one step stand, and where they are going.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "core/graph/costs.h"

namespace signpost {

// A unit's body at one node. In a grid's cell it covers a square, and elsewhere just its node.
struct Stance {
  static Stance Of(const Costs& costs, NodeIndex node) {
    if (!costs.graph().is_cell(node)) return {node};
    const Position middle = costs.graph().grid()->PositionOf(costs.graph().id(node));
    const auto side = static_cast<int32_t>(costs.footprint());
    return {node, static_cast<int32_t>(middle.x) - (side - 1) / 2,
            static_cast<int32_t>(middle.y) - (side - 1) / 2, side};
  }

  bool is_square() const { return side > 0; }
  bool Overlaps(const Stance& other) const {
    if (!is_square() || !other.is_square()) return node == other.node;
    return x < other.x + other.side && other.x < x + side && y < other.y + other.side &&
           other.y < y + side;
  }

  NodeIndex node;
  int32_t x = 0;  // Of the square's first cell.
  int32_t y = 0;
  int32_t side = 0;
};

// One unit's step, which may be to stay.
struct Stride {
  bool is_between_neighbours() const {
    return from.is_square() && to.is_square() && std::abs(to.x - from.x) <= 1 &&
           std::abs(to.y - from.y) <= 1;
  }
  bool is_diagonal() const { return is_between_neighbours() && to.x != from.x && to.y != from.y; }

  // Two steps collide if they end on each other, swap, or share a whole cell when half done. That
  // last is what crossing diagonals do.
  bool CollidesWith(const Stride& other) const {
    if (to.Overlaps(other.to) || (to.node == other.from.node && from.node == other.to.node))
      return true;
    if (!is_between_neighbours() || !other.is_between_neighbours()) return false;
    const auto share_a_cell = [&](int32_t twice_own, int32_t twice_other) {
      return std::min(twice_own + 2 * to.side, twice_other + 2 * other.to.side) >=
             std::max(twice_own, twice_other) + 2;
    };
    return share_a_cell(from.x + to.x, other.from.x + other.to.x) &&
           share_a_cell(from.y + to.y, other.from.y + other.to.y);
  }

  Stance from;
  Stance to;
};

// For each node that a body covers: the unit that stands there, and the one that will next. Memory
// follows the number of units, and not the map. The graph must outlive it. Not thread-safe.
class Claims {
 public:
  static constexpr uint32_t kNobody = UINT32_MAX;
  struct Claim {
    uint32_t standing = kNobody;
    uint32_t arriving = kNobody;
  };

  Claims(const Graph& graph, size_t units) : graph_(graph) {
    if (graph.node_count() <= kMaxNodesPerUnitForArray * units) {
      dense_.resize(graph.node_count());
    } else {
      sparse_.reserve(2 * units);
    }
  }

  Claim& operator[](NodeIndex node) {
    return Raw(node) < dense_.size() ? dense_[Raw(node)] : sparse_[node];
  }
  Claim At(NodeIndex node) const {
    if (Raw(node) < dense_.size()) return dense_[Raw(node)];
    const auto found = sparse_.find(node);
    return found != sparse_.end() ? found->second : Claim();
  }

  // Calls visit(node) for each that the body covers.
  template <class Visit>
  void ForEachUnder(const Stance& stance, const Visit& visit) const {
    if (stance.side <= 1) return visit(stance.node);
    for (int32_t y = stance.y; y < stance.y + stance.side; ++y) {
      for (int32_t x = stance.x; x < stance.x + stance.side; ++x) {
        if (const NodeIndex cell = graph_.FindCell(x, y); cell != kNoNode) visit(cell);
      }
    }
  }

  // Whether no unit but `own` stands under the body.
  bool IsFree(const Stance& stance, uint32_t own = kNobody) const {
    bool is_free = true;
    ForEachUnder(stance, [&](NodeIndex node) {
      const uint32_t standing = At(node).standing;
      is_free = is_free && (standing == kNobody || standing == own);
    });
    return is_free;
  }

 private:
  // On a crowded map, clearing an array takes less time than hashing does.
  static constexpr size_t kMaxNodesPerUnitForArray = 16;

  const Graph& graph_;
  // Only one of the two is used.
  std::vector<Claim> dense_;
  absl::flat_hash_map<NodeIndex, Claim> sparse_;
};

}  // namespace signpost
