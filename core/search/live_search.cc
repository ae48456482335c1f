#include "core/search/live_search.h"

#include <bit>

#include "core/search/open_list.h"

namespace signpost {
namespace {

// Clearing the marks of a large map would take longer than most searches, so a thread keeps them.
constexpr size_t kMaxMarksKept = size_t{1} << 20;

// What a search knows of a node. A mark with an earlier stamp is left over from another search.
struct Mark {
  double g;            // The cost from the start.
  ArcIndex arc;        // The arc by which the node was reached.
  uint32_t stamp = 0;  // The search's own while the node is open, and one more once it is closed.
};

struct Marks {
  Array<NodeIndex, Mark> of;
  uint32_t last_stamp = 0;
};

struct Step {
  ArcIndex arc;
  double via;  // The cost from the start to the arc's head.
};

// Runs one search. The four algorithms differ only in the key by which the open list is ordered,
// and in whether a node may be opened again.
class Searcher {
 public:
  Searcher(const Costs& costs, std::span<const NodeIndex> goals, const SearchOptions& options,
           Marks& marks)
      : costs_(costs),
        graph_(costs.graph()),
        goals_(goals),
        options_(options),
        estimate_(costs,
                  options.algorithm >= Algorithm::kBestFirst ? options.heuristic : Heuristic::kNone,
                  goals),
        by_cost_(options.algorithm == Algorithm::kDijkstra ||
                 options.algorithm == Algorithm::kAStar),
        max_cost_(options.max_cost * (1 + 1e-12)),
        marks_(marks.of),
        open_(marks.last_stamp) {
    // Sums of whole costs are exact, and must not be rounded into ties.
    if (by_cost_ && !costs.all_whole()) tie_mask_ = (uint64_t{1} << 20) - 1;
    if (options.avoid.empty()) return;
    avoided_.resize(graph_.arc_count());
    const Costs::Changed lost = costs.Under(costs.edits().Closing(options.avoid));
    for (const ArcIndex arc : lost.arcs) avoided_[Raw(arc)] = true;
  }

  SearchResult Run(std::span<const NodeIndex> starts) && {
    result_.optimal = by_cost_ && estimate_.admissible();
    for (const NodeIndex start : starts) Open(start, 0, kNoArc);
    const auto is_open = [this](NodeIndex node) { return marks_[node].stamp == open_; };
    for (NodeIndex node = list_.Pop(is_open); node != kNoNode; node = list_.Pop(is_open)) {
      if (std::ranges::find(goals_, node) != goals_.end()) return std::move(*this).Found(node);
      if (result_.expanded == options_.max_expansions ||
          (result_.expanded % 4'096 == 4'095 && options_.abandoned())) {
        result_.ending = SearchResult::Ending::kCutOff;
        return std::move(result_);
      }
      Expand(node);
    }
    // A node that was over max_cost by one way may have been reached by another.
    if (std::ranges::any_of(over_max_cost_,
                            [this](NodeIndex node) { return marks_[node].stamp < open_; }))
      result_.ending = SearchResult::Ending::kCutOff;
    return std::move(result_);
  }

 private:
  void Expand(NodeIndex node) {
    const double g = marks_[node].g;
    ++marks_[node].stamp;
    ++result_.expanded;
    if (options_.max_trace_entries > 0) Record(node, true, g);
    for (const auto& [arc, via] : BetterArcs(node, g)) {
      const Mark& mark = marks_[graph_.head(arc)];
      const bool beaten =
          mark.stamp >= open_ && (via >= mark.g || !by_cost_);  // By a parallel edge.
      if (!beaten && !std::isinf(via) && (avoided_.empty() || !avoided_[Raw(arc)]))
        Open(graph_.head(arc), via, arc);
    }
  }

  // The arcs that lead to a new node, or more cheaply to a known one, each with the cost by it.
  // Which those are is hard to predict, so they are gathered without branches.
  std::span<const Step> BetterArcs(NodeIndex node, double g) {
    const uint32_t open = open_;
    // Only the searches that go by cost ever open a node twice.
    const uint32_t final_from = !by_cost_ ? open : open + (estimate_.needs_reopening() ? 2 : 1);
    const Range<ArcIndex> arcs = graph_.arcs(node);
    if (better_.size() < arcs.size()) better_.resize(arcs.size());
    size_t count = 0;
    for (size_t i = 0; i < arcs.size();) {
      for (const double cost : costs_.RunFrom(arcs[i], arcs.size() - i)) {
        const ArcIndex arc = arcs[i++];
        const Mark& mark = marks_[graph_.head(arc)];
        estimate_.PrefetchFor(graph_.head(arc));
        const double via = g + cost;
        better_[count] = {arc, via};
        count += int{mark.stamp < open} |
                 (int{mark.stamp < final_from} & int{via < mark.g * (1 - 1e-15)});
      }
    }
    return std::span(better_).first(count);
  }

  [[gnu::always_inline]] void Open(NodeIndex node, double g, ArcIndex arc) {
    const double h = estimate_(node);
    if (g + (estimate_.admissible() ? h : 0) > max_cost_) {
      over_max_cost_.push_back(node);
      return;
    }
    marks_[node] = {g, arc, open_};
    if (const Range<ArcIndex> onward = graph_.arcs(node); !onward.empty()) {
      for (const ArcIndex end : {onward[0], onward[onward.size() - 1]}) {
        Prefetch(&graph_.heads()[end]);
        Prefetch(costs_.RunFrom(end, 1).data());
      }
    }
    if (options_.max_trace_entries > 0) Record(node, false, g);
    if (options_.algorithm == Algorithm::kBreadthFirst) {
      list_.Push(opened_++, node);
    } else {
      list_.Push(KeyOf(by_cost_ ? g + h : h, h), node);
    }
  }

  // Priorities that differ only by rounding are ties, and the node nearer to the goal wins those.
  uint64_t KeyOf(double priority, double h) const {
    const uint64_t tie_break = std::bit_cast<uint32_t>(static_cast<float>(h)) >> 11 & tie_mask_;
    return ((std::bit_cast<uint64_t>(priority) + tie_mask_ / 2) & ~tie_mask_) | tie_break;
  }

  void Record(NodeIndex node, bool closes, double g) {
    result_.trace_truncated |= result_.trace.size() == options_.max_trace_entries;
    if (!result_.trace_truncated) result_.trace.push_back({node, closes, g, estimate_(node)});
  }

  SearchResult Found(NodeIndex node) && {
    for (; marks_[node].arc != kNoArc; node = graph_.tail(marks_[node].arc))
      result_.arcs.push_back(marks_[node].arc);
    std::ranges::reverse(result_.arcs);
    result_.start = node;
    result_.ending = SearchResult::Ending::kFound;
    return std::move(result_);
  }

  const Costs& costs_;
  const Graph& graph_;
  const std::span<const NodeIndex> goals_;
  const SearchOptions& options_;
  const Estimator estimate_;
  const bool by_cost_;
  const double max_cost_;
  Array<NodeIndex, Mark>& marks_;
  const uint32_t open_;  // This search's stamp.
  uint64_t tie_mask_ = 0;
  uint64_t opened_ = 0;
  OpenList list_;
  std::vector<bool> avoided_;  // By arc.
  std::vector<NodeIndex> over_max_cost_;
  std::vector<Step> better_;  // Scratch for BetterArcs.
  SearchResult result_;
};

}  // namespace

SearchResult Search(const Costs& costs, std::span<const NodeIndex> starts,
                    std::span<const NodeIndex> goals, const SearchOptions& options) {
  thread_local Marks kept;
  Marks own;
  Marks& marks = costs.graph().node_count() <= kMaxMarksKept ? kept : own;
  if (marks.last_stamp > UINT32_MAX - 8) marks = {};
  if (marks.of.size() < costs.graph().node_count())
    marks.of.resize(costs.graph().node_count(), {0, kNoArc});
  marks.last_stamp += 2;
  return Searcher(costs, goals, options, marks).Run(starts);
}

}  // namespace signpost
