#include "core/formats/numbers/number_reader.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/numbers/cell_costs.h"

namespace signpost {
namespace {

using Numbers = TileRules::Numbers;

// As pandas labels the rows and columns of any array.
bool CountsFromZero(const std::vector<std::string>& labels) {
  int64_t next = 0;
  return std::ranges::all_of(labels, [&](const auto& label) { return ParseId(label) == next++; });
}

bool HasNamedColumns(const NumberRows& rows) {
  return !CountsFromZero(rows.column_labels) || !CountsFromZero(rows.row_labels);
}

ValuesSeen FiniteValuesOf(const NumberRows& rows) {
  ValuesSeen seen;
  for (const double value : rows.values) {
    if (value != kWallCost) seen.Add(value);
  }
  return seen;
}

void MarkWalls(const std::vector<int64_t>& wall_values, NumberRows& rows) {
  const std::set<double> walls(wall_values.begin(), wall_values.end());
  for (double& value : rows.values) {
    if (walls.contains(value)) value = kWallCost;
  }
}

// A matrix is square, which shows whether it has a header.
bool IsSquareBelowHeader(const NumberRows& rows) {
  return rows.may_have_header && rows.height() == rows.width + 1;
}

// `rows` has its walls marked.
absl::StatusOr<Numbers> KindOfNumbers(const NumberRows& rows, ReaderInput& in) {
  const TileRules& rules = in.tile_rules;
  if (rules.numbers != Numbers::kUnset) return rules.numbers;
  if (HasNamedColumns(rows)) return Numbers::kMatrix;
  const ValuesSeen open = FiniteValuesOf(rows);
  if (rules.wall_values && !open.has_several()) {
    in.draft.account().Assume(
        "the numbers are tiles, and each open one costs 1; if not, give --numbers");
    return Numbers::kTiles;
  }
  return Invalid(
      "{}: this is {} by {} bare numbers ({}{}); if they are a grid's tiles give {}, and if they "
      "are the costs of its cells --numbers costs{}. A table of edges needs a header, such as "
      "source,target,cost",
      in.file->name(), rows.width, rows.height(), rules.wall_values ? "walls and " : "",
      open.Describe(),
      rules.wall_values ? "--numbers tiles"
                        : "--numbers tiles --wall-values N, with the numbers that are walls",
      rows.width == rows.height() || IsSquareBelowHeader(rows)
          ? "; for an adjacency matrix give --numbers matrix"
          : "");
}

absl::Status CheckCellCosts(const NumberRows& rows, const ReaderInput& in) {
  for (size_t i = 0; i < rows.values.size(); ++i) {
    const double value = rows.values[i];
    if (value > 0 || (value == 0 && in.tile_rules.wall_values)) continue;
    return Invalid("{}: column {}: {}", in.file->Place(rows.lines[i / rows.width]),
                   i % rows.width + 1,
                   value == 0 ? "0 could be a wall, or floor that costs nothing; give "
                                "--wall-values 0 or --wall-values none"
                              : fmt::format("{0} is no cost; if it is a wall, give "
                                            "--wall-values={0}",
                                            value));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadNumbers(ReaderInput& in) {
  const std::string& name = in.file->name();
  const TileRules& rules = in.tile_rules;
  Account& account = in.draft.account();
  if (!rules.wall_layers.empty()) return Invalid("{}: --wall-layer is for Tiled maps", name);
  if (in.table_rules != TableRules{.columns = {},
                                   .direction = in.table_rules.direction,
                                   .decimal = in.table_rules.decimal})
    return Invalid("{}: of the rules for tables, numbers take only --direction and --decimal",
                   name);
  SP_ASSIGN_OR_RETURN(NumberRows rows,
                      ReadNumberRows(*in.file, in.table_rules.decimal, in.draft.reader_memory()));
  const bool has_gaps = std::ranges::count(rows.values, kWallCost) > 0;
  if (rules.wall_values) MarkWalls(*rules.wall_values, rows);
  SP_ASSIGN_OR_RETURN(const Numbers kind, KindOfNumbers(rows, in));
  if (kind == Numbers::kMatrix) {
    if (IsSquareBelowHeader(rows)) TakeFirstRowAsHeader(rows);
    return ReadAdjacencyMatrix(rows, in);
  }

  if (rows.may_have_header)
    return Invalid(
        "{}: this row counts from 0, as the header that pandas writes does; if it is one, remove "
        "it or save with header=False, and if it is cells write its first as 0.0",
        in.file->Place(rows.lines[0]));
  if (in.table_rules.direction != TableRules::Direction::kUnset)
    return Invalid("{}: a grid takes no --direction", name);
  if (!rows.row_labels.empty() && HasNamedColumns(rows) && ParseNumber(rows.column_labels[0]))
    return Invalid(
        "{}: the first row and column look like labels; remove them, or if they are cells write "
        "\"inf\" in the first",
        name);
  if (kind == Numbers::kCosts) {
    SP_RETURN_IF_ERROR(CheckCellCosts(rows, in));
  } else if (!rules.wall_values) {
    return Invalid("{}: the tiles are {}; say which are walls with --wall-values N, or none", name,
                   FiniteValuesOf(rows).Describe());
  } else {
    std::ranges::replace_if(rows.values, [](double value) { return value != kWallCost; }, 1);
  }
  account.SetFormat(kind == Numbers::kCosts ? "a grid of costs" : "a grid of numbered tiles");
  if (has_gaps) account.Assume("a cell without a finite number is a wall");
  if (!rows.column_labels.empty()) account.PassOver(name + ": the labels of the rows and columns");
  return At(name, SetGridOfCosts(rows.width, rows.values, in));
}

}  // namespace signpost
