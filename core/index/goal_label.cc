#include "core/index/goal_label.h"

#include <absl/container/inlined_vector.h>

#include "core/index/labels.h"
#include "core/index/min_plus.h"

namespace signpost {
namespace {

// The arrivals are in postorder, so a node shares the most ancestors with one of the two beside it.
// Each has a row by depth, which holds for that ancestor the least ticks to the goal by any
// arrival.
template <class Word>
class MergedLabel final : public GoalLabel {
 public:
  static constexpr Word kNone = ~Word{0};

  MergedLabel(const Labels<Word>& labels, double ticks_per_unit, double least_cost,
              std::span<const Approach> arrivals, std::span<const Approach> only_from)
      : labels_(labels),
        tree_(labels.tree()),
        cost_per_tick_(1 / ticks_per_unit),
        least_cost_(least_cost) {
    arrivals_.reserve(arrivals.size());
    for (const Approach& each : arrivals) {
      const Rank rank = tree_.rank(each.node);
      arrivals_.push_back({rank, static_cast<Word>((each.cost - least_cost) * ticks_per_unit)});
    }
    std::ranges::sort(arrivals_, {}, &Arrival::rank);
    uint32_t max_length = only_from.empty() ? UINT32_MAX : 0;
    for (const Approach& each : only_from)
      max_length = std::max(max_length, NearestTo(tree_.rank(each.node)).second);
    uint32_t words = 0;
    for (const Arrival* before = nullptr; Arrival & each : arrivals_) {
      each.row = words;
      each.length = std::min(tree_.depth(each.rank) + 1, max_length);
      if (before != nullptr) each.shared = std::min(Shared(before->rank, each.rank), max_length);
      words += Padded<Word>(each.length);
      before = &each;
      Prefetch(labels.label(kDown, each.rank), each.length);
    }
    rows_.reset(new Word[words]);
    Vectorized<Word>([this] { Merge(); });
  }

  Approach Cheapest(std::span<const Approach> departures) const override {
    return Vectorized<Word>([&] {
      Approach best{kNoNode, INFINITY};
      for (const Approach& each : departures) Prefetch(labels_.label(kUp, tree_.rank(each.node)));
      for (const Approach& each : departures) {
        const Rank rank = tree_.rank(each.node);
        const auto [nearest, shared] = NearestTo(rank);
        if (shared == 0) continue;
        const Word ticks = LeastSum(labels_.label(kUp, rank), &rows_[nearest->row], shared);
        const double cost = each.cost + least_cost_ + ToDouble(ticks) * cost_per_tick_;
        if (ticks != kNone && cost < best.cost) best = {each.node, cost};
      }
      return best;
    });
  }

  NodeIndex LastNodeFrom(NodeIndex node) const override {
    const Rank rank = tree_.rank(node);
    const auto [nearest, shared] = NearestTo(rank);
    const Word* up = labels_.label(kUp, rank);
    const Word* row = &rows_[nearest->row];
    const Word ticks = Vectorized<Word>([&, count = shared] { return LeastSum(up, row, count); });
    uint32_t top = 0;
    while (up[top] == kInfinite<Word> || row[top] == kInfinite<Word> || up[top] + row[top] != ticks)
      ++top;
    const auto last = std::ranges::find_if(arrivals_, [&](const Arrival& each) {
      return tree_.depth(each.rank) >= top &&
             labels_.label(kDown, each.rank)[top] + each.ticks == row[top] &&
             Shared(each.rank, rank) > top;
    });
    return tree_.node(last->rank);
  }

 private:
  struct Arrival {
    Rank rank;
    Word ticks;  // From the node to the goal, beyond least_cost_.
    uint32_t row = 0;
    uint32_t length = 0;
    uint32_t shared = 0;  // How many ancestors it has in common with the arrival before it.
  };

  uint32_t Shared(Rank a, Rank b) const {
    return a == b ? tree_.depth(a) + 1 : tree_.CommonAncestors(a, b);
  }

  // The arrival that shares the most ancestors with `rank`, and how many.
  std::pair<const Arrival*, uint32_t> NearestTo(Rank rank) const {
    const auto after = std::ranges::lower_bound(arrivals_, rank, {}, &Arrival::rank);
    std::pair<const Arrival*, uint32_t> nearest(nullptr, 0);
    if (after != arrivals_.end()) nearest = {&*after, Shared(after->rank, rank)};
    if (after == arrivals_.begin()) return nearest;
    const uint32_t shared = Shared(std::prev(after)->rank, rank);
    return shared > nearest.second ? std::pair(&*std::prev(after), shared) : nearest;
  }

  // Lowers the first `count` entries of a row to those of another.
  static void Lower(const Word* from, uint32_t count, Word* row) {
    for (uint32_t i = 0; i < count; i += kLaneCount<Word>) {
      const auto wanted = LaneNumbers<Word>() < Broadcast<Word>(count - i);
      const Lanes<Word> own = LoadLanes(row + i);
      StoreLanes<Word>(wanted ? Min(own, LoadLanes(from + i)) : own, row + i);
    }
  }

  // Each row takes in those before it, and then those after it.
  void Merge() {
    const Word* before = rows_.get();
    for (const Arrival each : arrivals_) {
      const Word* label = labels_.label(kDown, each.rank);
      Word* row = &rows_[each.row];
      for (uint32_t i = 0; i < each.length; i += kLaneCount<Word>)
        StoreLanes<Word>(Min(LoadLanes(label + i) + each.ticks, Broadcast(kInfinite<Word>)),
                         row + i);
      Lower(std::exchange(before, row), each.shared, row);
    }
    for (size_t i = arrivals_.size(); i-- > 1;)
      Lower(&rows_[arrivals_[i].row], arrivals_[i].shared, &rows_[arrivals_[i - 1].row]);
  }

  // Like MinPlus(), but a sum of finite entries may pass kInfinite here. Returns kNone without one.
  static Word LeastSum(const Word* up, const Word* row, uint32_t count) {
    const Lanes<Word> none = Broadcast(kNone);
    Lanes<Word> least = none;
    for (uint32_t i = 0; i < count; i += kLaneCount<Word>) {
      const Lanes<Word> a = LoadLanes(up + i);
      const Lanes<Word> b = LoadLanes(row + i);
      const auto counts = (LaneNumbers<Word>() < Broadcast<Word>(count - i)) &
                          ((a > b ? a : b) != Broadcast(kInfinite<Word>));
      least = Min(least, counts ? a + b : none);
    }
    return MinOfLanes<Word>(least);
  }

  const Labels<Word>& labels_;
  const EliminationTree& tree_;
  const double cost_per_tick_;
  const double least_cost_;
  absl::InlinedVector<Arrival, 32> arrivals_;
  std::unique_ptr<Word[]> rows_;  // NOLINT(modernize-avoid-c-arrays): it need not be zeroed.
};

}  // namespace

std::unique_ptr<const GoalLabel> GoalLabel::Of(const Index& index,
                                               std::span<const Approach> arrivals,
                                               std::span<const Approach> only_from) {
  if (!index.answers_by_lookup() || index.has_partial_labels() || index.deferred) return nullptr;
  const auto [least, most] = arrivals.empty() ? std::ranges::minmax_result<Approach>{}
                                              : std::ranges::minmax(arrivals, {}, &Approach::cost);
  const double ticks_per_unit = index.scale.ticks_per_unit();
  return std::visit(
      [&, low = least.cost, high = most.cost]<class Word>(
          const Index::Typed<Word>& typed) -> std::unique_ptr<const GoalLabel> {
        if ((high - low) * ticks_per_unit >= ToDouble(kTickLimit<Word> - 1)) return nullptr;
        return std::make_unique<MergedLabel<Word>>(*typed.labels, ticks_per_unit, low, arrivals,
                                                   only_from);
      },
      index.typed);
}

}  // namespace signpost
