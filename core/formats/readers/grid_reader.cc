// Reads grids that are drawn as text, with or without a Moving AI header.
#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"

namespace signpost {
namespace {

struct Header {
  std::optional<int64_t> width;
  std::optional<int64_t> height;
  GridRules rules;
};

// Returns false if the line is no setting.
absl::StatusOr<bool> ReadSetting(std::string_view line, Header& header) {
  const size_t key_end = std::min(line.find_first_of(" \t:=,;"), line.size());
  const std::string key = FoldKeyword(line.substr(0, key_end));
  const std::string_view value = Trim(line.substr(std::min(key_end + 1, line.size())));
  const bool repeated = (key == "width" && header.width) || (key == "height" && header.height) ||
                        (key.starts_with("neighbo") && header.rules.neighbors) ||
                        (key == "cornercutting" && header.rules.corner_cutting);
  if (repeated) return Invalid("{} is given twice", Quote(line.substr(0, key_end)));
  if (key == "type") {
    if (Lower(value) != "octile")
      return Invalid("the type is {}; only \"octile\" is known", Quote(value));
  } else if (key == "width" || key == "height") {
    std::optional<int64_t>& size = key == "width" ? header.width : header.height;
    size = ParseInteger(value);
    if (size.value_or(0) <= 0)
      return Invalid("{} is {}; it must be a positive whole number", key, Quote(value));
  } else if (key == "neighbors" || key == "neighbours") {
    SP_RETURN_IF_ERROR(header.rules.ParseNeighbors(value));
  } else if (key == "cornercutting") {
    SP_RETURN_IF_ERROR(header.rules.ParseCornerCutting(value));
  } else if (key == "legend") {
    SP_RETURN_IF_ERROR(header.rules.ParseLegend(value));
  } else {
    return false;
  }
  return true;
}

bool EndsHeader(std::string_view line) {
  line = Trim(line);
  return line.size() == 3 && Lower(line) == "map";
}

bool HasHeader(LineReader lines) {
  while (lines.Next()) {
    if (EndsHeader(lines.line())) return true;
  }
  return false;
}

absl::StatusOr<Header> ReadHeader(LineReader& lines) {
  Header header;
  bool settings_began = false;
  while (lines.Next() && !EndsHeader(lines.line())) {
    const std::string_view line = Trim(lines.line());
    const absl::StatusOr<bool> is_setting = ReadSetting(line, header);
    SP_RETURN_IF_ERROR(lines.Here(is_setting.status()));
    settings_began |= *is_setting;
    if (*is_setting || line.empty() || line.starts_with('#') || line.starts_with("//")) continue;
    // A title may stand above the settings, but a mistyped setting must not pass for one.
    constexpr std::array kKeys = {"width", "height", "neighbors", "corner-cutting", "legend"};
    const std::string hint = HintAmong(line.substr(0, line.find_first_of(" \t")), kKeys);
    if (settings_began || !hint.empty())
      return lines.Here(Invalid("{} is not a setting of a grid{}", Quote(line), hint));
  }
  return header;
}

absl::Status ReadRows(LineReader& lines, const Header& header, GridDrawing& drawing) {
  const bool space_is_a_cell = drawing.Knows(" ");
  bool after_gap = false;
  while (lines.Next()) {
    const std::string_view row =
        space_is_a_cell ? lines.line()
                        : lines.line().substr(0, lines.line().find_last_not_of(" \t") + 1);
    after_gap |= row.empty() && drawing.height() > 0;
    if (row.empty()) continue;
    if (after_gap && space_is_a_cell && !header.height) {
      return lines.Here(
          Invalid("there is an empty line above this row; if it is a row of spaces, put them back, "
                  "and otherwise remove it"));
    }
    if (Header ignored; drawing.height() == 0 && ReadSetting(row, ignored).value_or(true)) {
      return lines.Here(Invalid("a grid's settings must be followed by a line that says \"map\""));
    }
    if (header.height == drawing.height()) {
      return lines.Here(
          Invalid("there are more rows than the header's height of {}", drawing.height()));
    }
    // Spaces that fill a row up to the width of those above are cells, so they need a legend.
    const bool fills_up = std::cmp_equal(lines.line().size(), drawing.width()) &&
                          std::ranges::none_of(row, [](uint8_t c) { return c >= 0x80; });
    SP_RETURN_IF_ERROR(lines.Here(drawing.AddRow(fills_up ? lines.line() : row)));
    if (header.width && header.width != drawing.width()) {
      return lines.Here(Invalid("the row has {}, but the header's width is {}",
                                Count(drawing.width(), "cell"), *header.width));
    }
  }
  if (header.height && header.height != drawing.height()) {
    return lines.Here(Invalid("the file ends after {}, but the header's height is {}",
                              Count(drawing.height(), "row"), *header.height));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Grid> ReadGridFile(const TextFile& file, const GridRules& rules,
                                  ReaderMemory& memory) {
  SP_RETURN_IF_ERROR(memory.Add(rules.BytesToDraw(file.text().size())));
  LineReader lines(file);
  Header header;
  if (HasHeader(lines)) {
    SP_ASSIGN_OR_RETURN(header, ReadHeader(lines));
  }
  header.rules.Override(rules);
  SP_ASSIGN_OR_RETURN(GridDrawing drawing, GridDrawing::Start(header.rules));
  SP_RETURN_IF_ERROR(ReadRows(lines, header, drawing));
  return At(file.name(), std::move(drawing).Finish());
}

absl::Status ReadGridMap(ReaderInput& in) {
  if (Lower(in.file->text().substr(0, 8)) == "version ")
    return Invalid("{}: this is a Moving AI scenario; give the .map file instead", in.file->name());
  SP_ASSIGN_OR_RETURN(in.draft.spec().grid,
                      ReadGridFile(*in.file, in.grid_rules, in.draft.reader_memory()));
  return absl::OkStatus();
}

}  // namespace signpost
