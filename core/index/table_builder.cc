#include "core/index/table_builder.h"

#include <algorithm>
#include <atomic>

#include "core/base/parallel.h"
#include "core/graph/components.h"
#include "core/index/row_sweep.h"

namespace signpost {
namespace {

constexpr size_t kGroupsPerTask = 8;
constexpr size_t kSampledGroups = 48;

}  // namespace

// Builds groups of rows on one thread, and keeps their runs until all rows are done.
template <class Word>
class TableBuilder<Word>::Worker {
 public:
  explicit Worker(const TableBuilder& builder)
      : builder_(builder), sweep_(builder.labels_, builder.plan_) {}

  // Returns how many runs the group's rows have.
  size_t Build(const Group& group) {
    const auto starts = std::span(builder_.starts_).subspan(group.first, group.count);
    if (group.many_arcs) {
      Vectorized<Word>([&] { sweep_.template Run<SingleMoves>(starts); });
    } else {
      Vectorized<Word>([&] { sweep_.template Run<MoveSets>(starts); });
    }
    size_t run_count = 0;
    for (uint32_t lane = 0; lane < group.count; ++lane) {
      Keep(starts[lane], sweep_.row(lane));
      run_count += sweep_.row(lane).size();
    }
    return run_count;
  }

  void CountRuns(FirstMoveTable::Rows& rows) const {
    for (const Block& block : blocks_) {
      for (const auto& [start, count] : block.rows) rows.starts[start].run_count = count;
    }
  }

  // Frees each block once it is copied, and fills the table from front to back, so that it is never
  // in memory twice.
  static void MoveRuns(std::vector<Worker>& workers, FirstMoveTable::Rows& rows) {
    std::vector<Block> blocks;
    for (Worker& worker : workers) std::ranges::move(worker.blocks_, std::back_inserter(blocks));
    std::ranges::sort(
        blocks, {}, [&](const Block& block) { return rows.starts[block.rows[0].first].first_run; });
    for (Block& block : blocks) {
      const FirstMoveTable::Run* from = block.runs.data();
      for (const auto& [start, count] : block.rows) {
        std::copy_n(from, count, &rows.runs[rows.starts[start].first_run]);
        from += count;
      }
      block = Block();
    }
  }

  uint64_t work() const { return sweep_.work(); }

 private:
  static constexpr size_t kRunsPerBlock = size_t{1} << 19;  // One huge page.

  struct Block {
    std::vector<std::pair<NodeIndex, uint32_t>> rows;  // Each start, and how many runs it has.
    Array<size_t, FirstMoveTable::Run> runs;
  };

  void Keep(NodeIndex start, const std::vector<FirstMoveTable::Run>& row) {
    if (blocks_.empty() || blocks_.back().runs.size() + row.size() > kRunsPerBlock) {
      blocks_.emplace_back().runs.reserve(kRunsPerBlock);
    }
    blocks_.back().rows.emplace_back(start, row.size());
    blocks_.back().runs.insert(blocks_.back().runs.end(), row.begin(), row.end());
  }

  const TableBuilder& builder_;
  RowSweep<Word> sweep_;
  std::vector<Block> blocks_;
};

template <class Word>
TableBuilder<Word>::TableBuilder(const Labels<Word>& labels, SweepPlan<Word> plan)
    : labels_(labels), plan_(std::move(plan)) {
  const Graph& graph = labels.shortcuts().graph();
  const size_t max_arcs = size_t{1} << FirstMoveTable::MoveBits(graph.node_count());
  for (const bool many_arcs : {false, true}) {
    bool group_is_open = false;
    for (const NodeIndex start : plan_.goals) {  // Column order keeps a group's starts close.
      const size_t arcs = graph.arcs(start).size();
      if (arcs == 0 || arcs > max_arcs || many_arcs != (arcs > MoveSets::kMaxMoves)) continue;
      if (!group_is_open) groups_.push_back({static_cast<uint32_t>(starts_.size()), 0, many_arcs});
      starts_.push_back(start);
      ++groups_.back().count;
      group_is_open = groups_.back().count < RowSweep<Word>::kMaxStarts;
    }
  }
}

template <class Word>
typename TableBuilder<Word>::Estimate TableBuilder<Word>::Sample() const {
  Worker worker(*this);
  const size_t sampled = std::min(groups_.size(), kSampledGroups);
  size_t run_count = 0;
  for (size_t i = 0; i < sampled; ++i)
    run_count += worker.Build(groups_[i * groups_.size() / sampled]);
  const double scale =
      static_cast<double>(groups_.size()) / std::max(1.0, static_cast<double>(sampled));
  return {FirstMoveTable::Bytes(plan_.goals.size(),
                                static_cast<size_t>(scale * static_cast<double>(run_count))),
          scale * static_cast<double>(worker.work())};
}

template <class Word>
absl::StatusOr<FirstMoveTable::Rows> TableBuilder<Word>::Build(
    unsigned threads, const Progress& progress, const std::function<bool(size_t)>& may_grow) const {
  std::atomic<size_t> run_count = 0;
  const auto check_size = [&] {
    const bool fits =
        run_count <= UINT32_MAX && may_grow(FirstMoveTable::Bytes(plan_.goals.size(), run_count));
    return fits ? absl::OkStatus() : absl::ResourceExhaustedError("the table outgrew its memory");
  };
  const size_t tasks = (groups_.size() + kGroupsPerTask - 1) / kGroupsPerTask;
  std::vector<Worker> workers(std::clamp<size_t>(tasks, 1, std::max(threads, 1U)), Worker(*this));
  SP_RETURN_IF_ERROR(ParallelFor(tasks, threads, [&](size_t task, unsigned thread) {
    const size_t first = task * kGroupsPerTask;
    for (size_t i = first; i < std::min(first + kGroupsPerTask, groups_.size()); ++i)
      run_count += workers[thread].Build(groups_[i]);
    if (thread != 0) return absl::OkStatus();
    SP_RETURN_IF_ERROR(check_size());
    return Advance(progress, task, tasks);
  }));
  SP_RETURN_IF_ERROR(check_size());
  SP_RETURN_IF_ERROR(Advance(progress, tasks, tasks));

  FirstMoveTable::Rows rows = EmptyRows();
  for (const Worker& worker : workers) worker.CountRuns(rows);
  uint32_t first_run = 0;
  for (const NodeIndex start : starts_) {
    rows.starts[start].first_run = first_run;
    first_run += rows.starts[start].run_count;
  }
  rows.runs.resize(first_run);
  Worker::MoveRuns(workers, rows);
  return rows;
}

template <class Word>
FirstMoveTable::Rows TableBuilder<Word>::EmptyRows() const {
  const Graph& graph = labels_.shortcuts().graph();
  const Components components = StrongComponents(
      graph, [this](ArcIndex arc) { return labels_.shortcuts().ticks(arc) != kInfinite<Word>; });
  FirstMoveTable::Rows rows;
  rows.starts.resize(graph.node_count());
  rows.goals.resize(graph.node_count());
  for (uint32_t column = 0; column < plan_.goals.size(); ++column) {
    const NodeIndex node = plan_.goals[column];
    rows.starts[node] = {0, 0, graph.arcs(node).front(), components.of_node[node]};
    rows.goals[node] = {column, components.of_node[node]};
  }
  return rows;
}

template class TableBuilder<uint32_t>;
template class TableBuilder<uint64_t>;
template class TableBuilder<Ticks>;

}  // namespace signpost
