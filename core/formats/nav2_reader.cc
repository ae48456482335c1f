#include "core/formats/nav2_reader.h"

#include <filesystem>

#include "core/authoring/coarsening.h"
#include "core/base/text.h"
#include "core/formats/json_fields.h"
#include "core/formats/json_reader.h"

namespace signpost {
namespace {

absl::Status ReadFeature(const TextFile& file, const JsonValue& value, GraphBuilder& builder) {
  static const JsonValue kEmpty{.kind = JsonKind::kObject, .key = {}, .text = {}, .children = {}};
  JsonFields feature(value, Fields("geometry", "properties"), JsonFields::Others::kIgnored);
  const auto member = [&](std::string_view name) -> const JsonValue& {
    return feature.Find(name) != nullptr ? *feature.Find(name) : kEmpty;
  };
  JsonFields geometry(member("geometry"), Fields("type", "coordinates"),
                      JsonFields::Others::kIgnored);
  JsonFields properties(member("properties"), Fields("id", "startid", "endid", "cost"),
                        JsonFields::Others::kIgnored);
  const auto id = [&](std::string_view name) {
    const std::optional<int64_t> number = properties.Integer(name);
    if (!number) properties.Fail(Invalid("the feature has no {}", name));
    return number.value_or(0);
  };
  const auto check = [&] {
    for (const JsonFields* fields : {&geometry, &properties}) feature.Fail(fields->status());
    return At(file.Place(value.line), feature.status());
  };
  const std::string type = Lower(geometry.Text("type"));
  if (type == "linestring" || type == "multilinestring") {
    EdgeSpec edge{id("startid"),
                  id("endid"),
                  properties.Find("cost") != nullptr ? properties.Number("cost") : std::nullopt,
                  true,
                  {properties.Text("id"), {}},
                  value.line};
    SP_RETURN_IF_ERROR(check());
    return builder.AddEdge(std::move(edge));
  }
  if (type != "point" || geometry.Items("coordinates").size() < 2)
    feature.Fail(Invalid("a feature must be a Point with coordinates, or a LineString"));
  const NodeId node = id("id");
  SP_RETURN_IF_ERROR(check());
  const absl::StatusOr<Position> position = ReadJsonPosition(*geometry.Find("coordinates"));
  SP_RETURN_IF_ERROR(At(file.Place(value.line), position.status()));
  return builder.AddNode({.id = node, .position = *position, .line = value.line});
}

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
  // These two give -1 where there is none.
  int64_t Number() {
    while (!rest_.empty() &&
           (rest_[0] == '#' || std::isspace(static_cast<unsigned char>(rest_[0])) != 0))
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

absl::Status ReadRouteGraph(const TextFile& file, const JsonValue& root, GraphBuilder& builder) {
  JsonFields fields(root, Fields("features"), JsonFields::Others::kIgnored);
  for (const JsonValue& feature : fields.Items("features"))
    SP_RETURN_IF_ERROR(ReadFeature(file, feature, builder));
  return At(file.Place(fields.line()), fields.status());
}

bool IsPgm(std::string_view bytes) {
  return (bytes.starts_with("P5") || bytes.starts_with("P2")) && bytes.size() > 2 &&
         std::isspace(static_cast<unsigned char>(bytes[2])) != 0;
}

absl::StatusOr<Grid> ReadOccupancyMap(const TextFile& file, const JsonValue& root,
                                      const MapFile& image, const GridRules& rules) {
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
  const absl::StatusOr<Position> origin = fields.Items("origin").size() == 3
                                              ? ReadJsonPosition(*fields.Find("origin"))
                                              : absl::UnknownError("");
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

  Grid grid{0,
            0,
            rules.neighbors != 4,
            rules.neighbors == 4 ? CornerCutting::kNever
                                 : rules.corner_cutting.value_or(CornerCutting::kNever),
            {resolution},
            {}};
  // Only what is known to be free is open.
  SP_RETURN_IF_ERROR(PgmReader(image).Read(grid, [&](double value, double greatest) {
    const double occupancy = mode == "raw" ? std::round(255 * value / greatest) / 100
                                           : (negate ? value : greatest - value) / greatest;
    grid.cells.push_back(occupancy < free ? 1 : Grid::kWall);
  }));
  // ROS gives the lower left corner, and z is the yaw.
  const double rise = grid.height * resolution;
  grid.frame = {origin->x - rise * std::sin(origin->z), origin->y + rise * std::cos(origin->z),
                origin->z, resolution};
  grid.DropUnusedTerrains();
  return rules.coarsen > 1 ? Coarsen(grid, {}, rules.coarsen,
                                     rules.threshold.value_or(GridRules::kUsualThreshold))
                           : grid;
}

}  // namespace signpost
