// A warehouse as its engineer knows it, and the map that follows from that.
// docs/warehouse-layout.md says what each field means. Each `source` is where the item was written,
// for errors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/map/map_draft.h"
#include "core/warehouse/bin_codes.h"
#include "core/warehouse/ground_box.h"

namespace signpost {

inline constexpr size_t kMaxWarehouseStops = 1'000'000;
// The most blocks, points, ways, obstacles or floor bins, each counted apart.
inline constexpr size_t kMaxWarehouseItems = 2'000;
// The width of stairs, unless the layout gives one: room for a person, and for no vehicle.
inline constexpr double kStairsWidth = 1;

// A layout as its file describes it, before any node is made.
struct Warehouse {
  enum class Flow : uint8_t { kBothWays, kFrontToBack, kBackToFront, kAlternate };

  struct Floor {
    std::string source;
    std::string name;
    double height = 0;
  };
  // What differs for some of a block's aisles.
  struct AisleRule {
    std::string source;
    Series aisles;
    std::optional<Flow> flow;
    Note note;    // Tags to add, and a width unless it is 0.
    Series bays;  // Those that the aisles have. If empty, it says nothing of their length.
    std::optional<bool> open_short_ends;
  };
  // Parallel aisles, whose bays are in line. An aisle may lack the first or the last of them.
  struct Block {
    std::string source;
    std::string name;
    std::string floor;
    Position origin;  // Where the first aisle meets the front cross-aisle.
    bool along_x = false;
    Series aisles;
    Series bays;
    Series levels;
    Series slots;
    Series sides;
    double aisle_pitch = 0;
    double bay_pitch = 0;
    bool facing_bays = false;
    bool front_open = true;
    bool back_open = true;
    bool lengths_from_bins = false;
    bool open_short_ends = false;  // Whether a short aisle ends at free floor, or is a dead end.
    Series cross_aisles_after;     // Bays.
    Flow flow = Flow::kBothWays;
    Note aisle;
    Note cross_aisle;
    std::vector<AisleRule> rules;
    std::optional<CodePattern> code;
  };
  // A straight piece of a wall, one pillar, or anything else that nobody walks through.
  struct Obstacle {
    std::string source;
    std::string_view kind;  // For messages, such as "wall".
    std::string name;
    bool is_labelled = false;  // Whether the floor plan shows its name.
    std::string floor;
    GroundBox box{};
  };
  // A dock or a staging lane: a bin that is in no rack, and has a node of its own.
  struct FloorBin {
    std::string source;
    bool is_dock = false;
    std::string code;
    Note note;  // Its node's, without the name.
    std::string floor;
    Position position;
    Series join;                  // If empty, it gets an automatic join.
    bool follows_in_row = false;  // Whether it stands beside the one before it.
  };
  // A depot, or any other named spot.
  struct Point {
    std::string source;
    Note note;
    bool is_depot = false;
    std::string floor;
    std::optional<Position> position;  // If absent, it is another name for join[0].
    Series join;
    bool join_nearest = false;
    std::string label{};  // On the floor plan, if not its name.
  };
  // A walkway, a lift or stairs: an edge from each place to the next.
  struct Way {
    std::string source;
    Note note;
    Series places;
    std::optional<double> cost;
    bool one_way = false;
  };
  // A bin is found by its aisle and bay, or else by its position, or else by its code.
  struct Bin {
    std::string_view code;
    std::string_view block;
    std::string_view aisle;
    std::string_view bay;
    std::string_view floor;
    std::optional<Position> position;
    // Where a bin list has it, for naming many rows at once.
    std::string_view list{};
    uint32_t line = 0;
  };
  // Calls its argument with each bin, and says where a bin was written if that fails.
  using BinList = std::function<absl::Status(const std::function<absl::Status(const Bin&)>&)>;

  std::vector<Floor> floors;
  std::vector<Block> blocks;
  std::vector<Obstacle> obstacles;
  std::vector<FloorBin> floor_bins;
  std::vector<Point> points;
  std::vector<Way> ways;
  BinList bin_list;    // If set, it takes the place of the bins that the patterns would make.
  BinList extra_bins;  // If set, these are added.
  // Whether to skip rows of `bin_list` that are in no rack, or refuse them.
  bool skip_non_rack_bins = false;
  double widest_profile = 0;  // An assumed width is reported if it is less than this.
};

// Adds the nodes, the edges and the floor plan of `warehouse` to `draft`.
absl::Status BuildWarehouse(const Warehouse& warehouse, MapDraft& draft);

}  // namespace signpost
