// What a building looks like, for drawing. Routing does not use it.
#pragma once

#include <string>
#include <vector>

namespace signpost {

struct FloorPlan {
  struct Rack {
    double x = 0;  // Of the corner with the lowest x and y.
    double y = 0;
    double size_x = 0;
    double size_y = 0;
  };
  struct Label {
    std::string text;
    double x = 0;
    double y = 0;
  };
  struct Floor {
    std::string name;
    double z = 0;  // Of its nodes.
    std::vector<Rack> racks{};
    std::vector<Label> labels{};
  };

  bool empty() const { return floors.empty() && depots.empty(); }
  size_t shape_count() const {
    size_t count = 0;
    for (const Floor& floor : floors) count += floor.racks.size() + floor.labels.size();
    return count;
  }

  std::vector<Floor> floors;
  std::vector<std::string> depots;  // Names of the nodes where tours start; the usual one first.
};

inline constexpr size_t kMaxFloors = 100;
inline constexpr size_t kMaxDepots = 100;
inline constexpr size_t kMaxPlanShapes = 50'000;

}  // namespace signpost
