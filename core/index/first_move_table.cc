#include "core/index/first_move_table.h"

#include "core/index/index_file.h"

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

// A lookup mostly waits for memory, so each step is done for a block of them before the next step.
void FirstMoveTable::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                               std::span<ArcIndex> arcs) const {
  constexpr size_t kBlock = 32;
  for (size_t first = 0; first < starts.size(); first += kBlock) {
    const Range<size_t> block(first, std::min(first + kBlock, starts.size()));
    for (const size_t i : block) {
      Prefetch(&rows_.starts[starts[i]]);
      Prefetch(&rows_.goals[goals[i]]);
    }
    for (const size_t i : block) PrefetchRow(rows_.starts[starts[i]]);
    for (const size_t i : block) {
      arcs[i] = Reaches(starts[i], goals[i]) ? Lookup(starts[i], goals[i]) : kNoArc;
      if (arcs[i] != kNoArc) Prefetch(&graph_->heads()[arcs[i]]);
    }
  }
}

std::vector<ArcIndex> FirstMoveTable::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route;
  if (!Reaches(start, goal)) return route;
  route.reserve(256);
  for (NodeIndex here = start; here != goal; here = graph_->head(route.back())) {
    PrefetchRow(rows_.starts[here]);
    route.push_back(Lookup(here, goal));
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
