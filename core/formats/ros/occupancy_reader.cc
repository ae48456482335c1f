#include "core/formats/ros/occupancy_reader.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/formats/numbers/cell_costs.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/ros/grey_image.h"
#include "core/formats/text/file_names.h"
#include "core/formats/text/json_fields.h"

namespace signpost {
namespace {

// What ROS's map savers write for space that the robot has not seen.
constexpr double kUnmappedGrey = 205;

// What the YAML file of a map or a mask says.
struct OccupancySettings {
  // From 0 for free to 1 for occupied; nullopt for a pixel that is marked as unknown.
  std::optional<double> OccupancyOf(const GreyPixel& pixel) const {
    if (mode == "raw") {
      const double percent = std::round(255 * pixel.value / pixel.greatest);
      return percent <= 100 ? std::optional(percent / 100) : std::nullopt;
    }
    if (!pixel.is_opaque) return std::nullopt;
    return (negate ? pixel.value : pixel.greatest - pixel.value) / pixel.greatest;
  }

  std::string image;
  std::string mode;
  bool negate = false;
  double resolution = 0;
  double occupied = 0;
  double free = 0;
  Position origin;  // Of the lower left corner. Its z is the yaw.
};

absl::StatusOr<OccupancySettings> ReadOccupancySettings(const TextFile& file,
                                                        ReaderMemory& memory) {
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseYaml(file, memory));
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
  OccupancySettings settings;
  settings.image = fields.Text("image");
  if (settings.image.empty()) fields.Fail(Invalid("image is required, as the name of a file"));
  settings.resolution = number("resolution", 1e-6, 1e6);
  settings.occupied = number("occupied_thresh", 0, 1);
  settings.free = number("free_thresh", 0, settings.occupied);
  settings.negate = fields.Flag("negate");
  settings.mode = Lower(fields.Text("mode"));
  if (settings.mode.empty()) settings.mode = "trinary";
  if (!IsWordOf(settings.mode, "trinary scale raw"))
    fields.Fail(Invalid("mode is {}; it must be trinary, scale or raw", Quote(settings.mode)));
  absl::StatusOr<Position> origin = Invalid("it is missing");
  if (fields.Items("origin").size() == 3) origin = ReadJsonPosition(*fields.Find("origin"));
  if (!origin.ok()) fields.Fail(Invalid("origin is required, as [x, y, yaw]"));
  SP_RETURN_IF_ERROR(At(file.Place(fields.line()), fields.status()));
  SP_RETURN_IF_ERROR(range);
  settings.origin = *origin;
  return settings;
}

std::string_view WhyNoCellIsClosed(const Grid& mask, bool lies_over_a_wall) {
  if (std::ranges::count(mask.cells, Grid::kWall) == 0)
    return "none of its pixels is occupied; check its negate, mode and occupied_thresh";
  if (lies_over_a_wall)
    return "all that it covers is closed already; check its origin and resolution";
  return "its occupied pixels miss the map's cells; check its origin and resolution";
}

// Makes one grid of a map and its masks.
class OccupancyReader {
 public:
  explicit OccupancyReader(ReaderInput& in)
      : in_(in), memory_(in.draft.reader_memory()), account_(in.draft.account()) {}

  absl::Status Read() && {
    SP_ASSIGN_OR_RETURN(Grid grid, ReadFloor(*in_.file));
    for (const TextFile& mask : in_.companions) SP_RETURN_IF_ERROR(ApplyMask(mask, grid));
    for (const MapFile& image : in_.images) {
      if (!used_.contains(&image))
        return Invalid("{}: no YAML file names this image; if it is a mask, give its YAML file too",
                       Printable(image.name));
    }
    return At(in_.file->name(), SetGrid(std::move(grid), in_));
  }

 private:
  absl::StatusOr<const MapFile*> FindImage(const TextFile& yaml, const std::string& path) {
    const std::string_view named = BaseName(path);
    const auto is_named = [&](const MapFile& each) { return NamesSameFile(each.name, named); };
    const auto image = std::ranges::find_if(in_.images, is_named);
    if (image == in_.images.end() && in_.images.size() == 1 && used_.empty())
      return Invalid("{}: image is {}, but the image given is {}", yaml.name(), Quote(named),
                     Quote(in_.images[0].name));
    if (image == in_.images.end())
      return Invalid("{}: this goes with its image {}, which must be PGM or PNG; give both",
                     yaml.name(), Quote(named));
    if (!used_.insert(&*image).second || std::ranges::count_if(in_.images, is_named) > 1)
      return Invalid("{}: another image is named {} too; rename one", yaml.name(), Quote(named));
    return &*image;
  }

  // The grid lies where the settings put it in the world.
  absl::StatusOr<Grid> ReadPixels(const TextFile& yaml, const OccupancySettings& settings,
                                  const CellOfPixel& cell_of) {
    SP_ASSIGN_OR_RETURN(const MapFile* image, FindImage(yaml, settings.image));
    SP_ASSIGN_OR_RETURN(Grid grid,
                        (IsPng(image->bytes) ? ReadPng : ReadPgm)(*image, cell_of, memory_));
    const Position& origin = settings.origin;
    const double rise = grid.height * settings.resolution;
    grid.frame = {origin.x - rise * std::sin(origin.z), origin.y + rise * std::cos(origin.z),
                  origin.z, settings.resolution};
    grid.terrain_costs = {settings.resolution};
    return grid;
  }

  // Only what is known to be free is open. Some savers write a free_thresh of 0.25, which their
  // own grey for unmapped space is below.
  absl::StatusOr<Grid> ReadFloor(const TextFile& yaml) {
    SP_ASSIGN_OR_RETURN(const OccupancySettings settings, ReadOccupancySettings(yaml, memory_));
    const bool grey_is_unmapped = !settings.negate && settings.mode == "trinary";
    size_t unmapped = 0;
    size_t transparent = 0;
    absl::StatusOr<Grid> grid = ReadPixels(yaml, settings, [&](const GreyPixel& pixel) -> uint8_t {
      const std::optional<double> occupancy = settings.OccupancyOf(pixel);
      if (!occupancy && settings.mode != "raw") ++transparent;
      if (!occupancy || *occupancy > settings.free) return Grid::kWall;
      if (!grey_is_unmapped || 255 * pixel.value != kUnmappedGrey * pixel.greatest) return 1;
      ++unmapped;
      return Grid::kWall;
    });
    if (unmapped > 0) {
      account_.Assume(fmt::format(
          "grey 205 is unmapped space and so a wall, in {}, although free_thresh would open it; if "
          "it is floor, write \"mode: scale\" in {}",
          Count(unmapped, "pixel"), yaml.name()));
    }
    if (transparent > 0)
      account_.Assume(fmt::format("what is not opaque is unknown space and so a wall, in {}",
                                  Count(transparent, "pixel")));
    return grid;
  }

  // As Nav2's KeepoutFilter, which looks up the middle of each cell in the mask. So the mask may
  // have another size, origin and resolution.
  absl::Status ApplyMask(const TextFile& yaml, Grid& grid) {
    SP_ASSIGN_OR_RETURN(const OccupancySettings settings, ReadOccupancySettings(yaml, memory_));
    const double least_barred = settings.mode == "raw" ? 1 : settings.occupied;
    size_t shaded = 0;
    const auto cell_of = [&](const GreyPixel& pixel) -> uint8_t {
      const std::optional<double> occupancy = settings.OccupancyOf(pixel);
      if (occupancy >= least_barred) return Grid::kWall;
      if (occupancy > (settings.mode == "raw" ? 0 : settings.free)) ++shaded;
      return 1;
    };
    SP_ASSIGN_OR_RETURN(const Grid mask, ReadPixels(yaml, settings, cell_of));
    size_t closed = 0;
    bool lies_over_a_wall = false;
    for (NodeId cell = 0; grid.HasCell(cell); ++cell) {
      const std::optional<NodeId> pixel =
          mask.CellAround(mask.frame->ToCell(grid.frame->ToWorld(grid.PositionOf(cell))));
      if (!pixel || mask.IsOpen(*pixel)) continue;
      if (grid.IsOpen(cell)) {
        grid.cells[cell] = Grid::kWall;
        ++closed;
      } else {
        lies_over_a_wall = true;
      }
    }
    if (closed == 0)
      return Invalid("{}: this keep-out mask closes no cell, since {}, or leave it out",
                     yaml.name(), WhyNoCellIsClosed(mask, lies_over_a_wall));
    account_.Assume(fmt::format("{} is a keep-out mask, as its name says; it closes {}",
                                yaml.name(), Count(closed, "cell")));
    if (shaded > 0)
      account_.PassOver(fmt::format("{}: {} between free and occupied, where cells stay open",
                                    yaml.name(), Count(shaded, "pixel")));
    return absl::OkStatus();
  }

  ReaderInput& in_;
  ReaderMemory& memory_;
  Account& account_;
  std::set<const MapFile*> used_;
};

}  // namespace

absl::Status ReadOccupancyMap(ReaderInput& in) { return OccupancyReader(in).Read(); }

bool IsNamedAsKeepOutMask(std::string_view file_name) {
  const std::string name = FoldKeyword(BaseName(file_name));
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  // Nav2's other filters have masks too, which bar nothing.
  return has("keepout") || (has("mask") && !has("speed") && !has("binary"));
}

std::string ImageNamedBy(const TextFile& yaml, ReaderMemory& memory) {
  const absl::StatusOr<OccupancySettings> settings = ReadOccupancySettings(yaml, memory);
  return settings.ok() ? settings->image : "";
}

}  // namespace signpost
