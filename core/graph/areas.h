// Named shapes on a map, such as buildings and fires, and what they do to its nodes and arcs.
#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <string>

#include "core/base/shared_map.h"
#include "core/graph/edit_target.h"

namespace signpost {

class AreaSolid;
class Obstacle;

inline constexpr size_t kMaxAreaPoints = 256;
// The nodes and arcs that a map's areas may cover, counting each once for every area. On a surface,
// each view of an area's corner from a polygon counts too.
inline constexpr size_t kMaxPartsInAreas = 4'000'000;

// The axis along which an area is seen from above. A grid's cells lie in x and y, whatever is up.
UpAxis UpAxisOf(const Graph& graph);
// The corners of a box or a polygon, in order; or the center of a circle.
std::vector<Position> CornersOf(const Graph& graph, const AreaShape& shape);

// Returns what the shape covers: the cells whose middles lie in it, the other nodes that do, and
// the edges that pass through it between two that do not. Leaps pass over it. On a surface it
// covers only listed edges, and the ground is left to its Obstacle. Fails if the shape is
// malformed or lies outside the map. The parts that are no cells take a pass over them.
absl::StatusOr<Coverage> CoverArea(const Graph& graph, const AreaShape& shape);

// The areas of one graph. Unlike other edits they add up, so that taking one away leaves all that
// it overlapped as it was: a part is closed if any area closes it, and their factors multiply.
//
// A value type. Copies share their memory. Const use is thread-safe.
class Areas {
 public:
  // What is added from now on counts in `budget`.
  void CountIn(const std::shared_ptr<MemoryBudget>& budget);

  // Gives the area this shape, and this factor on what it covers. The factor is infinite for an
  // area that is closed. With a factor of 1, only its shape is remembered. Fails, and changes
  // nothing, as CoverArea() does.
  absl::Status Set(const Graph& graph, const std::string& name, const AreaShape& shape,
                   double factor);
  void Erase(const std::string& name);

  // Returns null for an unknown name. The pointer lasts until the areas are changed.
  const AreaShape* ShapeOf(const std::string& name) const;
  // Calls visit(name, shape, factor) for each area, in no order.
  template <class Visit>
  void ForEach(const Visit& visit) const {
    by_name_.ForEach(
        [&](const auto& name, const auto& area) { visit(name, area->shape, area->factor); });
  }

  // On a surface: those of the closed areas that stand on some ground, in the order of their names.
  std::vector<std::shared_ptr<const Obstacle>> ListObstacles() const;

  // What all the areas that cover a part do to it.
  struct Effect {
    bool closed = false;
    double factor = 1;
  };
  Effect EffectOn(NodeIndex node) const { return EffectOf(nodes_.Find(node)); }
  Effect EffectOn(ArcIndex arc) const { return EffectOf(arcs_.Find(arc)); }
  // For points of the edge of `arc`: whether a walk between two enters a closed area, and whether
  // one lies in a closed area.
  bool Enters(const Graph& graph, ArcIndex arc, const Position& from, const Position& to) const;
  bool Holds(const Graph& graph, ArcIndex arc, const Position& point) const;
  // Appends the parts whose factors differ in `other`.
  void AddDifferences(const Areas& other, Coverage& differences) const;

  bool empty() const { return by_name_.empty(); }
  bool changes_nodes() const { return !nodes_.empty(); }
  bool changes_arcs() const { return !arcs_.empty(); }
  bool changes_ground() const { return obstacle_count_ > 0; }
  bool over_limit() const { return covered_count_ > kMaxPartsInAreas; }

 private:
  struct Area {
    size_t CoveredCount() const;

    AreaShape shape;
    double factor;
    Coverage coverage{};                       // Empty if the factor is 1.
    std::shared_ptr<const AreaSolid> solid{};  // Only if it is closed.
    std::shared_ptr<const Obstacle> obstacle{};
    std::optional<Reservation> memory{};
  };
  // By factor, so that their product does not depend on the order in which the areas came.
  using Covering = absl::InlinedVector<std::shared_ptr<const Area>, 1>;

  static Effect EffectOf(const Covering* areas);
  template <class Test>
  bool AnyClosedOn(const Graph& graph, ArcIndex arc, const Test& test) const;

  SharedMap<std::string, std::shared_ptr<const Area>> by_name_;
  SharedMap<NodeIndex, Covering> nodes_;
  SharedMap<ArcIndex, Covering> arcs_;
  size_t covered_count_ = 0;
  size_t obstacle_count_ = 0;
  std::shared_ptr<MemoryBudget> budget_;
};

}  // namespace signpost
