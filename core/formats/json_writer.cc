#include "core/formats/json_writer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace signpost {
namespace {

std::string Quoted(const std::string& text) { return nlohmann::json(text).dump(); }

// JavaScript and many tools round larger numbers.
std::string IdText(NodeId id) {
  return id > -(NodeId{1} << 53) && id < NodeId{1} << 53 ? std::to_string(id)
                                                         : fmt::format("\"{}\"", id);
}

// An object on one line, without the members that are at their defaults.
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
  JsonObject& Of(const Note& note) {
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
  if (rule.walls) json.Raw("grid", GridJson(*rule.walls));
  return json.Text("mesh_obj", obj).str();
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

std::string NodeJson(const Graph& graph, NodeIndex node) {
  JsonObject json;
  json.Raw("id", IdText(graph.id(node)))
      .Of(graph.note(node))
      .Number("move_mod", graph.move_mod(node));
  if (const std::optional<Position> position = graph.source_position(node))
    json.Raw("position", JsonObject()
                             .Always("x", position->x)
                             .Always("y", position->y)
                             .Number("z", position->z)
                             .str());
  std::vector<std::string> aliases;
  for (const Alias& alias : graph.aliases(node)) aliases.push_back(alias.name);
  return json.Texts("aliases", std::move(aliases)).str();
}

}  // namespace

std::string WriteJsonMap(const Graph& graph) {
  std::string json = "{\"nodes\": [";
  const auto add_item = [&](const std::string& item) {
    json.append(json.back() == '[' ? "\n  " : ",\n  ").append(item);
  };
  const auto add_member = [&](std::string_view key, const std::string& value) {
    json += fmt::format(",\n \"{}\": {}", key, value);
  };
  for (const NodeIndex node : graph.nodes()) {
    if (!graph.is_implied(node)) add_item(NodeJson(graph, node));
  }
  json += "],\n \"edges\": [";
  for (const Edge& edge : graph.listed_edges()) {
    if (edge.is_link) continue;
    JsonObject item;
    item.Raw("source", IdText(graph.id(edge.source)))
        .Raw("target", IdText(graph.id(edge.target)))
        .Always("cost", edge.cost)
        .Of(graph.note(edge));
    add_item((edge.one_way ? item.Raw("one_way", "true") : item).str());
  }
  json += "],\n \"profiles\": [";
  for (const Profile& profile : graph.profiles())
    add_item(JsonObject()
                 .Text("name", profile.name)
                 .Texts("avoid_tags", profile.avoid_tags)
                 .Numbers("tag_factors", profile.tag_factors)
                 .Number("width", profile.width)
                 .str());
  json += "]";
  if (graph.up_axis() != UpAxis::kZ)
    add_member("up_axis", graph.up_axis() == UpAxis::kX ? "\"UP_AXIS_X\"" : "\"UP_AXIS_Y\"");
  if (graph.geographic()) add_member("geographic", "true");
  if (graph.link_rule()) add_member("link", LinkJson(*graph.link_rule()));
  if (graph.open_floor())
    add_member("waypoints",
               JsonObject().Always("agent_width", graph.open_floor()->agent_width()).str());
  if (graph.source_grid() != nullptr) add_member("grid", GridJson(*graph.source_grid()));
  if (!graph.floor_plan().empty()) add_member("floor_plan", PlanJson(graph.floor_plan()));
  return json += "}\n";
}

}  // namespace signpost
