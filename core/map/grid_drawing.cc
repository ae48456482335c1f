#include "core/map/grid_drawing.h"

#include <algorithm>
#include <set>

#include "core/base/reader_memory.h"
#include "core/base/text.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr size_t kMaxLegendEntries = 200;

GridRules DefaultRules() {
  GridRules rules{8, CornerCutting::kNever, {}};
  for (const char* open : {".", "G", "S"}) rules.legend[open] = 1;
  for (const char* wall : {"#", "@", "O", "T", "W"}) rules.legend[wall] = std::nullopt;
  return rules;
}

absl::Status UnknownCharacter(std::string_view character, uint32_t column) {
  if (character == " ") {
    return Invalid(
        "column {}: a space is not in the legend; pass --legend space=1 if spaces are open floor, "
        "or --legend space=wall",
        column + 1);
  }
  return Invalid(
      "column {0}: {1} is not in the legend; if this is a grid, give it a cost, as in \"{2}=2\", "
      "or make it a wall, as in \"{2}=wall\"",
      column + 1, Quote(character), Printable(character));
}

// Whether the row looks like "0,1,0" or ". # .", with a separator that the legend does not know.
bool HasSeparators(std::string_view row, const GridDrawing& drawing) {
  if (row.size() < 3 || std::string_view(",;\t ").find(row[1]) == std::string_view::npos)
    return false;
  for (size_t i = 1; i < row.size(); i += 2) {
    if (row[i] != row[1] || (row[i] == ' ' && row[i - 1] == ' ')) return false;
  }
  return !drawing.Knows(row.substr(1, 1));
}

absl::Status Check(const GridRules& rules) {
  if (rules.neighbors && rules.neighbors != 4 && rules.neighbors != 8) {
    return Invalid("neighbors is {}; it must be 4 or 8", *rules.neighbors);
  }
  if (rules.legend.size() > kMaxLegendEntries) {
    return OverLimit("the legend has {} entries; the limit is {}", rules.legend.size(),
                     kMaxLegendEntries);
  }
  for (const auto& [character, cost] : rules.legend) {
    if (character.empty() || Utf8Length(character) != character.size()) {
      return Invalid("the legend's key {} is not a single character", Quote(character));
    }
    if (cost) SP_RETURN_IF_ERROR(CheckCost("the legend's cost for " + Quote(character), *cost));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status GridRules::ParseNeighbors(std::string_view text) {
  if (text != "4" && text != "8") return Invalid("neighbors is {}; it must be 4 or 8", Quote(text));
  neighbors = text == "4" ? 4 : 8;
  return absl::OkStatus();
}

absl::Status GridRules::ParseCornerCutting(std::string_view text) {
  std::string word = FoldKeyword(text);
  if (word.starts_with("cornercutting")) word.erase(0, std::string_view("cornercutting").size());
  if (word == "never" || word == "unspecified") {
    corner_cutting = CornerCutting::kNever;
  } else if (word == "oneside") {
    corner_cutting = CornerCutting::kOneSide;
  } else if (word == "always") {
    corner_cutting = CornerCutting::kAlways;
  } else {
    return Invalid("corner cutting is {}; it must be never, one-side or always", Quote(text));
  }
  return absl::OkStatus();
}

absl::Status GridRules::ParseLegend(std::string_view text) {
  const std::string_view whole = text;
  while (!(text = Trim(text)).empty()) {
    const bool is_space = Lower(text.substr(0, 5)) == "space";
    const size_t key_length = is_space ? 5 : Utf8Length(text);
    const std::string key = is_space ? " " : std::string(text.substr(0, key_length));
    text = Trim(text.substr(key_length));
    const bool has_equals = text.starts_with('=');
    text = Trim(text.substr(has_equals ? 1 : 0));
    const std::string_view value = text.substr(0, text.find_first_of(" \t\n,;"));
    const std::optional<double> cost = ParseNumber(value);
    if (!has_equals || (!cost && Lower(value) != "wall")) {
      return Invalid("cannot read the legend {}; write it like \"~=2.5 X=wall\"", Quote(whole));
    }
    if (legend.try_emplace(key, cost).first->second != cost)
      return Invalid("the legend gives {} two meanings", Quote(key));
    text.remove_prefix(std::min(text.size(), value.size() + 1));
  }
  return Check(*this);
}

absl::Status GridRules::SetLegend(const std::map<std::string, double>& terrain_costs,
                                  std::string_view walls) {
  legend = Legend(terrain_costs.begin(), terrain_costs.end());
  while (!walls.empty()) {
    const std::string wall(walls.substr(0, std::max<size_t>(Utf8Length(walls), 1)));
    if (legend[wall]) return Invalid("{} is among the walls and has a terrain cost", Quote(wall));
    walls.remove_prefix(wall.size());
  }
  return Check(*this);
}

void GridRules::Override(const GridRules& other) {
  if (other.neighbors) neighbors = other.neighbors;
  if (other.corner_cutting) corner_cutting = other.corner_cutting;
  if (other.coarsen != 0) coarsen = other.coarsen;
  if (other.threshold) threshold = other.threshold;
  for (const auto& [character, value] : other.tile_values) tile_values[character] = value;
  for (const auto& [character, cost] : other.legend) legend[character] = cost;
}

absl::StatusOr<GridDrawing> GridDrawing::Start(const GridRules& rules) {
  SP_RETURN_IF_ERROR(Check(rules));
  GridRules all = DefaultRules();
  all.Override(rules);
  if (rules.coarsen < 0 || rules.coarsen > GridRules::kMaxCoarsening)
    return Invalid("coarsen is {}; it must be from 2 to {}", rules.coarsen,
                   GridRules::kMaxCoarsening);
  if (rules.coarsen < 2 && (rules.threshold || !rules.tile_values.empty()))
    return Invalid("a threshold and tile values need a size to coarsen by");
  if (rules.threshold && !(*rules.threshold > 0 && *rules.threshold <= 1))
    return Invalid("threshold is {}; it must be above 0, and at most 1", *rules.threshold);
  for (const auto& [character, value] : rules.tile_values) {
    if (!all.legend.contains(character) || !(value >= 0 && value <= 1))
      return Invalid("the tile {} must be in the legend, and its value from 0 to 1",
                     Quote(character));
  }
  GridDrawing drawing;
  drawing.rules_ = rules;
  Grid& grid = drawing.grid_;
  grid.diagonals = all.neighbors == 8;
  if (grid.diagonals) grid.corner_cutting = all.corner_cutting.value_or(CornerCutting::kNever);

  std::set<double> costs;
  for (const auto& [character, cost] : all.legend) {
    if (cost) costs.insert(*cost == 0 ? 0 : *cost);  // Never negative zero.
  }
  grid.terrain_costs.assign(costs.begin(), costs.end());
  drawing.ascii_symbols_.fill(kUnknown);
  for (const auto& [character, cost] : all.legend) {
    const uint8_t cell = cost ? 1 + std::distance(costs.begin(), costs.find(*cost)) : Grid::kWall;
    drawing.symbols_[character] = cell;
    if (character.size() == 1) drawing.ascii_symbols_[static_cast<uint8_t>(character[0])] = cell;
  }
  return drawing;
}

absl::Status GridDrawing::AddRow(std::string_view row) {
  // Below a row without separators, one that seems to have them is a drawing such as "# # #".
  if (grid_.height == 0 && HasSeparators(row, *this)) {
    return Invalid(
        "the cells seem to be separated by {}; remove those, to leave one character a cell{}",
        Quote(row.substr(1, 1)),
        row[1] == ' ' ? ", or pass --legend space=1 if spaces are open floor" : "");
  }
  uint32_t width = 0;
  for (; !row.empty(); ++width) {
    int cell = ascii_symbols_[static_cast<uint8_t>(row[0])];
    size_t length = 1;
    if (cell == kUnknown) {
      length = std::max<size_t>(Utf8Length(row), 1);
      const std::string_view character = row.substr(0, length);
      const auto found = symbols_.find(character);
      if (found == symbols_.end()) return UnknownCharacter(character, width);
      cell = found->second;
    }
    if (grid_.cells.size() == kMaxGridCells) {
      return OverLimit("the grid has more than {}, which is the limit",
                       Count(kMaxGridCells, "cell"));
    }
    if (!rules_.tile_values.empty()) {
      const auto given = rules_.tile_values.find(std::string(row.substr(0, length)));
      values_.push_back(given != rules_.tile_values.end()
                            ? static_cast<float>(given->second)
                            : static_cast<float>(cell != Grid::kWall));
    }
    grid_.cells.push_back(cell);
    row.remove_prefix(length);
  }
  if (grid_.height > 0 && width != grid_.width) {
    return Invalid("the row has {}, but the rows above have {}", Count(width, "cell"), grid_.width);
  }
  grid_.width = width;
  ++grid_.height;
  return absl::OkStatus();
}

absl::StatusOr<Grid> GridDrawing::Finish(std::optional<Grid::Frame> frame) && {
  grid_.frame = frame;
  if (grid_.cells.empty()) return Invalid("the grid has no cells");
  return Coarsen(std::move(grid_), values_, rules_);
}

absl::StatusOr<Grid> DrawGrid(const std::vector<std::string>& rows, const GridRules& rules,
                              ReaderMemory& memory, std::optional<Grid::Frame> frame) {
  for (const std::string& row : rows) SP_RETURN_IF_ERROR(memory.Add(rules.BytesToDraw(row.size())));
  SP_ASSIGN_OR_RETURN(GridDrawing drawing, GridDrawing::Start(rules));
  for (size_t y = 0; y < rows.size(); ++y) {
    SP_RETURN_IF_ERROR(At(fmt::format("rows[{}]", y), drawing.AddRow(rows[y])));
  }
  return std::move(drawing).Finish(frame);
}

}  // namespace signpost
