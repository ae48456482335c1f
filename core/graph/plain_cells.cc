#include "core/graph/plain_cells.h"

#include <algorithm>
#include <array>

#include "core/graph/costs.h"

namespace signpost {
namespace {

bool IsPlainCell(const Costs& costs, NodeIndex cell) {
  const Graph& graph = costs.graph();
  return !costs.barred(cell) && std::ranges::all_of(graph.incoming(cell), [&](ArcIndex arc) {
    return !graph.is_grid_step(arc) || costs[arc] == graph.edge(arc).cost || costs.cuts_corner(arc);
  });
}

std::pair<int64_t, int64_t> ColumnAndRowOf(const Graph& graph, NodeIndex cell) {
  return {static_cast<int64_t>(graph.position(cell).x),
          static_cast<int64_t>(graph.position(cell).y)};
}

}  // namespace

PlainCells::PlainCells(const Costs& costs, bool as_uploaded)
    : by_row_{costs.graph().grid()->width + int64_t{2}},
      by_column_{costs.graph().grid()->height + int64_t{2}} {
  const Graph& graph = costs.graph();
  Array<size_t, uint64_t> rows(by_row_.stride * by_column_.stride / 64 + 1, 0);
  Array<size_t, uint64_t> columns = rows;
  for (const NodeIndex node : graph.nodes()) {
    if (!graph.is_cell(node)) continue;
    if (as_uploaded ? graph.move_mod(node) != 0 : !IsPlainCell(costs, node)) {
      open_but_left_out_ += costs.barred(node) ? 0 : 1;
      continue;
    }
    const auto [x, y] = ColumnAndRowOf(graph, node);
    rows[by_row_.BitOf(y, x) / 64] |= uint64_t{1} << by_row_.BitOf(y, x) % 64;
    columns[by_column_.BitOf(x, y) / 64] |= uint64_t{1} << by_column_.BitOf(x, y) % 64;
  }
  by_row_.words = SharedArray<size_t, uint64_t>(std::move(rows));
  by_column_.words = SharedArray<size_t, uint64_t>(std::move(columns));
}

PlainCells PlainCells::After(const Costs& before, const Costs& costs,
                             std::span<const NodeIndex> suspects) const {
  PlainCells after = *this;
  std::vector<std::pair<size_t, bool>> in_rows;
  std::vector<std::pair<size_t, bool>> in_columns;
  for (const NodeIndex node : suspects) {
    if (!costs.graph().is_cell(node)) continue;
    const bool is_plain = IsPlainCell(costs, node);
    const auto [x, y] = ColumnAndRowOf(costs.graph(), node);
    after.open_but_left_out_ +=
        int{!is_plain && !costs.barred(node)} - int{!Has(x, y) && !before.barred(node)};
    if (is_plain == Has(x, y)) continue;
    in_rows.emplace_back(by_row_.BitOf(y, x), is_plain);
    in_columns.emplace_back(by_column_.BitOf(x, y), is_plain);
  }
  after.by_row_.Set(std::move(in_rows));
  after.by_column_.Set(std::move(in_columns));
  return after;
}

void PlainCells::Lines::Set(std::vector<std::pair<size_t, bool>> bits) {
  std::ranges::sort(bits);
  std::vector<std::pair<size_t, uint64_t>> changes;
  for (const auto& [bit, value] : bits) {
    if (changes.empty() || changes.back().first != bit / 64)
      changes.emplace_back(bit / 64, words[bit / 64]);
    const uint64_t mask = uint64_t{1} << bit % 64;
    changes.back().second = value ? changes.back().second | mask : changes.back().second & ~mask;
  }
  words.Apply(changes);
}

bool PlainCells::AreAlong(const Position& a, const Position& b, double reach) const {
  // An index chooses the axes, since a branch would be mispredicted half of the time.
  const size_t across_axis = std::abs(b.y - a.y) > std::abs(b.x - a.x) ? 0 : 1;
  const Lines& lines = *std::array{&by_column_, &by_row_}[across_axis];
  const auto turned = [across_axis](const Position& end) {
    const std::array coordinates = {end.x, end.y};
    return Position{coordinates[1 - across_axis], coordinates[across_axis]};
  };
  return AllRowsAlong(turned(a), turned(b), reach, [&](int64_t line, int64_t first, int64_t last) {
    return lines.HasRun(line, first, last);
  });
}

}  // namespace signpost
