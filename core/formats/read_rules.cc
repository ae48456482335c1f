// ReadRules::Parse().
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/formats/map_files.h"

namespace signpost {
namespace {

// Sets `value` to 1 for the first word, and to 2 for the second.
template <class Enum>
absl::Status ParseEither(std::string_view text, std::string_view first, std::string_view second,
                         Enum& value) {
  const std::string word = FoldKeyword(text);
  if (word != FoldKeyword(first) && word != FoldKeyword(second))
    return Invalid("{} is neither {} nor {}", Quote(text), first, second);
  value = static_cast<Enum>(word == FoldKeyword(first) ? 1 : 2);
  return absl::OkStatus();
}

absl::Status ParseNumbersKind(std::string_view text, TileRules& rules) {
  constexpr std::array<std::string_view, 3> kKinds = {"tiles", "costs", "matrix"};
  const auto* const kind = std::ranges::find(kKinds, Lower(text));
  if (kind == kKinds.end()) return Invalid("{} is not tiles, costs or matrix", Quote(text));
  rules.numbers = static_cast<TileRules::Numbers>(1 + (kind - kKinds.begin()));
  return absl::OkStatus();
}

// Adds values such as "-1,5-9" to the rules.
absl::Status ParseWallValues(std::string_view text, TileRules& rules) {
  std::vector<int64_t>& values =
      rules.wall_values ? *rules.wall_values : rules.wall_values.emplace();
  if (Lower(text) == "none") return absl::OkStatus();
  for (const std::string_view word : SplitWords(text, ", ")) {
    const size_t dash = word.find('-', 1);
    const std::optional<int64_t> first = ParseInteger(word.substr(0, dash));
    const std::optional<int64_t> last =
        dash == std::string_view::npos ? first : ParseInteger(word.substr(dash + 1));
    if (!first || !last || *last < *first || *first < INT32_MIN || *last > UINT32_MAX)
      return Invalid("cannot read {}; write whole numbers like 1,5-9, or none", Quote(word));
    if (std::ssize(values) + (*last - *first) >= kMaxWallValues)
      return OverLimit("there are more than {}", Count(kMaxWallValues, "value"));
    for (int64_t value = *first; value <= *last; ++value) values.push_back(value);
  }
  return values.empty() ? Invalid("give whole numbers like 1,5-9, or none") : absl::OkStatus();
}

}  // namespace

absl::Status ReadRules::Parse(std::string_view name, std::string_view text) {
  const std::string key = FoldKeyword(name);
  if (key == "neighbors") return grid.ParseNeighbors(text);
  if (key == "cornercutting") return grid.ParseCornerCutting(text);
  for (const auto& [flag, is_set] : {std::pair("casesensitive", &case_sensitive),
                                     {"surface", &net.surface},
                                     {"navmesh", &net.navmesh},
                                     {"sightonly", &net.sight_only}}) {
    if (key != flag) continue;
    *is_set = text != "false";
    if (text.empty() || text == "true" || text == "false") return absl::OkStatus();
    return Invalid("{} is neither true nor false", Quote(text));
  }
  if (key == "legend") return grid.ParseLegend(text);
  if (key == "tilevalues") {
    GridRules read;
    SP_RETURN_IF_ERROR(read.ParseLegend(text));
    for (const auto& [character, value] : read.legend)
      grid.tile_values[character] = value.value_or(0);
    return absl::OkStatus();
  }
  if (key == "numbers") return ParseNumbersKind(text, tiles);
  if (key == "wallvalues") return ParseWallValues(text, tiles);
  if (key == "walllayer") {
    tiles.wall_layers.emplace_back(text);
    return IsUtf8(text) ? absl::OkStatus() : Invalid("{} is not UTF-8", Quote(text));
  }
  if (key == "coarsen") {
    grid.coarsen = ParseInteger(text).value_or(0);
    return grid.coarsen > 0 ? absl::OkStatus()
                            : Invalid("{} is not a number of tiles", Quote(text));
  }
  if (key == "column") {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos || !IsUtf8(text))
      return Invalid("cannot read {}; write a role and a title, like source=From", Quote(text));
    table.columns[Lower(Trim(text.substr(0, equals)))] = Trim(text.substr(equals + 1));
    return absl::OkStatus();
  }
  if (key == "direction") return ParseEither(text, "one-way", "two-way", table.direction);
  if (key == "coordinates") return ParseEither(text, "plane", "degrees", table.coordinates);
  if (key == "decimal") return ParseEither(text, "point", "comma", table.decimal);
  if (key == "hiddenrows") return ParseEither(text, "skip", "read", table.hidden_rows);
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
  if (key == "nonrackbins") {
    int choice = 0;
    SP_RETURN_IF_ERROR(ParseEither(text, "skip", "refuse", choice));
    table.skip_non_rack_bins = choice == 1;
    return absl::OkStatus();
  }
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
                                     {"maxclimb", &net.max_climb},
                                     {"agentradius", &net.agent_radius},
                                     {"agentheight", &net.agent_height},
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
