#include "core/warehouse/obstacles.h"

#include "core/base/text.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

// Obstacles are this much larger than given, so that no walk slips between two that touch.
constexpr double kObstacleSkin = 1e-7;

GroundBox FloorOfWalkway(const Position& from, const Position& to, double width) {
  const Position half = from.x == to.x ? Position{width / 2, 0} : Position{0, width / 2};
  return {from - half, to + half};
}

}  // namespace

std::string DescribeObstacle(const Warehouse::Obstacle& obstacle) {
  const auto& [low, high] = obstacle.box;
  return fmt::format("the {}{} that covers x from {} to {} and y from {} to {} ({})", obstacle.kind,
                     obstacle.name.empty() ? "" : " " + Quote(obstacle.name), low.x, high.x, low.y,
                     high.y, obstacle.source);
}

absl::Status AddObstacle(const Warehouse::Obstacle& obstacle, Site& site) {
  const auto& [low, high] = obstacle.box;
  SP_RETURN_IF_ERROR(CheckPosition(low));
  SP_RETURN_IF_ERROR(CheckPosition(high));
  SP_ASSIGN_OR_RETURN(const size_t index, site.FindFloor(obstacle.floor));
  FloorPlan::Floor& floor = site.plan.floors[index];
  floor.racks.push_back({low.x, low.y, RoundLength(high.x - low.x), RoundLength(high.y - low.y)});
  if (obstacle.is_labelled)
    floor.labels.push_back(
        {obstacle.name, RoundLength((low.x + high.x) / 2), RoundLength((low.y + high.y) / 2)});
  site.ObstaclesAt(floor.z).push_back(&obstacle);
  return absl::OkStatus();
}

absl::StatusOr<Site::Obstacles> ObstaclesAlong(const Position& from, const Position& to,
                                               double width, Site& site) {
  const Site::Obstacles& all = site.ObstaclesAt(from.z);
  SP_RETURN_IF_ERROR(site.CountComparisons(all.size()));
  const GroundBox walkway = FloorOfWalkway(from, to, width).Grown(kObstacleSkin);
  Site::Obstacles near;
  for (const Warehouse::Obstacle* obstacle : all) {
    if (obstacle->box.Overlaps(walkway)) near.push_back(obstacle);
  }
  return near;
}

Passage FindPassage(const Position& from, const Position& to, double width,
                    const Site::Obstacles& obstacles) {
  Passage passage{.cut_by = ObstacleBetween(from, to, obstacles)};
  if (passage.cut_by != nullptr) return passage;
  const auto across = from.x == to.x ? &Position::x : &Position::y;
  // One that stands flush with a rack's face takes no room.
  const GroundBox walkway = FloorOfWalkway(from, to, width).Grown(-kObstacleSkin);
  double left = width / 2;
  double right = width / 2;
  for (const Warehouse::Obstacle* obstacle : obstacles) {
    const GroundBox& box = obstacle->box;
    if (!box.Overlaps(walkway)) continue;
    if (passage.narrowed_by == nullptr) passage.narrowed_by = obstacle;
    if (box.low.*across > from.*across) {
      right = std::min(right, box.low.*across - from.*across);
    } else {
      left = std::min(left, from.*across - box.high.*across);
    }
  }
  passage.width = RoundLength(left + right);
  return passage;
}

const Warehouse::Obstacle* ObstacleBetween(const Position& from, const Position& to,
                                           const Site::Obstacles& obstacles) {
  const Warehouse::Obstacle* first = nullptr;
  double first_entry = 1;
  for (const Warehouse::Obstacle* obstacle : obstacles) {
    const std::optional<double> entry = obstacle->box.Grown(kObstacleSkin).Entry(from, to);
    if (!entry || *entry >= first_entry) continue;
    first = obstacle;
    first_entry = *entry;
  }
  return first;
}

}  // namespace signpost
