// Reads VDMA's Layout Interchange Format (LIF).
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/formats/readers/nurbs.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// A trajectory that starts or ends further than this from its node is not that edge's.
constexpr double kTrajectorySlack = 0.25;

// LIF has many fields that routing does not need, so unknown ones are passed over.
JsonFields FieldsOf(const JsonValue& object) {
  static constexpr auto kUsed = Fields(
      "layouts", "origins", "layoutId", "layoutName", "layoutLevelId", "nodes", "edges", "stations",
      "nodeId", "nodeName", "nodePosition", "vehicleTypeNodeProperties", "edgeId", "startNodeId",
      "endNodeId", "vehicleTypeEdgeProperties", "vehicleTypeId", "loadRestriction", "loaded",
      "unloaded", "trajectory", "degree", "knotVector", "controlPoints", "x", "y", "weight",
      "stationId", "stationName", "interactionNodeIds", "mapId", "loadSetNames");
  return {object, kUsed, JsonFields::Others::kIgnored};
}

std::string RequiredText(JsonFields& fields, std::string_view name) {
  std::string text = fields.Text(name);
  if (text.empty()) fields.Fail(Invalid("{} is missing", name));
  return text;
}

Position ReadPlanePosition(JsonFields& fields) {
  const std::optional<double> x = fields.Number("x");
  const std::optional<double> y = fields.Number("y");
  if (!x || !y) fields.Fail(Invalid("a position needs x and y"));
  return {x.value_or(0), y.value_or(0)};
}

// Adds the layouts of a LIF file to a draft, with a profile for each type of vehicle.
class LifReader {
 public:
  LifReader(const TextFile& file, MapDraft& draft) : file_(file), draft_(draft) {}

  absl::Status Read(const JsonValue& root) && {
    JsonFields fields = FieldsOf(root);
    if (fields.Find("origins") != nullptr)
      return Invalid("{}: this is LIF 2, which has \"origins\"; export it as LIF 1.0",
                     file_.name());
    if (fields.Find("layouts") == nullptr)
      return Invalid("{}: the LIF file has no \"layouts\"", file_.name());
    // An edge may end in a later layout, and a tag depends on every vehicle type in the file.
    for (const auto step : {&LifReader::FindVehicles, &LifReader::ReadNodes,
                            &LifReader::ReadStations, &LifReader::ReadEdges})
      SP_RETURN_IF_ERROR(Each(fields, "layouts", std::bind_front(step, this)));
    SP_RETURN_IF_ERROR(At(file_.name(), fields.status()));
    RemarkOnMissingTypes();
    for (auto& [id, node] : nodes_) {
      const std::string& name = shown_names_[id];
      if (!name.empty() && name_uses_[name] == 1 && !nodes_.contains(name))
        node.aliases.push_back(name);
    }
    for (const auto& [id, node] : nodes_) Label(node, id);
    for (auto& [id, node] : nodes_) SP_RETURN_IF_ERROR(draft_.AddNode(std::move(node)));
    return kinds_.AddProfiles(draft_);
  }

 private:
  using Reader = std::function<absl::Status(JsonFields&)>;

  // `read` returns the errors that have a place, and leaves the others in its argument.
  absl::Status Each(JsonFields& parent, std::string_view name, const Reader& read) const {
    for (const JsonValue& item : parent.Items(name)) {
      JsonFields fields = FieldsOf(item);
      const absl::Status status = read(fields);
      SP_RETURN_IF_ERROR(At(file_.Place(fields.line()), fields.status()));
      SP_RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  absl::Status FindVehicles(JsonFields& layout) {
    const auto add = [this](JsonFields& property) {
      const std::string type = RequiredText(property, "vehicleTypeId");
      kinds_.all.insert(type);
      if (property.Find("loadRestriction") != nullptr)
        kinds_.all.insert({type + ":loaded", type + ":unloaded"});
      if (kinds_.all.size() > kMaxProfiles)
        property.Fail(OverLimit("the vehicle types, loaded and unloaded, make more than {}",
                                Count(kMaxProfiles, "profile")));
      return absl::OkStatus();
    };
    SP_RETURN_IF_ERROR(Each(layout, "nodes", [&](JsonFields& node) {
      nodes_list_types_ |= !node.Items("vehicleTypeNodeProperties").empty();
      return Each(node, "vehicleTypeNodeProperties", add);
    }));
    return Each(layout, "edges", [&](JsonFields& edge) {
      edges_list_types_ |= !edge.Items("vehicleTypeEdgeProperties").empty();
      return Each(edge, "vehicleTypeEdgeProperties", add);
    });
  }

  // What lists no vehicle type is for none. But some exporters never fill in those lists, and
  // reading their files so would leave no map at all.
  void RemarkOnMissingTypes() {
    if (!nodes_list_types_)
      draft_.account().Assume("any vehicle may use any node, since no node lists a vehicle type");
    if (!edges_list_types_ && has_edges_)
      draft_.account().Assume("any vehicle may use any edge, since no edge lists a vehicle type");
  }

  // Adds the profiles that the property admits. A type's own profile is for either state of load.
  absl::Status Allow(JsonFields& property, std::set<std::string>& allowed) {
    const std::string type = property.Text("vehicleTypeId");
    for (const char* state : {"loaded", "unloaded"}) {
      if (const JsonValue* restriction = property.Find("loadRestriction")) {
        JsonFields loads = FieldsOf(*restriction);
        const bool barred = loads.Find(state) != nullptr && !loads.Flag(state);
        if (const JsonValue* sets = loads.Find("loadSetNames");
            sets != nullptr && !sets->children.empty())
          draft_.account().PassOver("loadSetNames, so a loaded vehicle may carry any load");
        property.Fail(loads.status());
        if (barred) continue;
      }
      allowed.insert({type, type + ":" + state});
    }
    return absl::OkStatus();
  }

  // What a layout says of the floor that its nodes are on.
  struct LayoutLevel {
    std::string name;
    std::string level_id;
    std::string first_map_id{};
    bool has_several_maps = false;
  };

  static LayoutLevel ReadLayoutLevel(JsonFields& layout) {
    LayoutLevel level{layout.Text(layout.Text("layoutName").empty() ? "layoutId" : "layoutName"),
                      layout.Text("layoutLevelId").substr(0, kMaxTextBytes)};
    for (const JsonValue& node : layout.Items("nodes")) {
      const std::string map_id = FieldsOf(node).Text("mapId").substr(0, kMaxTextBytes);
      if (level.first_map_id.empty()) level.first_map_id = map_id;
      level.has_several_maps |= !map_id.empty() && map_id != level.first_map_id;
    }
    return level;
  }

  // LIF has no heights, so z counts the floors. Each mapId is a floor, as is each layoutLevelId;
  // but layouts that state the same level, and have one map each, are areas of one floor.
  absl::StatusOr<double> FloorOf(const LayoutLevel& layout, std::string_view node_map_id) {
    const std::string map_id(node_map_id.empty() ? layout.first_map_id
                                                 : node_map_id.substr(0, kMaxTextBytes));
    const bool map_decides = layout.has_several_maps || layout.level_id.empty();
    const auto [floor, added] =
        floors_.try_emplace({layout.level_id, map_decides ? map_id : ""}, floors_.size());
    if (floors_.size() > kMaxFloors)
      return OverLimit("the mapIds and layoutLevelIds make more than {}",
                       Count(kMaxFloors, "floor"));
    if (added)
      plan_.floors.push_back({layout.has_several_maps ? map_id : layout.name, floor->second});
    return floor->second;
  }

  absl::Status ReadNodes(JsonFields& layout) {
    const LayoutLevel level = ReadLayoutLevel(layout);
    return Each(layout, "nodes", [&](JsonFields& fields) -> absl::Status {
      const std::string id = RequiredText(fields, "nodeId");
      NodeSpec node{.note = {id, {}}, .line = fields.line()};
      const absl::StatusOr<double> floor = FloorOf(level, fields.Text("mapId"));
      fields.Fail(floor.status());
      if (const JsonValue* value = fields.Find("nodePosition")) {
        JsonFields position = FieldsOf(*value);
        node.position = ReadPlanePosition(position) + Position{0, 0, floor.value_or(0)};
        fields.Fail(position.status());
      } else {
        fields.Fail(Invalid("node {} has no nodePosition", Quote(id)));
      }
      std::set<std::string> allowed;
      SP_RETURN_IF_ERROR(Each(fields, "vehicleTypeNodeProperties",
                              [&](JsonFields& property) { return Allow(property, allowed); }));
      if (nodes_list_types_) node.note.tags = kinds_.TagsForOnly(allowed);
      if (nodes_list_types_ && allowed.empty()) {
        node.move_mod = 1;
        draft_.account().Assume(fmt::format("{}: node {} is closed, since it lists no vehicle type",
                                            file_.Place(fields.line()), Quote(id)));
      }
      fields.Fail(draft_.reader_memory().Add(BytesOf(node.note.tags)));
      shown_names_[id] = fields.Text("nodeName");
      ++name_uses_[shown_names_[id]];
      if (!nodes_.emplace(id, std::move(node)).second)
        fields.Fail(Invalid("two nodes have the nodeId {}", Quote(id)));
      return absl::OkStatus();
    });
  }

  NodeSpec* FindNode(JsonFields& fields, std::string_view field, const std::string& id) {
    if (const auto found = nodes_.find(id); found != nodes_.end()) return &found->second;
    const auto id_of = [](const auto& entry) -> const std::string& { return entry.first; };
    fields.Fail(Invalid("{} {} is not a node{}", field, Quote(id), HintAmong(id, nodes_, id_of)));
    return nullptr;
  }

  // Where labels would overlap, a page shows the first; so stations come before nodes.
  void Label(const NodeSpec& node, const std::string& text) {
    constexpr size_t kMaxLabels = 5'000;
    if (plan_.shape_count() < kMaxLabels && !text.empty())
      plan_.floors[static_cast<size_t>(node.position->z)].labels.push_back(
          {text, node.position->x, node.position->y});
  }

  absl::Status ReadStations(JsonFields& layout) {
    return Each(layout, "stations", [&](JsonFields& station) {
      const std::array names = {RequiredText(station, "stationId"), station.Text("stationName")};
      if (station.Items("interactionNodeIds").empty())
        station.Fail(Invalid("station {} has no interactionNodeIds", Quote(names[0])));
      for (const std::string& id : station.Texts("interactionNodeIds")) {
        NodeSpec* node = FindNode(station, "interactionNodeIds:", id);
        // Each of its nodes gets its names, as aliases and as a label.
        station.Fail(draft_.reader_memory().Add(2 * (names[0].size() + names[1].size())));
        if (node == nullptr || !station.status().ok()) break;
        Label(*node, names[names[1].empty() ? 0 : 1]);
        for (const std::string& name : names) {
          name_uses_[name] += 2;
          if (!name.empty() && !nodes_.contains(name)) node->aliases.push_back(name);
        }
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<double> LengthFor(JsonFields& property, const Position& from, const Position& to) {
    const JsonValue* trajectory = property.Find("trajectory");
    if (trajectory == nullptr) return Distance(from, to);
    JsonFields fields = FieldsOf(*trajectory);
    Nurbs curve;
    curve.degree = fields.Integer("degree").value_or(1);
    for (const std::string& knot : fields.Texts("knotVector"))
      curve.knots.push_back(ParseNumber(knot).value_or(-1));
    SP_RETURN_IF_ERROR(Each(fields, "controlPoints", [&](JsonFields& point) {
      const Position position = ReadPlanePosition(point);
      curve.points.push_back({position.x, position.y, point.Number("weight").value_or(1)});
      return absl::OkStatus();
    }));
    property.Fail(fields.status());
    const std::optional<Nurbs::Trace> trace = curve.Measure();
    const auto leads = [&](const Position& start, const Position& end) {
      return trace && Distance(trace->first, start) <= kTrajectorySlack &&
             Distance(trace->last, end) <= kTrajectorySlack;
    };
    // Exporters may give both directions of a lane the same curve.
    if (trace && (leads(from, to) || leads(to, from)))
      return std::max(trace->length, Distance(from, to));
    draft_.account().PassOver(
        fmt::format("{}: a trajectory that {}, so its edge costs the straight line",
                    file_.Place(trajectory->line),
                    trace ? "does not join its edge's nodes" : "is not a well-formed NURBS curve"));
    return Distance(from, to);
  }

  absl::Status ReadEdges(JsonFields& layout) {
    return Each(layout, "edges", [&](JsonFields& edge) -> absl::Status {
      const NodeSpec* start = FindNode(edge, "startNodeId", RequiredText(edge, "startNodeId"));
      const NodeSpec* end = FindNode(edge, "endNodeId", RequiredText(edge, "endNodeId"));
      if (start == nullptr || end == nullptr) return absl::OkStatus();
      const Position from{start->position->x, start->position->y};
      const Position to{end->position->x, end->position->y};
      // Vehicle types with different trajectories get an edge each.
      std::map<double, std::set<std::string>> by_length;
      SP_RETURN_IF_ERROR(
          Each(edge, "vehicleTypeEdgeProperties", [&](JsonFields& property) -> absl::Status {
            SP_ASSIGN_OR_RETURN(const double length, LengthFor(property, from, to));
            return Allow(property, by_length[length]);
          }));
      has_edges_ = true;
      std::erase_if(by_length, [](const auto& each) { return each.second.empty(); });
      if (!edges_list_types_) by_length[Distance(from, to)] = kinds_.all;
      if (by_length.empty()) {
        draft_.account().PassOver(fmt::format("{}: edge {}, which no vehicle may use",
                                              file_.Place(edge.line()),
                                              Quote(edge.Text("edgeId"))));
      } else if (start->position->z != end->position->z) {
        draft_.account().Assume("an edge between floors costs only its length in the plane");
      }
      for (const auto& [length, allowed] : by_length) {
        SP_RETURN_IF_ERROR(
            draft_.AddEdge({.source = start->note.name,
                            .target = end->note.name,
                            .cost = length,
                            .one_way = true,
                            .note = {edge.Text("edgeId"), kinds_.TagsForOnly(allowed)},
                            .line = edge.line()}));
      }
      return absl::OkStatus();
    });
  }

  const TextFile& file_;
  MapDraft& draft_;
  VehicleKinds kinds_;
  FloorPlan& plan_ = draft_.parts().floor_plan;
  bool nodes_list_types_ = false;  // Whether any node lists a vehicle type.
  bool edges_list_types_ = false;
  bool has_edges_ = false;
  std::map<std::pair<std::string, std::string>, double> floors_;  // By layoutLevelId and mapId.
  std::map<std::string, NodeSpec> nodes_;                         // By nodeId.
  std::map<std::string, std::string> shown_names_;                // Each nodeName, by nodeId.
  std::map<std::string, int> name_uses_;  // A nodeName is an alias only if it is unique.
};

}  // namespace

absl::Status ReadLif(ReaderInput& in) {
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseJson(*in.file, in.draft.reader_memory()));
  return LifReader(*in.file, in.draft).Read(root);
}

}  // namespace signpost
