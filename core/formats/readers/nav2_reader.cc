// Reads the route graphs of ROS 2's Nav2.
#include "core/base/text.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// The parts of one GeoJSON feature that Nav2's route server reads.
struct RouteFeature {
  static constexpr auto kMetadataFields =
      Fields("speed_limit", "penalty", "abs_speed_limit", "class");

  // The members of `value` that are among `known`. An absent value is an empty object.
  static JsonFields FieldsOf(const JsonValue* value, std::span<const std::string_view> known) {
    static const JsonValue kEmpty{.kind = JsonKind::kObject};
    return {value != nullptr ? *value : kEmpty, known, JsonFields::Others::kIgnored};
  }

  explicit RouteFeature(const JsonValue& value)
      : whole(FieldsOf(&value, Fields("geometry", "properties"))),
        geometry(FieldsOf(whole.Find("geometry"), Fields("type", "coordinates"))),
        properties(FieldsOf(whole.Find("properties"), Fields("id", "frame", "startid", "endid",
                                                             "cost", "overridable", "metadata"))) {}

  bool is_node() const { return Lower(type) == "point"; }
  bool is_edge() const { return Lower(type) == "linestring" || Lower(type) == "multilinestring"; }

  NodeId Id(std::string_view name) {
    const std::optional<int64_t> id = properties.Integer(name);
    if (!id) properties.Fail(Invalid("the feature has no {}", name));
    return id.value_or(0);
  }

  // The first error of any getter.
  absl::Status status() const {
    if (!whole.status().ok()) return whole.status();
    return geometry.status().ok() ? properties.status() : geometry.status();
  }

  JsonFields whole;
  JsonFields geometry;
  JsonFields properties;
  std::string type = geometry.Text("type");
};

// Adds the features of a route graph to a draft: first its points as nodes, and then its lines.
class RouteGraphReader {
 public:
  RouteGraphReader(const TextFile& file, MapDraft& draft) : file_(file), draft_(draft) {}

  absl::Status Read(std::span<const JsonValue> features) && {
    // An edge's cost depends on its nodes, which may come after it.
    for (const JsonValue& value : features) {
      RouteFeature feature(value);
      SP_RETURN_IF_ERROR(At(file_.Place(value.line), feature.status()));
      if (feature.is_node()) {
        SP_RETURN_IF_ERROR(AddNode(feature, value.line));
      } else if (!feature.is_edge()) {
        draft_.account().PassOver(fmt::format(
            "{}: a feature {}, which is neither a Point nor a line", file_.Place(value.line),
            feature.type.empty() ? "with no geometry" : "of the type " + Quote(feature.type)));
      }
    }
    for (const JsonValue& value : features) {
      RouteFeature feature(value);
      if (feature.is_edge()) SP_RETURN_IF_ERROR(AddEdge(feature, value.line));
    }
    if (!frame_.empty() && frame_ != "map")
      draft_.account().Assume(fmt::format("positions are in the frame {}", Quote(frame_)));
    return absl::OkStatus();
  }

 private:
  absl::Status AddNode(RouteFeature& feature, uint32_t line) {
    if (feature.geometry.Items("coordinates").size() < 2)
      feature.geometry.Fail(Invalid("a Point needs coordinates"));
    const NodeId id = feature.Id("id");
    feature.properties.Fail(CheckSameFrame(feature.properties, id));
    SP_RETURN_IF_ERROR(At(file_.Place(line), feature.status()));
    const JsonValue& coordinates = *feature.geometry.Find("coordinates");
    SP_ASSIGN_OR_RETURN(const Position position,
                        At(file_.Place(line), ReadJsonPosition(coordinates)));
    SP_RETURN_IF_ERROR(draft_.reader_memory().Add(4 * sizeof(*plane_positions_.begin())));
    plane_positions_[id] = {position.x, position.y};
    return draft_.AddNode({.id = id, .position = position, .line = line});
  }

  // Nav2 moves nodes into one frame by transforms that only the running robot has. To it, a node
  // that names no frame is in "map", and one with an empty frame is in whichever the routes are.
  absl::Status CheckSameFrame(JsonFields& properties, NodeId id) {
    std::string frame = properties.Find("frame") != nullptr ? properties.Text("frame") : "map";
    if (frame.starts_with('/')) frame.erase(0, 1);
    if (frame_.empty()) frame_ = frame;
    if (frame.empty() || frame == frame_) return absl::OkStatus();
    return Invalid(
        "node {} is in the frame {}, but earlier nodes are in {}, and the file does not say how "
        "the two lie; give all coordinates in one frame, and name it in each node's \"frame\"",
        id, Quote(frame), Quote(frame_));
  }

  absl::Status AddEdge(RouteFeature& feature, uint32_t line) {
    const NodeId start = feature.Id("startid");
    const NodeId end = feature.Id("endid");
    JsonFields& properties = feature.properties;
    const bool is_fixed =
        properties.Find("overridable") != nullptr && !properties.Flag("overridable");
    EdgeSpec edge{.source = start,
                  .target = end,
                  .cost = is_fixed ? FixedCost(properties) : ScoredCost(feature, start, end),
                  .one_way = true,
                  .note = {NameOfEdge(properties), {}},
                  .line = line};
    SP_RETURN_IF_ERROR(At(file_.Place(line), feature.status()));
    return draft_.AddEdge(std::move(edge));
  }

  // Its id, which a GIS may have saved as 7.0.
  static std::string NameOfEdge(JsonFields& properties) {
    std::string id = properties.Text("id");
    if (id.ends_with(".0") && ParseNumber(id)) id.resize(id.size() - 2);
    return id;
  }

  static std::optional<double> FixedCost(JsonFields& properties) {
    const std::optional<double> cost = properties.Number("cost");
    if (!(cost.value_or(0) > 0)) {
      properties.Fail(Invalid(
          "overridable is false, so Nav2 needs a cost above 0; give one, or set overridable to "
          "true"));
    }
    return cost;
  }

  // As Nav2's DistanceScorer. Nullopt if an end is no node, which the build will refuse.
  std::optional<double> ScoredCost(RouteFeature& feature, NodeId start, NodeId end) {
    Account& account = draft_.account();
    JsonFields& properties = feature.properties;
    if (properties.Find("cost") != nullptr && properties.Number("cost") != 0.0)
      account.PassOver("the \"cost\" of edges without \"overridable\": false, as in Nav2");
    JsonFields metadata =
        RouteFeature::FieldsOf(properties.Find("metadata"), RouteFeature::kMetadataFields);
    // Only scorers that Nav2 has off by default read those after the first.
    for (const std::string_view name : std::span(RouteFeature::kMetadataFields).subspan(1)) {
      if (metadata.Find(name) != nullptr)
        account.PassOver(fmt::format("the \"{}\" of edges, as by Nav2's default scorer", name));
    }
    double speed = 1;
    if (metadata.Find("speed_limit") != nullptr) {
      speed = metadata.Number("speed_limit").value_or(1);
      if (!(speed > 0 && std::isfinite(speed)))
        metadata.Fail(Invalid("speed_limit is {}; it must be above 0, or be left out", speed));
      account.Assume(
          "an edge with a speed_limit costs its length divided by that, as by Nav2's default "
          "scorer");
    }
    properties.Fail(metadata.status());
    const auto from = plane_positions_.find(start);
    const auto to = plane_positions_.find(end);
    if (from == plane_positions_.end() || to == plane_positions_.end()) return std::nullopt;
    return Distance(from->second, to->second) / speed;
  }

  const TextFile& file_;
  MapDraft& draft_;
  absl::flat_hash_map<NodeId, Position> plane_positions_;
  std::string frame_;  // The frame that the nodes so far are in.
};

}  // namespace

absl::Status ReadRouteGraph(ReaderInput& in) {
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseJson(*in.file, in.draft.reader_memory()));
  JsonFields fields(root, Fields("features"), JsonFields::Others::kIgnored);
  const std::span<const JsonValue> features = fields.Items("features");
  SP_RETURN_IF_ERROR(At(in.file->Place(fields.line()), fields.status()));
  return RouteGraphReader(*in.file, in.draft).Read(features);
}

}  // namespace signpost
