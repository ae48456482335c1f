// Reads the waypoint tables of Bot Warfare.
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/formats/sheets/sheet.h"

namespace signpost {
namespace {

std::optional<Position> SpacedPosition(std::string_view text) {
  const std::vector<std::string_view> words = SplitWords(text, " ");
  if (words.size() != 3) return std::nullopt;
  const auto [x, y, z] =
      std::array{ParseNumber(words[0]), ParseNumber(words[1]), ParseNumber(words[2])};
  return x && y && z ? std::optional(Position{*x, *y, *z}) : std::nullopt;
}

// Returns the delimiter with which the file starts as a table of waypoints does, or 0 if there is
// none.
char WaypointDelimiter(const TextFile& file) {
  for (const char delimiter : {',', ';', '\t'}) {
    const absl::StatusOr<Sheet> top = ReadCsv(file, delimiter, 2);
    if (top.ok() && top->row_count() == 2 && top->width(0) == 1 && ParseInteger(top->cell(0, 0)) &&
        SpacedPosition(top->cell(1, 0)))
      return delimiter;
  }
  return 0;
}

}  // namespace

bool LooksLikeWaypointTable(const TextFile& file) { return WaypointDelimiter(file) != 0; }

absl::Status ReadWaypointTable(ReaderInput& in) {
  const TextFile& file = *in.file;
  SP_RETURN_IF_ERROR(in.draft.reader_memory().Add(32 * file.text().size()));
  SP_ASSIGN_OR_RETURN(const Sheet sheet, ReadCsv(file, WaypointDelimiter(file)));
  const int64_t count = ParseInteger(sheet.cell(0, 0)).value_or(0);
  if (std::cmp_not_equal(count, sheet.row_count() - 1))
    return Invalid("{}: the file ends after {}, but its first line says {}",
                   sheet.Place(sheet.row_count() - 1), Count(sheet.row_count() - 1, "waypoint"),
                   count);
  std::map<std::pair<NodeId, NodeId>, uint32_t> arcs;  // With their lines.
  for (NodeId id = 0; id < count; ++id) {
    const size_t row = id + 1;
    const std::optional<Position> position = SpacedPosition(sheet.cell(row, 0));
    if (!position || sheet.cell(row, 2).empty())
      return Invalid("{}: a row needs \"x y z\", its neighbours and its type", sheet.Place(row));
    SP_RETURN_IF_ERROR(in.draft.AddNode({.id = id,
                                         .position = position,
                                         .note = {"", {Lower(sheet.cell(row, 2))}},
                                         .line = sheet.line(row)}));
    for (const std::string_view text : SplitWords(sheet.cell(row, 1), " ")) {
      const NodeId neighbor = ParseInteger(text).value_or(-1);
      if (neighbor < 0 || neighbor >= count)
        return Invalid("{}: the neighbour {} is not a waypoint from 0 to {}", sheet.Place(row),
                       Quote(text), count - 1);
      arcs.emplace(std::pair(id, neighbor), sheet.line(row));
    }
  }
  for (const auto& [ends, line] : arcs) {
    const bool both_ways = arcs.contains({ends.second, ends.first});
    if (both_ways && ends.first > ends.second) continue;
    SP_RETURN_IF_ERROR(in.draft.AddEdge(
        {.source = ends.first, .target = ends.second, .one_way = !both_ways, .line = line}));
  }
  return absl::OkStatus();
}

}  // namespace signpost
