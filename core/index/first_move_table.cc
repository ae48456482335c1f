#include "core/index/first_move_table.h"

#include <array>
#include <cassert>

namespace signpost {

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
  struct Search {
    const Run* run;
    uint32_t count;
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
      search = {rows_.runs.data() + row.first_run, row.run_count,
                rows_.goals[goals[i++]].column << move_bits_ | move_mask};
      longest = std::max(longest, row.run_count);
      Prefetch(search.run + search.count / 2);
    }
    // Halve every search, without a branch on the data, until the longest is down to one run.
    for (; longest > 1; longest -= longest / 2) {
      for (Search& search : searches) {
        const uint32_t half = search.count / 2;
        search.run += half & -static_cast<uint32_t>(search.run[half] <= search.key);
        search.count -= half;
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

// Each step waits for the last. But routes mostly run straight on, so a scout runs ahead by the
// same move and asks for the rows that it passes.
std::vector<ArcIndex> FirstMoveTable::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route;
  if (!Reaches(start, goal)) return route;
  route.reserve(512);
  constexpr int kLead = 2;
  const size_t last_arc = graph_->arc_count() - 1;
  NodeIndex scout = start;
  uint32_t last_move = UINT32_MAX;

  for (NodeIndex here = start; here != goal;) {
    const Start& row = rows_.starts[here];
    Prefetch(graph_->heads().data() + Raw(row.first_arc));
    PrefetchRow(row);
    route.push_back(Lookup(here, goal));
    here = graph_->head(route.back());
    const uint32_t move = Raw(route.back()) - Raw(row.first_arc);

    const bool turned = std::exchange(last_move, move) != move;
    if (turned) scout = here;
    for (int steps = turned ? kLead : 1; steps > 0; --steps) {
      scout = graph_->head(
          ArcIndex(std::min<size_t>(Raw(rows_.starts[scout].first_arc) + move, last_arc)));
      PrefetchRow(rows_.starts[scout]);
    }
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
