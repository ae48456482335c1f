// Reads the route graphs and the occupancy maps of ROS 2's Nav2.
#include <absl/strings/ascii.h>

#include <filesystem>

#include "core/base/text.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

// What ROS's map savers write for space that the robot has not seen.
constexpr double kUnmappedGrey = 205;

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

// Netpbm's grey map, binary (P5) or plain (P2).
class PgmReader {
 public:
  explicit PgmReader(const MapFile& file)
      : name_(Printable(file.name)),
        plain_(file.bytes[1] == '2'),
        rest_(std::string_view(file.bytes).substr(2)) {}

  // Calls add(value, greatest) for each pixel, top row first.
  template <class Add>
  absl::Status Read(Grid& grid, const Add& add) {
    const int64_t width = Number();
    const int64_t height = Number();
    const int64_t greatest = Number();
    if (width < 1 || height < 1 || greatest < 1 || greatest > UINT16_MAX || rest_.empty())
      return Invalid("{}: the header needs a width, a height and a greatest value", name_);
    if (std::cmp_greater(height, kMaxGridCells / width))
      return OverLimit("{}: the image has more than {}", name_, Count(kMaxGridCells, "pixel"));
    grid.width = width;
    grid.height = height;
    if (!plain_) rest_.remove_prefix(1);
    for (int64_t pixel = 0; pixel < width * height; ++pixel) {
      const int64_t value = plain_ ? Number() : Sample(greatest > UINT8_MAX ? 2 : 1);
      if (value < 0 || value > greatest)
        return Invalid("{}: the image is cut short or damaged in row {} of {}", name_,
                       pixel / width + 1, height);
      add(static_cast<double>(value), static_cast<double>(greatest));
    }
    if (!Trim(rest_).empty())
      return Invalid(
          "{}: there is more than the header's {} by {} pixels; was the file saved as text?", name_,
          width, height);
    return absl::OkStatus();
  }

 private:
  // Number() and Sample() read the next value, as text or as bytes. Both return -1 if there is
  // none.
  int64_t Number() {
    while (!rest_.empty() && (rest_[0] == '#' || absl::ascii_isspace(rest_[0])))
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    return ParseInteger(digits).value_or(-1);
  }
  int64_t Sample(size_t bytes) {
    if (rest_.size() < bytes) return -1;
    int64_t value = 0;
    for (const char byte : rest_.substr(0, bytes))
      value = 256 * value + static_cast<unsigned char>(byte);
    rest_.remove_prefix(bytes);
    return value;
  }

  const std::string name_;
  const bool plain_;
  std::string_view rest_;
};

}  // namespace

absl::Status ReadRouteGraph(ReaderInput& in) {
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseJson(*in.file, in.draft.reader_memory()));
  JsonFields fields(root, Fields("features"), JsonFields::Others::kIgnored);
  const std::span<const JsonValue> features = fields.Items("features");
  SP_RETURN_IF_ERROR(At(in.file->Place(fields.line()), fields.status()));
  return RouteGraphReader(*in.file, in.draft).Read(features);
}

bool IsPgm(std::string_view bytes) {
  return (bytes.starts_with("P5") || bytes.starts_with("P2")) && bytes.size() > 2 &&
         absl::ascii_isspace(bytes[2]);
}

absl::Status ReadOccupancyMap(ReaderInput& in) {
  const TextFile& file = *in.file;
  const MapFile& image = *in.image;
  const GridRules& rules = in.grid_rules;
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseYaml(file, in.draft.reader_memory()));
  SP_RETURN_IF_ERROR(in.draft.reader_memory().Add(rules.BytesToDraw(image.bytes.size())));
  JsonFields fields(
      root,
      Fields("image", "mode", "resolution", "origin", "negate", "occupied_thresh", "free_thresh"),
      JsonFields::Others::kIgnored);
  absl::Status range;
  const auto number = [&](std::string_view name, double least, double most) {
    const std::optional<double> value = fields.Number(name);
    if (!value)
      fields.Fail(Invalid("{} is required, as a number from {:g} to {:g}", name, least, most));
    if (value && !(*value >= least && *value <= most))
      range.Update(
          At(file.Place(fields.Find(name)->line),
             Invalid("{} is {}; it must be from {:g} to {:g}", name, *value, least, most)));
    return value.value_or(0);
  };
  const double resolution = number("resolution", 1e-6, 1e6);
  const double occupied = number("occupied_thresh", 0, 1);
  const double free = number("free_thresh", 0, occupied);
  const bool negate = fields.Flag("negate");
  const std::string mode = Lower(fields.Text("mode"));
  if (!mode.empty() && mode != "trinary" && mode != "scale" && mode != "raw")
    fields.Fail(Invalid("mode is {}; it must be trinary, scale or raw", Quote(mode)));
  absl::StatusOr<Position> origin = Invalid("it is missing");
  if (fields.Items("origin").size() == 3) origin = ReadJsonPosition(*fields.Find("origin"));
  if (!origin.ok()) fields.Fail(Invalid("origin is required, as [x, y, yaw]"));
  SP_RETURN_IF_ERROR(At(file.Place(fields.line()), fields.status()));
  SP_RETURN_IF_ERROR(range);
  const std::string named =
      fields.Text("image").substr(fields.Text("image").find_last_of("/\\") + 1);
  if (Lower(named) != Lower(std::filesystem::path(image.name).filename().string()))
    return Invalid("{}: image is {}, but the image given is {}", file.name(), Quote(named),
                   Quote(image.name));
  if (!rules.legend.empty() || !rules.tile_values.empty())
    return Invalid("{}: an occupancy map takes no legend or tile values", file.name());
  SP_RETURN_IF_ERROR(GridDrawing::Start(rules).status());

  Grid grid{.diagonals = rules.neighbors != 4, .terrain_costs = {resolution}};
  if (grid.diagonals) grid.corner_cutting = rules.corner_cutting.value_or(CornerCutting::kNever);
  // Only what is known to be free is open. Some savers write a free_thresh of 0.25, which their
  // own grey for unmapped space is below.
  const bool grey_is_unmapped = !negate && (mode.empty() || mode == "trinary");
  size_t unmapped_below_threshold = 0;
  SP_RETURN_IF_ERROR(PgmReader(image).Read(grid, [&](double value, double greatest) {
    const double occupancy = mode == "raw" ? std::round(255 * value / greatest) / 100
                                           : (negate ? value : greatest - value) / greatest;
    const bool is_unmapped = grey_is_unmapped && 255 * value == kUnmappedGrey * greatest;
    if (is_unmapped && occupancy <= free) ++unmapped_below_threshold;
    grid.cells.push_back(occupancy <= free && !is_unmapped ? 1 : Grid::kWall);
  }));
  if (unmapped_below_threshold > 0) {
    in.draft.account().Assume(fmt::format(
        "grey 205 is unmapped space and so a wall, in {}, although free_thresh would open it; if "
        "it is floor, write \"mode: scale\" in {}",
        Count(unmapped_below_threshold, "pixel"), file.name()));
  }
  // ROS gives the lower left corner, and z is the yaw.
  const double rise = grid.height * resolution;
  grid.frame = {origin->x - rise * std::sin(origin->z), origin->y + rise * std::cos(origin->z),
                origin->z, resolution};
  in.draft.spec().grid = Coarsen(std::move(grid), {}, rules);
  return absl::OkStatus();
}

}  // namespace signpost
