// The nodes of a warehouse while it is being laid out, and the larger steps that do that.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <vector>

#include "core/authoring/warehouse.h"

namespace signpost {

// Not thread-safe. A spot is one of the nodes.
class Site {
 public:
  using Spot = size_t;

  // Where a block's bays are.
  struct BlockStops {
    const Warehouse::Block* block;
    size_t floor;
    std::map<std::string, size_t> aisles;  // By LabelKey, as are the bays.
    std::map<std::string, size_t> bays;
    std::vector<std::vector<Spot>> stops;  // By aisle, then by bay.
    std::vector<double> bay_depths;        // How far each bay is from the front.
    Position low;                          // Two corners of the ground that its racks cover.
    Position high;
  };

  explicit Site(GraphBuilder& builder) : builder_(builder) {}

  // Asks the budget for memory that is held until the warehouse has been laid out.
  absl::Status Reserve(size_t bytes) { return builder_.reader_memory().Add(bytes); }

  // An empty name means the first floor.
  absl::StatusOr<size_t> FindFloor(std::string_view name) const;
  absl::StatusOr<Spot> Find(const std::string& name) const;
  absl::StatusOr<Spot> NearestJunction(const Position& position) const;

  absl::StatusOr<Spot> AddSpot(Note note, const Position& position);
  // Where blocks touch, their junctions become one.
  absl::StatusOr<Spot> AddJunction(std::string name, const Position& position);
  // Harmless if the spot has that name already.
  absl::Status AddAlias(Spot spot, std::string name);
  absl::Status Link(Spot from, Spot to, const Note& note, bool one_way = false,
                    std::optional<double> cost = {});
  absl::Status Finish() &&;

  FloorPlan plan;
  std::vector<BlockStops> blocks;

 private:
  absl::Status Claim(const std::string& name, Spot spot);

  GraphBuilder& builder_;
  std::vector<NodeSpec> nodes_;
  absl::flat_hash_map<std::string, Spot> spots_;
  std::map<std::array<double, 3>, Spot> junctions_;
};

// To a millionth, so that 3 bays of 1.2 are 3.6.
inline double Tidy(double length) { return std::round(length * 1e6) / 1e6; }

// With `qualify`, the names of the block's places start with the block's.
absl::Status LayBlock(const Warehouse::Block& block, bool qualify, Site& site);
absl::Status PlaceBins(const Warehouse& warehouse, Site& site);

}  // namespace signpost
