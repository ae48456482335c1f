// The inner loop that builds the first-move table.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <span>
#include <vector>

#include "core/index/first_move_table.h"
#include "core/index/lanes.h"
#include "core/index/sweep_plan.h"

namespace signpost {

// MoveSets and SingleMoves are the two forms in which a lane holds the optimal first moves towards
// a goal. In both, 0 is no move, and all ones is "any move will do", for a goal that cannot be
// reached.

// In both forms, Either() joins the moves of two equally good ways, and Both() keeps the moves that
// suit two goals.

// Holds one bit for each move. Keeping every optimal move lets runs grow far longer where routes
// tie.
struct MoveSets {
  static constexpr size_t kMaxMoves = 32;

  static uint32_t Only(uint32_t move) { return 1U << move; }
  static uint32_t Pick(uint32_t moves) { return std::countr_zero(moves); }
  template <class V>
  SP_LANES_INLINE static V Either(const V& a, const V& b) {
    return a | b;
  }
  template <class V>
  SP_LANES_INLINE static V Both(const V& a, const V& b) {
    return a & b;
  }
};

// Holds one optimal move, plus 1. It is for starts with too many arcs for MoveSets.
struct SingleMoves {
  static uint32_t Only(uint32_t move) { return move + 1; }
  static uint32_t Pick(uint32_t moves) { return moves == UINT32_MAX ? 0 : moves - 1; }
  template <class V>
  SP_LANES_INLINE static V Either(const V& a, const V& b) {
    return a > b ? a : b;
  }
  template <class V>
  SP_LANES_INLINE static V Both(const V& a, const V& b) {
    return ((a == b) | (a == ~V{}) | (b == ~V{})) ? a & b : V{};
  }
};

// Builds rows of the first-move table, for one start in each vector lane.
//
// The labels of a start's neighbours give the best way up to each of their ancestors: the seeds.
// A sweep down the tree then finishes every route, and carries the first moves along. It skips most
// of the tree: a route into a subtree that has no seed comes through the subtree's border, so a
// move that is optimal for the whole border is optimal for everything inside. Starts that lie
// close together skip much the same subtrees, which is why they can share a sweep.
//
// Holds scratch; use one on each thread.
template <class Word>
class RowSweep {
 public:
  static constexpr uint32_t kMaxStarts = kLaneCount<Word>;

  RowSweep(const Labels<Word>& labels, const SweepPlan<Word>& plan)
      : labels_(labels),
        tree_(labels.shortcuts().tree()),
        plan_(plan),
        move_bits_(FirstMoveTable::MoveBits(tree_.size())),
        seed_of_(plan.steps.size(), 0),
        seeds_(1),
        ancestors_(tree_.height()),
        climb_(tree_.height() / kMaxStarts + 1) {}

  // Afterwards, row(i) is the row of starts[i].
  template <class Moves>
  void Run(std::span<const NodeIndex> starts) {
    assert(starts.size() <= kMaxStarts);
    for (uint32_t lane = 0; lane < starts.size(); ++lane) Seed<Moves>(lane, starts[lane]);
    for (auto& row : rows_) row.clear();
    run_moves_ = ~Vector{};
    run_columns_ = {};
    std::ranges::sort(seeded_steps_);
    for (const uint32_t step : seeded_steps_) {
      if (plan_.steps[step].depth == 0) SweepTree<Moves>(step);
    }
    for (uint32_t lane = 0; lane < kMaxStarts; ++lane) EndRun<Moves>(lane);
    for (const uint32_t step : seeded_steps_) seed_of_[step] = 0;
    seeded_steps_.clear();
    seeds_.resize(1);
  }

  const std::vector<FirstMoveTable::Run>& row(uint32_t lane) const { return rows_[lane]; }
  // Roughly, the vector steps taken so far.
  uint64_t work() const { return work_; }

 private:
  using Vector = Lanes<Word>;

  // The best ways to one node that are known, by lane.
  struct alignas(64) Best {
    Vector ticks = Vector{} + kInfinite<Word>;
    Vector moves = {};

    template <class Moves>
    SP_LANES_INLINE void Offer(const Vector& other_ticks, const Vector& other_moves) {
      const Vector least = Min(ticks, other_ticks);
      moves = Moves::Either(ticks == least ? moves : Vector{},
                            other_ticks == least ? other_moves : Vector{});
      ticks = least;
    }
  };
  struct SeedState {
    Best best;
    Vector is_start = {};
  };

  SeedState& SeedAt(Rank rank) {
    const uint32_t step = plan_.step_of[rank];
    if (seed_of_[step] == 0) {
      seed_of_[step] = seeds_.size();
      seeds_.emplace_back();
      seeded_steps_.push_back(step);
    }
    return seeds_[seed_of_[step]];
  }

  // Gives each ancestor of a start or of its neighbours the best way up to it, in the start's lane.
  template <class Moves>
  void Seed(uint32_t lane, NodeIndex node) {
    const Graph& graph = labels_.shortcuts().graph();
    const Rank start = tree_.rank(node);
    // Here the lanes of climb_ run along the start's ancestors instead.
    std::fill_n(climb_.begin(), tree_.depth(start) / kMaxStarts + 1, Best{});
    for (uint32_t move = 0; move < graph.arcs(node).size(); ++move) {
      const Word step = labels_.shortcuts().ticks(graph.arcs(node)[move]);
      if (step == kInfinite<Word>) continue;
      const Rank head = tree_.rank(graph.head(graph.arcs(node)[move]));
      const Word* label = labels_.label(kUp, head);
      const uint32_t shared_depth = std::min(tree_.depth(head), tree_.depth(start));
      for (uint32_t i = 0; i <= shared_depth; i += kMaxStarts) {
        climb_[i / kMaxStarts].template Offer<Moves>(LoadLanes(label + i) + step,
                                                     Broadcast<Word>(Moves::Only(move)));
      }
      // A neighbour that lies below the start has ancestors that the start does not.
      for (Rank below = head; below < start; below = tree_.parent(below)) {
        Vector ticks = Best{}.ticks;
        ticks[lane] = label[tree_.depth(below)] + step;
        SeedAt(below).best.template Offer<Moves>(ticks, Broadcast<Word>(Moves::Only(move)));
      }
      work_ += tree_.depth(head) - shared_depth + shared_depth / kMaxStarts;
    }
    SeedAt(start).is_start[lane] = ~Word{0};
    uint32_t depth = tree_.depth(start);
    work_ += depth;
    for (Rank above = tree_.parent(start); above != kNoRank; above = tree_.parent(above)) {
      --depth;
      const Best& climbed = climb_[depth / kMaxStarts];
      Best& seed = SeedAt(above).best;
      seed.ticks[lane] = climbed.ticks[depth % kMaxStarts];
      seed.moves[lane] = climbed.moves[depth % kMaxStarts];
    }
  }

  // Visits one tree of the forest from its root down, and emits its columns in order.
  template <class Moves>
  void SweepTree(uint32_t root) {
    const typename SweepPlan<Word>::Step* steps = plan_.steps.data();
    for (uint32_t i = root, end = steps[root].subtree_end; i < end;) {
      const auto& step = steps[i];
      const auto& next = steps[i + 1];
      if (step.first_border < next.first_border && seed_of_[i] == 0 && Skip<Moves>(step, next)) {
        i = step.subtree_end;
        continue;
      }
      Finish<Moves>(step, next, seeds_[seed_of_[i]]);
      for (uint32_t column = step.first_column; column < next.first_column; ++column) {
        Emit<Moves>(column, ancestors_[plan_.goal_depths[column]].moves);
      }
      ++i;
    }
  }

  // Emits the whole subtree at once, if every lane has a move that suits all of its border.
  template <class Moves, class Step>
  bool Skip(const Step& step, const Step& next) {
    Vector common = ~Vector{};
    for (uint32_t i = step.first_border; i < next.first_border; ++i) {
      common = Moves::Both(common, ancestors_[plan_.borders[i]].moves);
    }
    work_ += next.first_border - step.first_border;
    if (Any(common == 0)) return false;
    Emit<Moves>(step.first_column, common);
    return true;
  }

  // Finds the best ways to one node: its seed, or a shortcut down from an ancestor.
  template <class Moves, class Step>
  void Finish(const Step& step, const Step& next, const SeedState& seed) {
    Best best = seed.best;
    for (uint32_t i = step.first_source; i < next.first_source; ++i) {
      const Best& above = ancestors_[plan_.sources[i].depth];
      best.template Offer<Moves>(above.ticks + plan_.sources[i].ticks, above.moves);
    }
    work_ += 8 + next.first_source - step.first_source;
    // No optimal route returns to its start, so the start counts as unreachable.
    best.ticks = seed.is_start != 0 ? Best{}.ticks : best.ticks;
    best.moves = best.ticks == kInfinite<Word> ? ~Vector{} : best.moves;
    ancestors_[step.depth] = best;
  }

  // A run goes on for as long as one move suits all of its columns.
  template <class Moves>
  SP_LANES_INLINE void Emit(uint32_t column, const Vector& moves) {
    Vector common = Moves::Both(run_moves_, moves);
    if (Any(common == 0)) {
      for (uint32_t lane = 0; lane < kMaxStarts; ++lane) {
        if (common[lane] != 0) continue;
        EndRun<Moves>(lane);
        run_columns_[lane] = column;
      }
      common = common == 0 ? moves : common;
    }
    run_moves_ = common;
  }

  template <class Moves>
  void EndRun(uint32_t lane) {
    const uint32_t move = Moves::Pick(static_cast<uint32_t>(run_moves_[lane]));
    rows_[lane].push_back(run_columns_[lane] << move_bits_ | move);
  }

  const Labels<Word>& labels_;
  const EliminationTree& tree_;
  const SweepPlan<Word>& plan_;
  uint32_t move_bits_;

  std::vector<uint32_t> seed_of_;  // By step. Seed 0 is the lack of one.
  std::vector<SeedState> seeds_;
  std::vector<uint32_t> seeded_steps_;
  std::vector<Best> ancestors_;  // By depth.
  std::vector<Best> climb_;

  Vector run_moves_ = {};
  std::array<uint32_t, kMaxStarts> run_columns_{};
  std::array<std::vector<FirstMoveTable::Run>, kMaxStarts> rows_;
  uint64_t work_ = 0;
};

}  // namespace signpost
