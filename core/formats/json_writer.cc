#include "core/formats/json_writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace signpost {
namespace {

using Json = nlohmann::ordered_json;

Json GridJson(const Grid& grid) {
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
  Json json = {{"rules", {{"neighbors", grid.diagonals ? 8 : 4}, {"terrain_costs", legend}}}};
  if (grid.corner_cutting != CornerCutting::kNever) {
    json["rules"]["corner_cutting"] = grid.corner_cutting == CornerCutting::kOneSide
                                          ? "CORNER_CUTTING_ONE_SIDE"
                                          : "CORNER_CUTTING_ALWAYS";
  }
  if (const std::optional<Grid::Frame>& frame = grid.frame)
    json["frame"] = {
        {"x", frame->x}, {"y", frame->y}, {"yaw", frame->yaw}, {"resolution", frame->resolution}};
  for (std::string& row : rows) json["rows"].push_back(std::move(row));
  return json;
}

Json LinkJson(const LinkRule& rule) {
  std::string obj;
  for (const Position& vertex : rule.mesh.vertices)
    fmt::format_to(std::back_inserter(obj), "v {} {} {}\n", vertex.x, vertex.y, vertex.z);
  for (const auto& [a, b, c] : rule.mesh.triangles)
    fmt::format_to(std::back_inserter(obj), "f {} {} {}\n", a + 1, b + 1, c + 1);
  Json json = {{"radius", rule.radius},
               {"max_slope_degrees", rule.max_slope_degrees},
               {"eye_height", rule.eye_height},
               {"tile_size", rule.tile_size}};
  if (rule.walls) json["grid"] = GridJson(*rule.walls);
  if (!obj.empty()) json["mesh_obj"] = std::move(obj);
  return json;
}

Json PlanJson(const FloorPlan& plan) {
  Json json = {{"depots", plan.depots}};
  for (const FloorPlan::Floor& floor : plan.floors) {
    Json item = {{"name", floor.name}, {"z", floor.z}};
    for (const auto& [x, y, size_x, size_y] : floor.racks)
      item["racks"].push_back({{"x", x}, {"y", y}, {"size_x", size_x}, {"size_y", size_y}});
    for (const auto& [text, x, y] : floor.labels)
      item["labels"].push_back({{"text", text}, {"x", x}, {"y", y}});
    json["floors"].push_back(std::move(item));
  }
  return json;
}

Json ProfilesJson(const std::vector<Profile>& profiles) {
  Json json = Json::array();
  for (const auto& [name, avoid_tags, tag_factors, width] : profiles)
    json.push_back({{"name", name},
                    {"avoid_tags", avoid_tags},
                    {"tag_factors", tag_factors},
                    {"width", width}});
  return json;
}

// A map may have millions of nodes and edges, and a tree for each would be several times slower.
// So the functions below append them to the text, and use the library only to quote strings.

// JavaScript and many tools round large numbers, so such ids are quoted.
void AppendId(std::string_view before, NodeId id, std::string& out) {
  const bool is_exact = id > -(NodeId{1} << 53) && id < NodeId{1} << 53;
  out += before;
  out += is_exact ? std::to_string(id) : fmt::format("\"{}\"", id);
}

// Leaves out a member that is 0.
void AppendNumber(std::string_view key, double value, std::string& out) {
  if (value != 0) fmt::format_to(std::back_inserter(out), ", \"{}\": {}", key, value);
}

void AppendNote(const Note& note, std::string& out) {
  if (!note.name.empty()) out += ", \"name\": " + Json(note.name).dump();
  if (!note.tags.empty()) out += ", \"tags\": " + Json(note.tags).dump();
  AppendNumber("width", note.width, out);
}

void AppendNode(const CanonicalMap::NodeView& node, std::string& out) {
  AppendId(out.back() == '[' ? "\n  {\"id\": " : ",\n  {\"id\": ", node.id, out);
  AppendNote(node.note, out);
  AppendNumber("move_mod", node.move_mod, out);
  if (const std::optional<Position>& position = node.position) {
    out += fmt::format(R"(, "position": {{"x": {}, "y": {})", position->x, position->y);
    AppendNumber("z", position->z, out);
    out += '}';
  }
  Json aliases;
  for (const Alias& alias : node.aliases) aliases.push_back(alias.name);
  if (!aliases.empty()) out += ", \"aliases\": " + aliases.dump();
  out += '}';
}

void AppendEdge(const CanonicalMap::EdgeView& edge, std::string& out) {
  AppendId(out.back() == '[' ? "\n  {\"source\": " : ",\n  {\"source\": ", edge.source, out);
  AppendId(", \"target\": ", edge.target, out);
  out += fmt::format(", \"cost\": {}", edge.cost);
  AppendNote(edge.note, out);
  out += edge.one_way ? ", \"one_way\": true}" : "}";
}

}  // namespace

std::string WriteJsonMap(const CanonicalMap& map) {
  std::string out = "{\"nodes\": [";
  map.ForEachNode([&out](const CanonicalMap::NodeView& node) { AppendNode(node, out); });
  out += "],\n \"edges\": [";
  map.ForEachEdge([&out](const CanonicalMap::EdgeView& edge) { AppendEdge(edge, out); });
  out += "]";

  constexpr int kOneRowPerLine = 1;  // As an indent. The default puts the whole value on one line.
  const auto add = [&out](std::string_view key, const Json& value, int indent = -1) {
    out.append(",\n \"").append(key).append("\": ").append(value.dump(indent));
  };
  const MapParts& parts = map.parts();
  add("profiles", ProfilesJson(parts.profiles));
  if (parts.up_axis != UpAxis::kZ)
    add("up_axis", parts.up_axis == UpAxis::kX ? "UP_AXIS_X" : "UP_AXIS_Y");
  if (parts.geographic) add("geographic", true);
  if (parts.link_rule) add("link", LinkJson(*parts.link_rule), kOneRowPerLine);
  if (parts.waypoint_width) add("waypoints", {{"agent_width", *parts.waypoint_width}});
  if (const Grid* grid = map.authored_grid()) add("grid", GridJson(*grid), kOneRowPerLine);
  if (!parts.floor_plan.empty()) add("floor_plan", PlanJson(parts.floor_plan));
  out += "}\n";
  return out;
}

}  // namespace signpost
