// Held and Karp's dynamic programme, run over one group after another.
//
// The cheapest way to go on depends only on which points have been visited and on the last of them,
// not on their order. So it is enough to keep one cost for each subset and last point. Since a
// group is finished before the next begins, the subsets are those of one group at a time.
#include <algorithm>
#include <bit>
#include <limits>

#include "core/tour/cycle.h"

namespace signpost {
namespace {

// The most pairs of a subset and a last point, over all groups. That is one group of 15, or a few
// milliseconds.
constexpr size_t kMaxStates = 600'000;
constexpr int kMaxGroupSize = 15;

// For each subset of a group and each point in it: the cheapest way through all earlier groups and
// then that subset, ending at that point.
class GroupCosts {
 public:
  // `before` is null for the first group.
  GroupCosts(const CycleCosts& costs, const GroupCosts* before, int size)
      : costs_(costs),
        before_(before),
        first_(before != nullptr ? before->first_ + before->size_ : 1),
        size_(size),
        cheapest_((size_t{1} << size) * size) {
    for (uint32_t subset = 1; subset <= all(); ++subset) {
      for (uint32_t rest = subset; rest != 0; rest &= rest - 1) {
        const int last = std::countr_zero(rest);
        cheapest_[subset * size_ + last] = BestStep(subset ^ (1U << last), first_ + last).cost;
      }
    }
  }

  // Puts the group's points before those of `backwards`, as they are best walked towards `next`.
  void Retrace(int next, Cycle& backwards) const {
    for (uint32_t subset = all(); subset != 0; subset ^= 1U << (next - first_)) {
      next = BestStep(subset, next).from;
      backwards.push_back(next);
    }
  }

 private:
  struct Step {
    int64_t cost;
    int from;
  };

  uint32_t all() const { return (1U << size_) - 1; }

  Step BestStep(uint32_t visited, int to) const {
    if (visited == 0)
      return before_ != nullptr ? before_->BestStep(before_->all(), to) : Step{costs_(0, to), 0};
    Step best{std::numeric_limits<int64_t>::max(), 0};
    for (uint32_t rest = visited; rest != 0; rest &= rest - 1) {
      const int last = std::countr_zero(rest);
      // Among equals the later point goes last, which keeps the order of the list.
      if (const int64_t cost = cheapest_[visited * size_ + last] + costs_(first_ + last, to);
          cost <= best.cost)
        best = {cost, first_ + last};
    }
    return best;
  }

  const CycleCosts& costs_;
  const GroupCosts* before_;
  int first_;
  int size_;
  std::vector<int64_t> cheapest_;
};

}  // namespace

std::optional<Cycle> CheapestCycle(const CycleCosts& costs, std::span<const int> group_sizes,
                                   const OutOfTime& out_of_time) {
  size_t states = 0;
  for (const int size : group_sizes) {
    if (size > kMaxGroupSize) return std::nullopt;
    states += (size_t{1} << size) * size;
  }
  if (states > kMaxStates) return std::nullopt;

  std::vector<GroupCosts> groups;
  groups.reserve(group_sizes.size());  // They point to each other.
  for (const int size : group_sizes) {
    if (size > 8 && out_of_time()) return std::nullopt;
    groups.emplace_back(costs, groups.empty() ? nullptr : &groups.back(), size);
  }
  Cycle cycle;
  for (; !groups.empty(); groups.pop_back())
    groups.back().Retrace(cycle.empty() ? 0 : cycle.back(), cycle);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace signpost
