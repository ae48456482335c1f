#include "core/map/validation.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/base/text.h"

namespace signpost {
namespace {

absl::Status CheckText(std::string_view field, std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    return OverLimit("{} {} is {} bytes long; the limit is {}", field, Quote(text), text.size(),
                     kMaxTextBytes);
  }
  if (!IsUtf8(text)) return Invalid("{} {} is not UTF-8", field, Quote(text));
  return absl::OkStatus();
}

absl::Status CheckTag(std::string_view tag) { return CheckWord("a tag", tag); }

absl::Status CheckTagCount(size_t count) {
  return count > kMaxTags ? OverLimit("{} tags; the limit is {}", count, kMaxTags)
                          : absl::OkStatus();
}

absl::Status NormalizeTags(std::vector<std::string>& tags) {
  SortUnique(tags);
  for (const std::string& tag : tags) SP_RETURN_IF_ERROR(CheckTag(tag));
  return CheckTagCount(tags.size());
}

}  // namespace

absl::Status CheckWord(std::string_view what, std::string_view text) {
  return text.empty() ? Invalid("{} is empty", what)
                      : CheckText(what.substr(what.rfind(' ') + 1), text);
}

absl::Status CheckCost(std::string_view field, double cost) {
  if (cost >= 0 && cost <= kMaxCost) return absl::OkStatus();
  return Invalid("{} is {}; it must be a number from 0 to {:g}", field, cost, kMaxCost);
}

absl::Status CheckFactor(std::string_view field, double factor) {
  if (factor >= kMinCostFactor && factor <= kMaxCostFactor) return absl::OkStatus();
  return Invalid("{} is {}; it must be a number from {:g} to {:g}", field, factor, kMinCostFactor,
                 kMaxCostFactor);
}

absl::Status CheckPosition(const Position& position) {
  for (const auto& [axis, value] :
       {std::pair{'x', position.x}, {'y', position.y}, {'z', position.z}}) {
    if (!(std::abs(value) <= kMaxCoordinate)) {
      return Invalid("position.{} is {}; it must be a number from {:g} to {:g}", axis, value,
                     -kMaxCoordinate, kMaxCoordinate);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckMoveMod(double move_mod) {
  if (move_mod >= 0) return absl::OkStatus();
  return Invalid("move_mod is {}; it must be from 0 (no delay) to 1 (closed)", move_mod);
}

absl::Status CheckAndNormalize(Note& note) {
  SP_RETURN_IF_ERROR(CheckText("name", note.name));
  SP_RETURN_IF_ERROR(CheckCost("width", note.width));
  return NormalizeTags(note.tags);
}

absl::Status CheckAndNormalize(Profile& profile) {
  if (profile.name.empty()) return Invalid("a profile needs a name");
  SP_RETURN_IF_ERROR(CheckText("name", profile.name));
  SP_RETURN_IF_ERROR(NormalizeTags(profile.avoid_tags));
  for (const auto& [tag, factor] : profile.tag_factors) {
    SP_RETURN_IF_ERROR(CheckTag(tag));
    SP_RETURN_IF_ERROR(CheckFactor("the factor for tag " + Quote(tag), factor));
  }
  SP_RETURN_IF_ERROR(CheckCost("width", profile.width));
  SP_RETURN_IF_ERROR(CheckCost("speed", profile.speed));
  return CheckTagCount(profile.tag_factors.size());
}

absl::Status CheckFloorPlan(const FloorPlan& plan) {
  if (plan.floors.size() > kMaxFloors || plan.depots.size() > kMaxDepots ||
      plan.shape_count() > kMaxPlanShapes) {
    return OverLimit("the limits are {}, {} and {} or labels", Count(kMaxFloors, "floor"),
                     Count(kMaxDepots, "depot"), Count(kMaxPlanShapes, "rack"));
  }
  for (const FloorPlan::Floor& floor : plan.floors) {
    SP_RETURN_IF_ERROR(CheckText("a floor's name", floor.name));
    SP_RETURN_IF_ERROR(CheckPosition({0, 0, floor.z}));
    for (const FloorPlan::Rack& rack : floor.racks) {
      SP_RETURN_IF_ERROR(CheckPosition({rack.x, rack.y}));
      SP_RETURN_IF_ERROR(CheckCost("size_x", rack.size_x));
      SP_RETURN_IF_ERROR(CheckCost("size_y", rack.size_y));
    }
    for (const FloorPlan::Label& label : floor.labels) {
      SP_RETURN_IF_ERROR(CheckWord("a label", label.text));
      SP_RETURN_IF_ERROR(CheckPosition({label.x, label.y}));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckLinkRule(const LinkRule& rule) {
  for (const auto& [name, value, least, most] :
       {std::tuple("radius", rule.radius, 1e-3, kMaxCoordinate),
        {"max_slope_degrees", rule.max_slope_degrees, 0, 90},
        {"eye_height", rule.eye_height, 0, kMaxCoordinate},
        {"max_climb", rule.max_climb.value_or(0), 0, kMaxCoordinate},
        {"tile_size", rule.tile_size, 1e-3, kMaxCoordinate}}) {
    if (!(value >= least && value <= most))
      return Invalid("{} is {}; it must be from {:g} to {:g}", name, value, least, most);
  }
  for (const Position& vertex : rule.mesh.vertices)
    SP_RETURN_IF_ERROR(At("mesh", CheckPosition(vertex)));
  for (const auto& corners : rule.mesh.triangles) {
    if (std::ranges::max(corners) >= rule.mesh.vertices.size())
      return Invalid("a triangle of the mesh has a corner that is no vertex");
  }
  if (rule.walls && rule.walls->frame) return Invalid("a grid with a frame cannot block sight");
  return rule.walls ? CheckGrid(*rule.walls) : absl::OkStatus();
}

std::string PlaceOf(const SurfaceSpec& surface, size_t polygon) {
  const uint32_t line = surface.polygons[polygon].line;
  if (line != 0) return fmt::format("{}:{}", surface.file, line);
  return fmt::format("{}{}polygons[{}]", surface.file, surface.file.empty() ? "" : ": ", polygon);
}

absl::Status CheckSurface(const SurfaceSpec& surface) {
  for (const auto& [name, value] : {std::pair("agent_radius", surface.agent_radius),
                                    {"agent_height", surface.agent_height},
                                    {"max_climb", surface.max_climb.value_or(0)}}) {
    if (!(value >= 0 && value <= kMaxCoordinate))
      return Invalid("surface: {} is {}; it must be from 0 to {:g}", name, value, kMaxCoordinate);
  }
  if (surface.polygons.size() > kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
  const auto check = [](const SurfacePolygon& polygon) {
    if (polygon.points.size() < 3)
      return Invalid("a polygon needs 3 points or more; this has {}", polygon.points.size());
    if (polygon.relief.size() % 3 != 0) return Invalid("relief needs 3 points for each triangle");
    for (const Position& point : polygon.points) SP_RETURN_IF_ERROR(CheckPosition(point));
    for (const Position& point : polygon.relief) SP_RETURN_IF_ERROR(CheckPosition(point));
    return absl::OkStatus();
  };
  for (size_t i = 0; i < surface.polygons.size(); ++i) {
    if (const absl::Status status = check(surface.polygons[i]); !status.ok())
      return At(PlaceOf(surface, i), status);
  }
  return absl::OkStatus();
}

absl::Status CheckGrid(const Grid& grid) {
  if (!grid.IsWellFormed()) return Invalid("the grid's cells do not match its size and terrains");
  const Grid::Frame frame = grid.frame.value_or(Grid::Frame());
  if (CheckPosition({frame.x, frame.y, frame.yaw}).ok() && frame.resolution >= 1e-6 &&
      frame.resolution <= 1e9)
    return absl::OkStatus();
  return Invalid("frame: x, y and yaw must be finite, and resolution from 1e-06 to 1e+09");
}

absl::Status TooMany(size_t limit, std::string_view noun) {
  return OverLimit("the map has more than {}, which is the limit", Count(limit, noun));
}

}  // namespace signpost
