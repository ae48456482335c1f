#include "core/index/first_move_table.h"

#include <array>
#include <cassert>

namespace signpost {
namespace {

// A binary search for the last run of a row that starts at or before a column.
struct RowSearch {
  // `key` is the column, with all the bits of a move set. There is no branch on the data.
  void Halve(FirstMoveTable::Run key) {
    const uint32_t half = count / 2;
    run += half & -static_cast<uint32_t>(run[half] <= key);
    count -= half;
  }

  const FirstMoveTable::Run* run;
  uint32_t count;
};

}  // namespace

FirstMoveTable::FirstMoveTable(std::shared_ptr<const Graph> graph,
                               std::shared_ptr<const Router> labels, Rows rows)
    : graph_(std::move(graph)),
      labels_(std::move(labels)),
      rows_(std::move(rows)),
      move_bits_(MoveBits(graph_->node_count())) {}

// Without this, a binary search would wait for the row's cache lines one after another.
inline void FirstMoveTable::PrefetchRow(const Start& row) const {
  const Run* runs = rows_.runs.data() + row.first_run;
  for (uint32_t eighth = 0; eighth <= 8; ++eighth) Prefetch(runs + row.run_count * eighth / 8);
}

inline bool FirstMoveTable::Reaches(NodeIndex start, NodeIndex goal) const {
  return rows_.starts[start].component == rows_.goals[goal].component ||
         labels_->Distance(start, goal).has_value();
}

inline ArcIndex FirstMoveTable::Lookup(NodeIndex start, NodeIndex goal) const {
  const Start& row = rows_.starts[start];
  if (row.run_count == 0) return labels_->FirstArc(start, goal);
  const uint32_t move_mask = (1U << move_bits_) - 1;
  const Run key = rows_.goals[goal].column << move_bits_ | move_mask;
  // Finds the last run that starts at or before the column, without a branch on the data.
  const Run* run = &rows_.runs[row.first_run];
  for (uint32_t count = row.run_count; count > 1;) {
    const uint32_t half = count / 2;
    run += run[half] <= key ? half : 0;
    count -= half;
  }
  return ArcIndex{Raw(row.first_arc) + (*run & move_mask)};
}

std::optional<Ticks> FirstMoveTable::Distance(NodeIndex start, NodeIndex goal) const {
  return labels_->Distance(start, goal);
}

ArcIndex FirstMoveTable::FirstArc(NodeIndex start, NodeIndex goal) const {
  PrefetchRow(rows_.starts[start]);
  return Reaches(start, goal) ? Lookup(start, goal) : kNoArc;
}

// A binary search mostly waits for memory, and then mispredicts its own end. So a block of them
// take their steps together, and all take as many as the longest needs.
void FirstMoveTable::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                               std::span<ArcIndex> arcs) const {
  struct Search : RowSearch {
    Run key;
  };
  constexpr size_t kBlock = 64;
  const uint32_t move_mask = (1U << move_bits_) - 1;
  assert(goals.size() == starts.size() && arcs.size() >= starts.size());
  if (rows_.runs.empty()) return Router::FirstArcs(starts, goals, arcs);
  std::array<Search, kBlock> block;
  for (size_t first = 0; first < starts.size(); first += kBlock) {
    const std::span searches(block.data(), std::min(kBlock, starts.size() - first));
    uint32_t longest = 0;
    // Start each search at its whole row.
    for (size_t i = first; Search & search : searches) {
      const Start& row = rows_.starts[starts[i]];
      search = {{rows_.runs.data() + row.first_run, row.run_count},
                rows_.goals[goals[i++]].column << move_bits_ | move_mask};
      longest = std::max(longest, row.run_count);
      Prefetch(search.run + search.count / 2);
    }
    // Halve every search, without a branch on the data, until the longest is down to one run.
    for (; longest > 1; longest -= longest / 2) {
      for (Search& search : searches) {
        search.Halve(search.key);
        Prefetch(search.run + search.count / 2);
      }
    }
    // Read the moves. A start without a row, or a goal in another component, takes the slow way.
    for (size_t i = first; const Search& search : searches) {
      const Start& row = rows_.starts[starts[i]];
      const bool plain = row.run_count > 0 && row.component == rows_.goals[goals[i]].component;
      arcs[i] = plain ? ArcIndex{Raw(row.first_arc) + (*search.run & move_mask)}
                      : FirstArc(starts[i], goals[i]);
      if (arcs[i] != kNoArc) Prefetch(&graph_->heads()[arcs[i]]);
      ++i;
    }
  }
}

// Each step would wait for the last. But routes over a grid mostly run straight on, and the cells
// ahead follow from their ids alone. So this searches the rows of several side by side, and keeps
// their moves as far as the route does run through them.
void FirstMoveTable::FollowStraight(NodeIndex here, NodeId stride, NodeIndex goal,
                                    std::vector<ArcIndex>& route) const {
  constexpr size_t kAhead = 6;
  const Graph& graph = *graph_;
  const uint32_t move_mask = (1U << move_bits_) - 1;
  const Run key = rows_.goals[goal].column << move_bits_ | move_mask;
  const auto cell_ahead = [&, id = graph.id(here)](size_t steps) {
    const NodeIndex cell = graph.FindId(id + static_cast<NodeId>(steps) * stride);
    return cell != kNoNode ? cell : here;
  };
  std::array<NodeIndex, kAhead> cells;
  std::array<RowSearch, kAhead> searches;
  uint32_t longest = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < kAhead; ++i) {
    cells[i] = cell_ahead(i);
    if (rows_.starts[cells[i]].run_count == 0) cells[i] = here;
    const Start& row = rows_.starts[cells[i]];
    searches[i] = {rows_.runs.data() + row.first_run, row.run_count};
    longest |= row.run_count;
    for (uint32_t half = 0; half <= 2; ++half) Prefetch(searches[i].run + row.run_count * half / 2);
    Prefetch(graph.heads().data() + Raw(row.first_arc));
    Prefetch(&rows_.starts[cell_ahead(i + kAhead)]);
  }
  for (; longest > 0; longest /= 2) {
#pragma GCC unroll 8
    for (RowSearch& search : searches) search.Halve(key);
  }
  for (size_t i = 0; i < kAhead && cells[i] == here && here != goal; ++i) {
    route.push_back(ArcIndex{Raw(rows_.starts[here].first_arc) + (*searches[i].run & move_mask)});
    here = graph.head(route.back());
  }
}

std::vector<ArcIndex> FirstMoveTable::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route;
  if (!Reaches(start, goal)) return route;
  route.reserve(512);
  const Graph& graph = *graph_;
  for (NodeIndex here = start, last = start; here != goal; here = graph.head(route.back())) {
    if (graph.is_cell(here) && graph.is_cell(last) && rows_.starts[here].run_count > 0) {
      FollowStraight(here, graph.id(here) - graph.id(last), goal, route);
    } else {
      PrefetchRow(rows_.starts[here]);
      route.push_back(Lookup(here, goal));
    }
    last = route.size() > 1 ? graph.head(route[route.size() - 2]) : start;
  }
  return route;
}

void FirstMoveTable::Save(IndexFileWriter& file) const {
  file.Write(rows_.starts, rows_.goals, rows_.runs);
}

std::shared_ptr<const FirstMoveTable> FirstMoveTable::Load(std::shared_ptr<const Graph> graph,
                                                           std::shared_ptr<const Router> labels,
                                                           IndexFileReader& file) {
  Rows rows;
  if (!file.Read(rows.starts, rows.goals, rows.runs)) return nullptr;
  return std::make_shared<FirstMoveTable>(std::move(graph), std::move(labels), std::move(rows));
}

}  // namespace signpost
