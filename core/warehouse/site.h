// The working state of BuildWarehouse().
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <vector>

#include "core/warehouse/ground_box.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// The places and the blocks of a warehouse while the steps of steps.h lay it out. A spot is one of
// its nodes. Edges go straight to the draft, and the nodes follow in Finish(). Not thread-safe.
class Site {
 public:
  using Spot = size_t;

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
  // Where a block's bays are.
  struct BlockStops {
    const Warehouse::Block* block;
    size_t floor;
    std::map<std::string, size_t> aisles;  // By LabelKey(), as are the bays.
    std::map<std::string, size_t> bays;
    std::vector<std::vector<Spot>> stops;  // By aisle, then by bay.
    std::vector<double> bay_depths;        // How far each bay is from the front.
    GroundBox ground;                      // What its racks and the aisles between them cover.
    std::vector<GroundBox> sections;       // The pieces of `ground` between the cross-aisles.
    std::vector<Rack> racks;
    std::vector<Walkway> walkways;

    // The stop whose share of `ground` has `position`, or is nearest to it.
    Spot NearestStop(const Position& position) const;
  };

  // `draft` must outlive the site. `widest_profile` is as in Warehouse.
  Site(MapDraft& draft, double widest_profile)
      : plan(draft.parts().floor_plan), draft_(draft), widest_profile_(widest_profile) {}

  // Asks the budget for memory that is held until the warehouse has been laid out.
  absl::Status Reserve(size_t bytes) { return draft_.reader_memory().Add(bytes); }
  // Counts comparisons of walks with racks, and fails once a layout has asked for too many.
  absl::Status CountComparisons(size_t comparisons);
  Account& account() { return draft_.account(); }

  // Returns the index of the floor in `plan`, or fails if there is none. An empty name means the
  // first floor.
  absl::StatusOr<size_t> FindFloor(std::string_view name) const;
  absl::StatusOr<Spot> Find(const std::string& name) const;
  bool Has(std::string_view name) const { return spots_.contains(std::string(name)); }
  const std::string& NameOf(Spot spot) const { return nodes_[spot].note.name; }
  Position PositionOf(Spot spot) const { return nodes_[spot].position.value_or(Position()); }
  std::vector<Spot> JunctionsAt(double height) const;

  absl::StatusOr<Spot> AddSpot(Note note, const Position& position);
  // Adds a junction. If there is one at `position` already, as where blocks touch, that one gets
  // `name` as an alias and is returned.
  absl::StatusOr<Spot> AddJunction(std::string name, const Position& position);
  // Gives the spot a further name. Fails if another spot has it; it is harmless if this one does.
  absl::Status AddAlias(Spot spot, std::string name);
  // Adds an edge, which by default costs the distance between the spots.
  absl::Status Link(Spot from, Spot to, const Note& note, bool one_way = false,
                    std::optional<double> cost = {});
  absl::Status Finish() &&;

  // Tells the author of a width that the layout does not give, if it keeps a profile out.
  void AssumeWidth(double width, std::string_view what, std::string_view field);

  FloorPlan& plan;
  std::vector<BlockStops> blocks;

 private:
  absl::Status AddName(const std::string& name, Spot spot);

  MapDraft& draft_;
  const double widest_profile_;
  std::vector<NodeSpec> nodes_;
  absl::flat_hash_map<std::string, Spot> spots_;
  std::map<std::array<double, 3>, Spot> junctions_;
  size_t comparisons_ = 0;
};

// To a millionth, so that 3 bays of 1.2 are 3.6.
inline double RoundLength(double length) { return std::round(length * 1e6) / 1e6; }

}  // namespace signpost
