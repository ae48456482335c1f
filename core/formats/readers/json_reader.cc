#include "core/formats/readers/json_reader.h"

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr auto kMapFields = Fields("nodes", "edges", "profiles", "grid", "up_axis", "geographic",
                                   "floor_plan", "link", "waypoints", "surface", "polygons");
constexpr auto kNodeFields =
    Fields("id", "name", "position", "move_mod", "tags", "width", "aliases");
constexpr auto kPositionFields = Fields("x", "y", "z");
constexpr auto kEdgeFields = Fields("source", "target", "source_name", "target_name", "cost",
                                    "one_way", "name", "tags", "width");
constexpr auto kProfileFields = Fields("name", "avoid_tags", "tag_factors", "width", "speed");
constexpr auto kGridFields = Fields("rows", "rules", "frame");
constexpr auto kRuleFields = Fields("neighbors", "corner_cutting", "terrain_costs", "walls",
                                    "coarsen", "threshold", "tile_values");

Note ReadNote(JsonFields& fields) {
  return {fields.Text("name"), fields.Texts("tags"), fields.NumberOrZero("width")};
}

absl::StatusOr<NodeSpec> ReadNode(const JsonValue& value) {
  JsonFields fields(value, kNodeFields);
  if (const JsonValue* id = fields.Find("id");
      id != nullptr && id->kind == JsonKind::kString && !ParseNumber(id->text)) {
    return Invalid("id is {}; ids are whole numbers, so put text in \"name\" and leave the id out",
                   id->Describe());
  }
  NodeSpec node{.id = fields.Integer("id"),
                .move_mod = fields.NumberOrZero("move_mod"),
                .note = ReadNote(fields),
                .line = value.line,
                .aliases = fields.Texts("aliases")};
  SP_RETURN_IF_ERROR(fields.status());
  if (const JsonValue* position = fields.Find("position")) {
    SP_ASSIGN_OR_RETURN(node.position, ReadJsonPosition(*position));
  }
  return node;
}

EdgeEnd ReadEnd(JsonFields& fields, std::string_view field, std::string_view name_field) {
  const JsonValue* end = fields.Find(field);
  const bool named = fields.Find(name_field) != nullptr;
  if (end == nullptr && !named) fields.Fail(Invalid("the edge has no {}", field));
  if (end != nullptr && named) fields.Fail(Invalid("give {} or {}, not both", field, name_field));
  if (end == nullptr) return fields.Text(name_field);
  if (end->kind == JsonKind::kString) return IdOrName{end->text};
  return fields.Integer(field).value_or(0);
}

absl::StatusOr<EdgeSpec> ReadEdge(const JsonValue& value) {
  JsonFields fields(value, kEdgeFields);
  return fields.Result(EdgeSpec{ReadEnd(fields, "source", "source_name"),
                                ReadEnd(fields, "target", "target_name"), fields.Number("cost"),
                                fields.Flag("one_way"), ReadNote(fields), value.line});
}

absl::StatusOr<GridRules> ReadGridRules(const JsonValue& value) {
  JsonFields fields(value, kRuleFields);
  GridRules rules;
  if (fields.Integer("neighbors").value_or(0) != 0)
    fields.Fail(rules.ParseNeighbors(fields.Text("neighbors")));
  if (fields.Find("corner_cutting") != nullptr)
    fields.Fail(rules.ParseCornerCutting(fields.Text("corner_cutting")));
  fields.Fail(rules.SetLegend(fields.NumbersByName("terrain_costs"), fields.Text("walls")));
  rules.coarsen = fields.Integer("coarsen").value_or(0);
  rules.threshold = fields.Number("threshold");
  rules.tile_values = fields.NumbersByName("tile_values");
  return At("rules", fields.Result(std::move(rules)));
}

absl::StatusOr<Grid> ReadGrid(const JsonValue& value, ReaderMemory& memory, bool blocks_sight) {
  JsonFields fields(value, kGridFields);
  const std::vector<std::string> rows = fields.Texts("rows");
  SP_RETURN_IF_ERROR(fields.status());
  GridRules rules;
  if (const JsonValue* given = fields.Find("rules")) {
    SP_ASSIGN_OR_RETURN(rules, ReadGridRules(*given));
  }
  if (blocks_sight && rules.coarsen > 1)
    return Invalid("a grid that blocks sight cannot be coarsened");
  if (fields.Find("frame") == nullptr) return DrawGrid(rows, rules, memory);
  JsonFields given(*fields.Find("frame"), Fields("x", "y", "yaw", "resolution"));
  const Grid::Frame frame{given.NumberOrZero("x"), given.NumberOrZero("y"),
                          given.NumberOrZero("yaw"), given.NumberOrZero("resolution")};
  SP_RETURN_IF_ERROR(At("frame", given.status()));
  return DrawGrid(rows, rules, memory, frame);
}

absl::StatusOr<double> ReadWaypointWidth(const JsonValue& value) {
  JsonFields fields(value, Fields("agent_width"));
  return fields.Result(fields.NumberOrZero("agent_width"));
}

absl::StatusOr<LinkRule> ReadLink(const JsonValue& value, ReaderMemory& memory) {
  JsonFields fields(value, Fields("radius", "max_slope_degrees", "eye_height", "tile_size",
                                  "mesh_obj", "grid", "max_climb", "sight_only"));
  LinkRule rule;
  rule.radius = fields.Number("radius").value_or(rule.radius);
  rule.max_slope_degrees = fields.Number("max_slope_degrees").value_or(rule.max_slope_degrees);
  rule.eye_height = fields.Number("eye_height").value_or(rule.eye_height);
  rule.tile_size = fields.Number("tile_size").value_or(rule.tile_size);
  rule.max_climb = fields.Number("max_climb").value_or(kDefaultClimb);
  if (fields.Flag("sight_only")) rule.max_climb.reset();
  std::string obj = fields.Text("mesh_obj");
  SP_RETURN_IF_ERROR(fields.status());
  if (!obj.empty()) {
    SP_ASSIGN_OR_RETURN(const TextFile text, TextFile::Decode("mesh_obj", std::move(obj)));
    SP_ASSIGN_OR_RETURN(rule.mesh, ReadObj(text, memory));
  }
  if (const JsonValue* grid = fields.Find("grid")) {
    SP_ASSIGN_OR_RETURN(rule.walls, ReadGrid(*grid, memory, /*blocks_sight=*/true));
  }
  SP_RETURN_IF_ERROR(CheckLinkRule(rule));
  return rule;
}

// Reads x, y and z of each point in one list, or else a list of positions.
absl::StatusOr<std::vector<Position>> ReadPoints(std::span<const JsonValue> items) {
  std::vector<Position> points;
  const bool is_packed = !items.empty() && items[0].children.empty();
  if (is_packed && items.size() % 3 != 0)
    return Invalid("it has {}, and needs x, y and z for each point", Count(items.size(), "number"));
  for (size_t i = 0; i < items.size(); i += is_packed ? 3 : 1) {
    SP_ASSIGN_OR_RETURN(
        points.emplace_back(),
        ReadJsonPosition(is_packed ? JsonValue{.kind = JsonKind::kArray,
                                               .children = {items[i], items[i + 1], items[i + 2]}}
                                   : items[i]));
  }
  return points;
}

absl::StatusOr<SurfacePolygon> ReadPolygon(const JsonValue& value) {
  JsonFields fields(value, Fields("points", "relief"));
  SurfacePolygon polygon{.points = {}, .line = value.line};
  SP_ASSIGN_OR_RETURN(polygon.points, At("points", ReadPoints(fields.Items("points"))));
  SP_ASSIGN_OR_RETURN(polygon.relief, At("relief", ReadPoints(fields.Items("relief"))));
  return fields.Result(std::move(polygon));
}

absl::StatusOr<SurfaceSpec> ReadSurface(const JsonValue& value) {
  JsonFields fields(value, Fields("agent_radius", "agent_height", "max_climb", "max_slope_degrees",
                                  "navmesh", "exact"));
  return fields.Result(SurfaceSpec{.agent_radius = fields.NumberOrZero("agent_radius"),
                                   .agent_height = fields.NumberOrZero("agent_height"),
                                   .is_exact = fields.Flag("exact"),
                                   .max_climb = fields.Number("max_climb"),
                                   .max_slope_degrees = fields.Number("max_slope_degrees"),
                                   .is_navmesh = fields.Flag("navmesh")});
}

absl::StatusOr<FloorPlan> ReadFloorPlan(const JsonValue& value) {
  JsonFields fields(value, Fields("floors", "depots"));
  FloorPlan plan{{}, fields.Texts("depots")};
  for (const JsonValue& item : fields.Items("floors")) {
    JsonFields floor(item, Fields("name", "z", "racks", "labels"));
    plan.floors.push_back({floor.Text("name"), floor.NumberOrZero("z")});
    for (const JsonValue& shape : floor.Items("racks")) {
      JsonFields rack(shape, Fields("x", "y", "size_x", "size_y"));
      plan.floors.back().racks.push_back({rack.NumberOrZero("x"), rack.NumberOrZero("y"),
                                          rack.NumberOrZero("size_x"),
                                          rack.NumberOrZero("size_y")});
      floor.Fail(rack.status());
    }
    for (const JsonValue& shape : floor.Items("labels")) {
      JsonFields label(shape, Fields("text", "x", "y"));
      plan.floors.back().labels.push_back(
          {label.Text("text"), label.NumberOrZero("x"), label.NumberOrZero("y")});
      floor.Fail(label.status());
    }
    fields.Fail(floor.status());
  }
  SP_RETURN_IF_ERROR(fields.status());
  SP_RETURN_IF_ERROR(CheckFloorPlan(plan));
  return plan;
}

absl::StatusOr<UpAxis> ReadUpAxis(const JsonValue& value) {
  std::string axis = FoldKeyword(value.text);
  if (axis.starts_with("upaxis")) axis.erase(0, std::string_view("upaxis").size());
  if (axis == "x") return UpAxis::kX;
  if (axis == "y") return UpAxis::kY;
  if (axis == "z" || axis == "unspecified") return UpAxis::kZ;
  return Invalid("up_axis is {}; it must be \"x\", \"y\" or \"z\"", value.Describe());
}

// Adds a native JSON map to a draft: the items of its lists as they are parsed, and then the rest.
class MapReader {
 public:
  explicit MapReader(ReaderInput& in) : in_(in), file_(*in.file), draft_(in.draft) {}

  absl::Status ReadItem(const JsonValue& list, size_t index, const JsonValue& item) {
    if (index == 0) {
      SP_ASSIGN_OR_RETURN(list_,
                          At(file_.Place(list.line), JsonFields::Match(list.key, kMapFields)));
    }
    const auto add = [&](auto read, auto& to, auto add_part) {
      auto part = read(item);
      if (part.ok()) return (to.*add_part)(*std::move(part));
      return At(fmt::format("{}: {}[{}]", file_.Place(item.line), list_, index), part.status());
    };
    if (list_ == "nodes") return add(ReadNode, draft_, &MapDraft::AddNode);
    if (list_ == "edges") return add(ReadEdge, draft_, &MapDraft::AddEdge);
    if (list_ == "profiles") return add(ReadJsonProfile, draft_.spec(), &MapSpec::AddProfile);
    if (list_ == "polygons") return add(ReadPolygon, *this, &MapReader::AddPolygon);
    return absl::OkStatus();  // ReadRest objects to a list here.
  }

  absl::Status ReadRest(const JsonValue& root) {
    JsonFields fields(root, kMapFields);
    if (fields.Flag("geographic")) draft_.parts().geographic = true;
    for (const JsonValue& member : root.children) {
      if (member.key.empty() || member.key == "$schema") continue;
      SP_RETURN_IF_ERROR(
          At(file_.Place(member.line), JsonFields::Match(member.key, kMapFields).status()));
    }
    SP_RETURN_IF_ERROR(At(file_.Place(root.line), fields.status()));
    for (const std::string_view name : {"nodes", "edges", "profiles", "polygons"}) {
      const JsonValue* list = fields.Find(name);
      if (list == nullptr || list->kind == JsonKind::kArray) continue;
      return Invalid("{}: {} is {}; it must be a list", file_.Place(list->line), name,
                     list->Describe());
    }
    // Stores what `read` makes of the member `name`, if there is one.
    const auto read_part = [&](const std::string& name, auto& part, auto read,
                               auto&&... arguments) {
      const JsonValue* value = fields.Find(name);
      if (value == nullptr) return absl::OkStatus();
      auto result = read(*value, arguments...);
      if (!result.ok()) return At(file_.Place(value->line) + ": " + name, result.status());
      part = *std::move(result);
      return absl::OkStatus();
    };
    MapParts& parts = draft_.parts();
    ReaderMemory& memory = draft_.reader_memory();
    SP_RETURN_IF_ERROR(
        read_part("grid", draft_.spec().grid, ReadGrid, memory, /*blocks_sight=*/false));
    SP_RETURN_IF_ERROR(read_part("link", parts.link_rule, ReadLink, memory));
    SP_RETURN_IF_ERROR(read_part("waypoints", parts.waypoint_width, ReadWaypointWidth));
    SP_RETURN_IF_ERROR(read_part("floor_plan", parts.floor_plan, ReadFloorPlan));
    SP_RETURN_IF_ERROR(read_part("surface", parts.surface, ReadSurface));
    if (!polygons_.empty()) {
      if (!parts.surface) parts.surface.emplace();
      parts.surface->polygons = std::move(polygons_);
      parts.surface->file = file_.name();
    }
    if (const JsonValue* value = fields.Find("up_axis")) {
      in_.has_up_axis = true;
      SP_ASSIGN_OR_RETURN(parts.up_axis, At(file_.Place(value->line), ReadUpAxis(*value)));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status AddPolygon(SurfacePolygon polygon) {
    if (polygons_.size() == kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
    const size_t points = polygon.points.size() + polygon.relief.size();
    polygons_.push_back(std::move(polygon));
    return draft_.reader_memory().Add(3 * sizeof(SurfacePolygon) + 2 * points * sizeof(Position));
  }

  ReaderInput& in_;
  const TextFile& file_;
  MapDraft& draft_;
  std::string_view list_;
  std::vector<SurfacePolygon> polygons_;
};

}  // namespace

absl::StatusOr<Position> ReadJsonPosition(JsonValue value) {
  if (value.kind == JsonKind::kArray &&
      (value.children.size() == 2 || value.children.size() == 3)) {
    value.kind = JsonKind::kObject;
    for (size_t i = 0; i < value.children.size(); ++i) value.children[i].key = kPositionFields[i];
  }
  JsonFields fields(value, kPositionFields);
  const Position position{fields.NumberOrZero("x"), fields.NumberOrZero("y"),
                          fields.NumberOrZero("z")};
  return At("position", fields.Result(position));
}

absl::StatusOr<Profile> ReadJsonProfile(const JsonValue& value) {
  JsonFields fields(value, kProfileFields);
  return fields.Result(Profile{fields.Text("name"), fields.Texts("avoid_tags"),
                               fields.NumbersByName("tag_factors"), fields.NumberOrZero("width"),
                               fields.NumberOrZero("speed")});
}

absl::StatusOr<Additions> ReadJsonAdditions(const TextFile& file) {
  ReaderMemory unlimited;
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseJson(file, unlimited));
  JsonFields fields(root, Fields("nodes", "edges"));
  Additions additions;
  const auto read_all = [&](std::string_view list, auto read, auto& parts) -> absl::Status {
    for (const JsonValue& item : fields.Items(list)) {
      const std::string place =
          fmt::format("{}: {}[{}]", file.Place(item.line), list, parts.size());
      SP_ASSIGN_OR_RETURN(parts.emplace_back(), At(place, read(item)));
    }
    return absl::OkStatus();
  };
  SP_RETURN_IF_ERROR(read_all("nodes", ReadNode, additions.nodes));
  SP_RETURN_IF_ERROR(read_all("edges", ReadEdge, additions.edges));
  if (fields.status().ok()) return additions;
  return Invalid("{}: only nodes and edges can be added; {}", file.name(),
                 MessageOf(fields.status()));
}

absl::Status ReadJsonMap(ReaderInput& in) {
  MapReader reader(in);
  const auto read_item = std::bind_front(&MapReader::ReadItem, &reader);
  SP_ASSIGN_OR_RETURN(const JsonValue root,
                      StreamJson(*in.file, read_item, in.draft.reader_memory()));
  return reader.ReadRest(root);
}

}  // namespace signpost
