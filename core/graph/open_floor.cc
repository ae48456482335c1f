#include "core/graph/open_floor.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "core/base/array.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// Leaving out a corner with more neighbours than this would add more links than it saves.
constexpr size_t kMaxNeighborsPruned = 6;
constexpr double kTerrainSamplesPerCell = 8;
constexpr size_t kMaxCellsScanned = 1'000'000'000;  // About 15 seconds' work.
constexpr size_t kBytesPerNeighbor = 128;

// Makes a wall of each cell that has one within `before` and `after` cells along one axis.
void Erode(Grid& grid, int64_t before, int64_t after, int64_t dx, int64_t dy) {
  const Grid old = grid;
  for (NodeId cell = 0; grid.HasCell(cell); ++cell) {
    for (int64_t step = -before; step <= after && grid.IsOpen(cell); ++step) {
      if (!old.OpenCellBeside(cell, step * dx, step * dy)) grid.cells[cell] = Grid::kWall;
    }
  }
}

}  // namespace

absl::StatusOr<OpenFloor> OpenFloor::Of(Grid grid, double agent_width) {
  if (!(agent_width >= 0 && agent_width <= kMaxAgentCells))
    return Invalid("agent_width is {}; it must be from 0 to {} cells", agent_width, kMaxAgentCells);
  if (grid.corner_cutting != CornerCutting::kNever)
    return Invalid("the grid cuts corners, which straight lines between waypoints never do");
  return OpenFloor(std::move(grid), agent_width);
}

OpenFloor::OpenFloor(Grid grid, double agent_width)
    : grid_(std::move(grid)), agent_width_(agent_width), room_(grid_) {
  if (const auto side = static_cast<int64_t>(std::ceil(agent_width)); side > 1) {
    Erode(room_, (side - 1) / 2, side / 2, 1, 0);
    Erode(room_, (side - 1) / 2, side / 2, 0, 1);
  }
  stops_by_row_.resize(room_.cells.size());
  stops_by_column_.resize(room_.cells.size());
  for (NodeId cell = 0; room_.HasCell(cell); ++cell) {
    if (!Fits(cell) || IsCorner(cell)) AddStop(cell);
  }
}

void OpenFloor::AddStop(NodeId cell) {
  stops_by_row_[cell] = 1;
  stops_by_column_[cell % room_.width * room_.height + cell / room_.width] = 1;
}

double OpenFloor::CostOf(const Position& a, const Position& b) const {
  const double length = Distance(a, b);
  if (grid_.terrain_costs.size() == 1) return length * grid_.terrain_costs[0];
  const double samples = std::ceil(length * kTerrainSamplesPerCell);
  double cost = 0;
  for (int64_t sample = 0; static_cast<double>(sample) < samples; ++sample) {
    const Position point = Between(a, b, (static_cast<double>(sample) + 0.5) / samples);
    const NodeId cell = std::llround(point.y) * grid_.width + std::llround(point.x);
    cost += grid_.IsOpen(cell) ? grid_.terrain_costs[grid_.cells[cell] - 1]
                               : grid_.terrain_costs.back();
  }
  return samples == 0 ? 0 : cost * length / samples;
}

bool OpenFloor::IsCorner(NodeId cell) const {
  const int64_t x = cell % room_.width;
  const int64_t y = cell / room_.width;
  for (const int dx : {-1, 1}) {
    for (const int dy : {-1, 1}) {
      if (!room_.IsOpenAt(x + dx, y + dy) && room_.IsOpenAt(x + dx, y) && room_.IsOpenAt(x, y + dy))
        return Fits(cell);
    }
  }
  return false;
}

int64_t OpenFloor::CountPlain(int64_t x, int64_t y, int dx, int dy, int64_t most) const {
  if (dx != 0 && dy != 0) {
    int64_t plain = 0;
    for (; room_.IsOpenAt(x + dx, y) && room_.IsOpenAt(x, y + dy) &&
           !IsStop((y + dy) * room_.width + x + dx) && plain < most;
         x += dx, y += dy)
      ++plain;
    return plain;
  }
  const std::string_view line =
      dy == 0 ? std::string_view(stops_by_row_).substr(y * room_.width, room_.width)
              : std::string_view(stops_by_column_).substr(x * room_.height, room_.height);
  const int64_t at = dy == 0 ? x : y;
  if (dx + dy > 0) {
    const std::string_view ahead = line.substr(at + 1, most);
    return static_cast<int64_t>(std::min(ahead.find(1), ahead.size()));
  }
  const int64_t count = std::min(at, most);
  const void* stop = memrchr(line.data() + at - count, 1, count);
  return stop == nullptr ? count : line.data() + at - 1 - static_cast<const char*>(stop);
}

std::vector<NodeId> OpenFloor::Neighbors(NodeId cell, size_t& work) const {
  std::vector<NodeId> found;
  // How many plain cells lie that way, up to `most`. Notes a waypoint that ends them.
  const auto scan = [&](NodeId from, int dx, int dy, int64_t most) {
    const auto [from_y, from_x] = std::div(from, NodeId{room_.width});
    const int64_t plain = CountPlain(from_x, from_y, dx, dy, most);
    work += std::min(plain + 1, most);
    const int64_t x = from_x + plain * dx;
    const int64_t y = from_y + plain * dy;
    if (plain < most && room_.IsOpenAt(x + dx, y + dy) && room_.IsOpenAt(x + dx, y) &&
        room_.IsOpenAt(x, y + dy))
      found.push_back((y + dy) * room_.width + x + dx);
    return plain;
  };
  for (const int dx : {-1, 1}) {
    for (const int dy : {-1, 1}) {
      int64_t across = scan(cell, dx, 0, INT64_MAX);
      int64_t down = scan(cell, 0, dy, INT64_MAX);
      NodeId here = cell;
      for (int64_t left = scan(cell, dx, dy, INT64_MAX); left > 0; --left) {
        here += dy * int64_t{room_.width} + dx;
        across = scan(here, dx, 0, across);
        down = scan(here, 0, dy, down);
      }
    }
  }
  SortUnique(found);
  return found;
}

absl::StatusOr<OpenFloor::Net> OpenFloor::MakeNet(
    const IsNode& wanted, const std::function<absl::Status(size_t bytes)>& reserve) const {
  size_t work = 0;
  std::map<NodeId, std::set<NodeId>> neighbors;

  for (NodeId cell = 0; room_.HasCell(cell); ++cell) {
    if (!Fits(cell)) continue;
    const bool is_waypoint = IsCorner(cell) || wanted(cell);
    const auto [y, x] = std::div(cell, NodeId{room_.width});
    if (!is_waypoint && (room_.IsOpenAt(x - 1, y) || room_.IsOpenAt(x, y - 1))) continue;
    const std::vector<NodeId> direct = Neighbors(cell, work);
    if (work > kMaxCellsScanned)
      return OverLimit(
          "the grid has too many corners in sight of each other; serve it as a grid, or coarsen "
          "it");
    // A closed rectangular room has no corner to walk round, and gets its first cell instead.
    if (!is_waypoint && !direct.empty()) continue;
    std::set<NodeId>& own = neighbors[cell];
    SP_RETURN_IF_ERROR(reserve(kBytesPerNeighbor * (direct.size() + 2)));
    for (const NodeId other : direct) {
      own.insert(other);
      neighbors[other].insert(cell);
    }
  }

  Net net;
  std::set<NodeId> pruned;
  for (const auto& [cell, around] : neighbors) {
    bool needed = wanted(cell) || around.empty() || around.size() > kMaxNeighborsPruned;
    std::vector<std::pair<NodeId, NodeId>> bypasses;
    for (auto a = around.begin(); !needed && a != around.end(); ++a) {
      needed = pruned.contains(*a);
      for (auto b = std::next(a); !needed && b != around.end(); ++b) {
        // A link must not pass over a door, or shutting that would not stop it.
        needed = !Sees(grid_.PositionOf(*a), grid_.PositionOf(*b),
                       [&](NodeId over) { return over != *a && over != *b && wanted(over); });
        bypasses.emplace_back(*a, *b);
      }
    }
    if (needed) {
      net.waypoints.push_back(cell);
      for (auto other = around.upper_bound(cell); other != around.end(); ++other)
        net.links.emplace_back(cell, *other);
    } else {
      pruned.insert(cell);
      net.links.insert(net.links.end(), bypasses.begin(), bypasses.end());
    }
  }
  std::erase_if(net.links, [&](const auto& link) { return pruned.contains(link.second); });
  SortUnique(net.links);
  return net;
}

}  // namespace signpost
