// The working state of BuildWarehouse().
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <vector>

#include "core/warehouse/block_shape.h"
#include "core/warehouse/ground_box.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// The places and the blocks of a warehouse while the steps of steps.h lay it out. A spot is one of
// its nodes. Edges go straight to the draft, and the nodes follow in Finish(). Not thread-safe.
class Site {
 public:
  using Spot = size_t;
  using Obstacles = std::vector<const Warehouse::Obstacle*>;

  // One side of an aisle, from one cross-aisle to the next.
  struct Rack {
    GroundBox box;
    size_t aisle;
  };
  // An aisle or a cross-aisle, from end to end.
  struct Walkway {
    std::string name;
    Position from;
    Position to;
  };
  struct Junction {
    Spot spot;
    std::string name;  // In its block. Blocks that share a junction each have a name for it.
  };
  // A walk from the open end of a short aisle, which counts as part of a cross-aisle.
  struct EndWalk {
    std::string name;
    Spot from;
    Spot to;
  };
  struct OneWayStep {
    size_t aisle;
    Spot from;
    Spot to;
  };
  // A block's shape, and what LayBlock() has made of it.
  struct Block {
    // The aisle must have a stop in that row.
    Spot StopAt(size_t aisle, size_t row) const {
      return spots[aisle][row - shape.FirstStop(aisle)];
    }

    BlockShape shape;
    size_t floor;
    std::vector<std::vector<Spot>> spots{};  // By aisle, then by row from its first stop.
    std::vector<Junction> junctions{};
    std::vector<GroundBox> sections{};  // What racks and the aisles between them cover.
    std::vector<Rack> racks{};
    std::vector<Walkway> walkways{};
    std::vector<EndWalk> end_walks{};
    std::vector<OneWayStep> one_way_steps{};
  };
  // What Link() has added. There are fewer spots than 32 bits can count.
  struct Edge {
    uint32_t from;
    uint32_t to;
    bool one_way;
  };

  // `draft` must outlive the site. `widest_profile` is as in Warehouse.
  Site(MapDraft& draft, double widest_profile)
      : plan(draft.parts().floor_plan), draft_(draft), widest_profile_(widest_profile) {}

  // Asks the budget for memory that is held until the warehouse has been laid out.
  absl::Status Reserve(size_t bytes) { return draft_.reader_memory().Add(bytes); }
  // Counts comparisons of walks with boxes, and fails once a layout has asked for too many.
  absl::Status CountComparisons(size_t comparisons);

  // The account keeps only its first remarks, so warnings go ahead of all that Assume() is told.
  void Warn(std::string remark) { draft_.account().Assume(std::move(remark)); }
  void Assume(std::string remark) { assumptions_.Assume(std::move(remark)); }
  void PassOver(std::string remark) { draft_.account().PassOver(std::move(remark)); }

  // Returns the index of the floor in `plan`, or fails if there is none. An empty name means the
  // first floor.
  absl::StatusOr<size_t> FindFloor(std::string_view name) const;
  absl::StatusOr<Spot> Find(const std::string& name) const;
  bool Has(std::string_view name) const { return spots_.contains(std::string(name)); }
  const std::string& NameOf(Spot spot) const { return nodes_[spot].note.name; }
  Position PositionOf(Spot spot) const { return nodes_[spot].position.value_or(Position()); }
  std::vector<Spot> JunctionsAt(double height) const;
  Obstacles& ObstaclesAt(double height) { return obstacles_[height]; }
  size_t spot_count() const { return nodes_.size(); }
  const std::vector<Edge>& links() const { return links_; }

  absl::StatusOr<Spot> AddSpot(Note note, const Position& position);
  // Adds a junction. If there is one at `position` already, as where blocks touch, that one gets
  // `name` as an alias and is returned.
  absl::StatusOr<Spot> AddJunction(std::string name, const Position& position);
  // Adds a bend of a walk from `start`. They are named "dock corner 1", "dock corner 2" and so on.
  absl::StatusOr<Spot> AddBend(Spot start, const Position& position);
  // Gives the spot a further name. Fails if another spot has it; it is harmless if this one does.
  absl::Status AddAlias(Spot spot, std::string name);
  // Adds an edge, which by default costs the distance between the spots.
  absl::Status Link(Spot from, Spot to, const Note& note, bool one_way = false,
                    std::optional<double> cost = {});
  absl::Status Finish() &&;

  bool KeepsAProfileOut(double width) const { return width < widest_profile_; }
  // Tells the author of a width that the layout does not give, if it keeps a profile out.
  void AssumeWidth(double width, std::string_view what, std::string_view field);

  FloorPlan& plan;
  std::vector<Block> blocks;

 private:
  absl::Status AddName(const std::string& name, Spot spot);

  MapDraft& draft_;
  const double widest_profile_;
  std::vector<NodeSpec> nodes_;
  absl::flat_hash_map<std::string, Spot> spots_;
  std::map<std::array<double, 3>, Spot> junctions_;
  std::map<double, Obstacles> obstacles_;
  std::map<Spot, size_t> bends_from_;
  std::vector<Edge> links_;
  Account assumptions_;
  size_t comparisons_ = 0;
};

}  // namespace signpost
