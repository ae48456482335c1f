#include "core/formats/json_writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace signpost {
namespace {

std::string Quoted(const std::string& text) { return nlohmann::json(text).dump(); }

// JavaScript and many tools round large numbers, so such ids are quoted.
std::string IdText(NodeId id) {
  return id > -(NodeId{1} << 53) && id < NodeId{1} << 53 ? std::to_string(id)
                                                         : fmt::format("\"{}\"", id);
}

// An object on one line, without the members that are at their defaults. The library only quotes
// the strings: a map may have millions of items, and a tree of them would be far larger and slower.
class JsonObject {
 public:
  JsonObject& Raw(std::string_view key, std::string_view json) {
    fmt::format_to(std::back_inserter(members_), "{}\"{}\": {}", members_.empty() ? "" : ", ", key,
                   json);
    return *this;
  }
  JsonObject& Always(std::string_view key, double value) {
    return Raw(key, fmt::format("{}", value));
  }
  JsonObject& Number(std::string_view key, double value) {
    return value == 0 ? *this : Always(key, value);
  }
  JsonObject& Text(std::string_view key, const std::string& text) {
    return text.empty() ? *this : Raw(key, Quoted(text));
  }
  JsonObject& List(std::string_view key, const std::vector<std::string>& items,
                   std::string_view between = ", ") {
    return items.empty() ? *this : Raw(key, fmt::format("[{}]", fmt::join(items, between)));
  }
  JsonObject& Texts(std::string_view key, std::vector<std::string> texts,
                    std::string_view between = ", ") {
    for (std::string& text : texts) text = Quoted(text);
    return List(key, texts, between);
  }
  JsonObject& Numbers(std::string_view key, const std::map<std::string, double>& numbers) {
    std::vector<std::string> members;
    members.reserve(numbers.size());
    for (const auto& [name, number] : numbers)
      members.push_back(fmt::format("{}: {}", Quoted(name), number));
    return members.empty() ? *this : Raw(key, fmt::format("{{{}}}", fmt::join(members, ", ")));
  }
  JsonObject& WithNote(const Note& note) {
    return Text("name", note.name).Texts("tags", note.tags).Number("width", note.width);
  }

  std::string str() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

std::string GridJson(const Grid& grid) {
  constexpr std::string_view kPlain = ".123456789abcdefghijklmnopqrstuvwxyz";
  std::vector<std::string> symbols = {"#"};
  std::map<std::string, double> legend;
  for (size_t i = 0; i < grid.terrain_costs.size(); ++i) {
    // Past those, the letters from U+0100 on.
    symbols.push_back(i < kPlain.size() ? std::string{kPlain[i]}
                                        : std::string{static_cast<char>(0xC4 + i / 64),
                                                      static_cast<char>(0x80 + i % 64)});
    legend[symbols.back()] = grid.terrain_costs[i];
  }
  std::vector<std::string> rows(grid.height);
  for (size_t cell = 0; cell < grid.cells.size(); ++cell)
    rows[cell / grid.width] += symbols[grid.cells[cell]];
  JsonObject rules;
  rules.Always("neighbors", grid.diagonals ? 8 : 4).Numbers("terrain_costs", legend);
  rules.Text("corner_cutting", std::array{"", "CORNER_CUTTING_ONE_SIDE",
                                          "CORNER_CUTTING_ALWAYS"}[Raw(grid.corner_cutting)]);
  JsonObject json;
  if (const std::optional<Grid::Frame>& frame = grid.frame)
    json.Raw("frame", JsonObject()
                          .Always("x", frame->x)
                          .Always("y", frame->y)
                          .Number("yaw", frame->yaw)
                          .Always("resolution", frame->resolution)
                          .str());
  return json.Raw("rules", rules.str()).Texts("rows", std::move(rows), ",\n  ").str();
}

std::string LinkJson(const LinkRule& rule) {
  std::string obj;
  for (const Position& vertex : rule.mesh.vertices)
    fmt::format_to(std::back_inserter(obj), "v {} {} {}\n", vertex.x, vertex.y, vertex.z);
  for (const auto& [a, b, c] : rule.mesh.triangles)
    fmt::format_to(std::back_inserter(obj), "f {} {} {}\n", a + 1, b + 1, c + 1);
  JsonObject json;
  json.Always("radius", rule.radius)
      .Always("max_slope_degrees", rule.max_slope_degrees)
      .Number("eye_height", rule.eye_height)
      .Always("tile_size", rule.tile_size);
  if (!obj.empty() && rule.max_climb) json.Always("max_climb", *rule.max_climb);
  if (!obj.empty() && !rule.max_climb) json.Raw("sight_only", "true");
  if (rule.walls) json.Raw("grid", GridJson(*rule.walls));
  return json.Text("mesh_obj", obj).str();
}

std::string PolygonJson(const SurfacePolygon& polygon) {
  const auto packed = [](const std::vector<Position>& points) {
    std::vector<std::string> items(points.size());
    std::ranges::transform(points, items.begin(), [](const Position& point) {
      return fmt::format("{}, {}, {}", point.x, point.y, point.z);
    });
    return items;
  };
  return JsonObject()
      .List("points", packed(polygon.points))
      .List("relief", packed(polygon.relief))
      .str();
}

std::string SurfaceJson(const SurfaceSpec& surface) {
  JsonObject json;
  json.Number("agent_radius", surface.agent_radius).Number("agent_height", surface.agent_height);
  return json.Raw("exact", "true").str();
}

std::string PlanJson(const FloorPlan& plan) {
  std::vector<std::string> floors;
  floors.reserve(plan.floors.size());
  for (const FloorPlan::Floor& floor : plan.floors) {
    std::vector<std::string> racks(floor.racks.size());
    std::vector<std::string> labels(floor.labels.size());
    std::ranges::transform(floor.racks, racks.begin(), [](const FloorPlan::Rack& rack) {
      return JsonObject()
          .Always("x", rack.x)
          .Always("y", rack.y)
          .Always("size_x", rack.size_x)
          .Always("size_y", rack.size_y)
          .str();
    });
    std::ranges::transform(floor.labels, labels.begin(), [](const FloorPlan::Label& label) {
      return JsonObject().Text("text", label.text).Always("x", label.x).Always("y", label.y).str();
    });
    floors.push_back(JsonObject()
                         .Text("name", floor.name)
                         .Always("z", floor.z)
                         .List("racks", racks, ",\n  ")
                         .List("labels", labels, ",\n  ")
                         .str());
  }
  return JsonObject().Texts("depots", plan.depots).List("floors", floors, ",\n ").str();
}

std::string NodeJson(const CanonicalMap::NodeView& node) {
  JsonObject json;
  json.Raw("id", IdText(node.id)).WithNote(node.note).Number("move_mod", node.move_mod);
  if (const std::optional<Position>& at = node.position)
    json.Raw("position",
             JsonObject().Always("x", at->x).Always("y", at->y).Number("z", at->z).str());
  std::vector<std::string> aliases;
  aliases.reserve(node.aliases.size());
  for (const Alias& alias : node.aliases) aliases.push_back(alias.name);
  return json.Texts("aliases", std::move(aliases)).str();
}

std::string EdgeJson(const CanonicalMap::EdgeView& edge) {
  JsonObject json;
  json.Raw("source", IdText(edge.source)).Raw("target", IdText(edge.target));
  json.Always("cost", edge.cost).WithNote(edge.note);
  if (edge.one_way) json.Raw("one_way", "true");
  return json.str();
}

std::string ProfileJson(const Profile& profile) {
  JsonObject json;
  json.Text("name", profile.name).Texts("avoid_tags", profile.avoid_tags);
  json.Numbers("tag_factors", profile.tag_factors).Number("width", profile.width);
  return json.Number("speed", profile.speed).str();
}

}  // namespace

std::string WriteJsonMap(const CanonicalMap& map) {
  std::string json = "{\"nodes\": [";
  const auto add_item = [&](const std::string& item) {
    json.append(json.back() == '[' ? "\n  " : ",\n  ").append(item);
  };
  const auto add_member = [&](std::string_view key, const std::string& value) {
    json += fmt::format(",\n \"{}\": {}", key, value);
  };
  const MapParts& parts = map.parts();
  map.ForEachNode([&](const CanonicalMap::NodeView& node) { add_item(NodeJson(node)); });
  json += "],\n \"edges\": [";
  map.ForEachEdge([&](const CanonicalMap::EdgeView& edge) { add_item(EdgeJson(edge)); });
  json += "],\n \"profiles\": [";
  for (const Profile& profile : parts.profiles) add_item(ProfileJson(profile));
  json += "]";
  if (parts.up_axis != UpAxis::kZ)
    add_member("up_axis", parts.up_axis == UpAxis::kX ? "\"UP_AXIS_X\"" : "\"UP_AXIS_Y\"");
  if (parts.geographic) add_member("geographic", "true");
  if (parts.link_rule) add_member("link", LinkJson(*parts.link_rule));
  if (parts.waypoint_width)
    add_member("waypoints", JsonObject().Always("agent_width", *parts.waypoint_width).str());
  if (const Grid* grid = map.authored_grid()) add_member("grid", GridJson(*grid));
  if (!parts.floor_plan.empty()) add_member("floor_plan", PlanJson(parts.floor_plan));
  if (parts.surface) {
    add_member("surface", SurfaceJson(*parts.surface));
    add_member("polygons", "[");
    for (const SurfacePolygon& polygon : parts.surface->polygons) add_item(PolygonJson(polygon));
    json += "]";
  }
  json += "}\n";
  return json;
}

}  // namespace signpost
