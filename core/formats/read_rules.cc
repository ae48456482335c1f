// ReadRules::Parse().
#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/map_files.h"

namespace signpost {

absl::Status ReadRules::Parse(std::string_view name, std::string_view text) {
  const std::string key = FoldKeyword(name);
  if (key == "neighbors") return grid.ParseNeighbors(text);
  if (key == "cornercutting") return grid.ParseCornerCutting(text);
  if (key == "casesensitive") {
    case_sensitive = text != "false";
    if (text.empty() || text == "true" || text == "false") return absl::OkStatus();
    return Invalid("{} is neither true nor false", Quote(text));
  }
  if (key == "legend") return grid.ParseLegend(text);
  if (key == "tilevalues") return grid.ParseTileValues(text);
  if (key == "coarsen") {
    grid.coarsen = ParseInteger(text).value_or(0);
    return grid.coarsen > 0 ? absl::OkStatus()
                            : Invalid("{} is not a number of tiles", Quote(text));
  }
  if (key == "column") return table.ParseColumn(text);
  if (key == "direction") return table.ParseDirection(text);
  if (key == "coordinates") return table.ParseCoordinates(text);
  if (key == "decimal") return table.ParseDecimal(text);
  if (key == "hiddenrows") return table.ParseHiddenRows(text);
  if (key == "sheet") {
    table.sheets.emplace_back(text);
    return IsUtf8(text) ? absl::OkStatus() : Invalid("{} is not UTF-8", Quote(text));
  }
  if (key == "encoding") {
    encoding = text;
    // With a slash, iconv would take options, such as to drop what it cannot read.
    const bool is_name = std::ranges::all_of(
        text, [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; });
    return is_name ? absl::OkStatus() : Invalid("{} is no encoding's name", Quote(text));
  }
  if (key == "nonrackbins") return table.ParseNonRackBins(text);
  if (key == "upaxis") {
    const size_t axis =
        text.size() == 1 ? std::string_view("zyx").find(Lower(text)) : std::string_view::npos;
    if (axis == std::string_view::npos) return Invalid("{} is not x, y or z", Quote(text));
    net.up_axis = static_cast<UpAxis>(axis);
    return absl::OkStatus();
  }
  for (const auto& [flag, number] : {std::pair("threshold", &grid.threshold),
                                     {"link", &net.radius},
                                     {"maxslope", &net.max_slope_degrees},
                                     {"eyeheight", &net.eye_height},
                                     {"tilesize", &net.tile_size},
                                     {"waypoints", &net.waypoint_width}}) {
    if (key != flag) continue;
    *number = ParseNumber(text);
    return *number ? absl::OkStatus() : Invalid("{} is not a number", Quote(text));
  }
  return Invalid(
      "it is none of file, wait=false, or the flags with which \"signpost check\" reads a map");
}

}  // namespace signpost
