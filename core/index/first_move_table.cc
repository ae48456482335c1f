#include "core/index/first_move_table.h"

#include "core/index/index_file.h"

namespace signpost {

FirstMoveTable::FirstMoveTable(std::shared_ptr<const Graph> graph,
                               std::shared_ptr<const Router> labels, Rows rows)
    : graph_(std::move(graph)),
      labels_(std::move(labels)),
      rows_(std::move(rows)),
      move_bits_(MoveBits(graph_->node_count())) {}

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
  return Reaches(start, goal) ? Lookup(start, goal) : kNoArc;
}

// A lookup mostly waits for memory, so each one first asks for what later ones will need.
void FirstMoveTable::FirstArcs(std::span<const NodeIndex> starts, std::span<const NodeIndex> goals,
                               std::span<ArcIndex> arcs) const {
  constexpr size_t kRowsAhead = 8;
  constexpr size_t kRecordsAhead = 16;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (i + kRecordsAhead < starts.size()) {
      __builtin_prefetch(&rows_.starts[starts[i + kRecordsAhead]]);
      __builtin_prefetch(&rows_.goals[goals[i + kRecordsAhead]]);
    }
    if (i + kRowsAhead < starts.size()) {
      const Start& row = rows_.starts[starts[i + kRowsAhead]];
      const Run* runs = rows_.runs.data() + row.first_run;
      for (uint32_t quarter = 0; quarter <= 4; ++quarter) {
        __builtin_prefetch(runs + row.run_count * quarter / 4);
      }
    }
    arcs[i] = FirstArc(starts[i], goals[i]);
  }
}

std::vector<ArcIndex> FirstMoveTable::Route(NodeIndex start, NodeIndex goal) const {
  std::vector<ArcIndex> route;
  if (!Reaches(start, goal)) return route;
  route.reserve(256);
  for (NodeIndex here = start; here != goal; here = graph_->head(route.back())) {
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
