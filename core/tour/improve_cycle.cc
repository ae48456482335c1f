// Iterated local search: shake a few stretches of the cycle, mend it by 2-opt and 3-opt moves, and
// keep the result unless it is much worse. All of it is in integers, from a fixed seed.
#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>
#include <random>

#include "core/tour/cycle.h"

namespace signpost {
namespace {

constexpr int kNeighbors = 16;
constexpr int kMaxShakeLength = 30;  // Points in each of the stretches that change places.
// Each round starts from the best cycle, and accepts less and less of a loss as it goes on.
constexpr int kRounds = 4;

int ShakesPerRound(int points) { return std::clamp(25 * points, 500, 6'000); }

// A cycle, with what it takes to price a move in constant time. Places count from any one point.
class Ring {
 public:
  // The points at the places from `first` to `last` after a given point.
  struct Stretch {
    int first;
    int last;
    bool reversed = false;
  };

  Ring(const CycleCosts& costs, const Cycle& cycle)
      : costs_(&costs), size_(costs.points()), order_(2 * size_), places_(size_), turn_(2 * size_) {
    std::ranges::copy(cycle, order_.begin() + 1);
    Refresh();
  }

  int64_t cost() const { return cost_; }
  int At(int origin, int offset) const { return order_[places_[origin] + offset]; }
  int Offset(int origin, int point) const {
    const int offset = places_[point] - places_[origin];
    return offset < 0 ? offset + size_ : offset;
  }
  // How much more the stretch costs backwards.
  int64_t Turning(int origin, int first, int last) const {
    return turn_[places_[origin] + last] - turn_[places_[origin] + first];
  }

  // Lays out the stretches, which must cover the places from 1 to some last one, in this order.
  void Rearrange(int origin, std::initializer_list<Stretch> stretches) {
    std::array<int, CycleCosts::kMaxPoints> next;
    const int* from = &order_[places_[origin]];
    int* end = std::copy_n(from, 1, next.data());
    for (const auto& [first, last, reversed] : stretches)
      end = reversed ? std::reverse_copy(from + first, from + last + 1, end)
                     : std::copy(from + first, from + last + 1, end);
    std::copy(from + (end - next.data()), from + size_, end);
    std::copy_n(next.begin(), size_, order_.begin());
    Refresh();
  }

  Cycle ToCycle() const {
    return {order_.begin() + places_[0] + 1, order_.begin() + places_[0] + size_};
  }

 private:
  void Refresh() {
    const CycleCosts& costs = *costs_;
    const int size = size_;
    std::copy_n(order_.begin(), size, order_.begin() + size);
    int64_t forwards = 0;
    int64_t backwards = 0;
    for (int place = 0; place < size; ++place) {
      places_[order_[place]] = place;
      turn_[place] = backwards - forwards;
      forwards += costs(order_[place], order_[place + 1]);
      backwards += costs(order_[place + 1], order_[place]);
    }
    for (int place = 0; place < size; ++place)
      turn_[size + place] = turn_[place] + (backwards - forwards);
    cost_ = forwards;
  }

  const CycleCosts* costs_;
  int size_;
  std::vector<int> order_;  // Twice round, so that no stretch wraps.
  std::vector<int> places_;
  std::vector<int64_t> turn_;  // Running sums of backward less forward costs.
  int64_t cost_ = 0;
};

// Runs the search of ImproveCycle(). A move that gains must put in some step that is cheaper than
// the one that it replaces, so trying only a point's nearest neighbours misses little. The best
// cycle so far is kept aside, so the result is never worse than the first.
class CycleSearch {
 public:
  CycleSearch(const CycleCosts& costs, const Cycle& first)
      : costs_(costs), size_(costs.points()), ring_(costs, first), is_due_(size_) {
    for (int point = 0; point < size_; ++point) {
      successors_.push_back(Nearest(point, [&](int other) { return costs(point, other); }));
      predecessors_.push_back(Nearest(point, [&](int other) { return costs(other, point); }));
      MarkDue(point);
    }
  }

  Cycle Run(const OutOfTime& out_of_time) {
    Descend();
    Ring best = ring_;
    const int shakes = size_ < 5 ? 0 : ShakesPerRound(size_);
    for (int round = 0; round < kRounds; ++round) {
      Ring current = best;
      const int64_t mean_step = best.cost() / size_;
      for (int left = shakes; left > 0; --left) {
        if (left % 64 == 0 && out_of_time()) return best.ToCycle();
        ring_ = current;
        Shake();
        Descend();
        if (ring_.cost() < best.cost()) best = ring_;
        const int64_t tolerated = mean_step * left / shakes * Below(256) / 256;
        if (ring_.cost() <= current.cost() + tolerated) std::swap(current, ring_);
      }
    }
    return best.ToCycle();
  }

 private:
  template <class Cost>
  std::vector<int> Nearest(int point, const Cost& cost) const {
    std::vector<int> others(size_);
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, point);
    const int count = std::min(kNeighbors, size_ - 1);
    std::ranges::partial_sort(others, others.begin() + count, {},
                              [&](int other) { return std::pair(cost(other), other); });
    return {others.begin(), others.begin() + count};
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  void MarkDue(int point) {
    if (is_due_[point] == 0) due_.push_back(point);
    is_due_[point] = 1;
  }

  void Move(int origin, std::initializer_list<Ring::Stretch> stretches) {
    for (const Ring::Stretch& stretch : stretches) {
      for (const int offset : {stretch.first - 1, stretch.first, stretch.last, stretch.last + 1})
        MarkDue(ring_.At(origin, offset));
    }
    ring_.Rearrange(origin, stretches);
  }

  // A double bridge, which no single move below undoes.
  void Shake() {
    const int longest = std::min(kMaxShakeLength, (size_ - 1) / 3);
    const int a = 1 + Below(longest);
    const int b = a + 1 + Below(longest);
    const int c = b + 1 + Below(longest);
    Move(Below(size_), {{b + 1, c}, {a + 1, b}, {1, a}});
  }

  // Makes gaining moves until no point is due for another look.
  void Descend() {
    while (!due_.empty()) {
      const int point = due_.back();
      due_.pop_back();
      is_due_[point] = 0;
      ImproveAfter(point);
    }
  }

  // Makes the first move that gains by leading from `a` to a nearer point. The cycle is
  // a, a1 ... b, b1 ... c, c1 ..., and every move below makes b1 follow a.
  void ImproveAfter(int a) {
    const int a1 = ring_.At(a, 1);
    for (const int b1 : successors_[a]) {
      const int64_t gain = costs_(a, a1) - costs_(a, b1);
      if (gain <= 0) return;
      const int at_b1 = ring_.Offset(a, b1);
      const int b2 = ring_.At(a, at_b1 + 1);
      if (gain + costs_(b1, b2) - costs_(a1, b2) > ring_.Turning(a, 1, at_b1)) {
        Move(a, {{1, at_b1, true}});
        return;
      }
      if (TrySwap(a, at_b1, gain + costs_(ring_.At(a, at_b1 - 1), b1))) return;
    }
  }

  // Looks for a c such that a1 ... b, either way round, is better placed between c and c1.
  bool TrySwap(int a, int at_b1, int64_t gain) {
    const int a1 = ring_.At(a, 1);
    const int b = ring_.At(a, at_b1 - 1);
    for (const int c1 : successors_[b]) {
      if (costs_(b, c1) >= gain) break;
      const int at_c = (c1 == a ? size_ : ring_.Offset(a, c1)) - 1;
      const int c = ring_.At(a, at_c);
      if (at_c < at_b1 || gain + costs_(c, c1) <= costs_(b, c1) + costs_(c, a1)) continue;
      Move(a, {{at_b1, at_c}, {1, at_b1 - 1}});
      return true;
    }
    gain -= ring_.Turning(a, 1, at_b1 - 1);
    for (const int c : predecessors_[b]) {
      if (costs_(c, b) >= gain) break;
      const int at_c = ring_.Offset(a, c);
      const int c1 = ring_.At(a, at_c + 1);
      if (at_c < at_b1 || gain + costs_(c, c1) <= costs_(c, b) + costs_(a1, c1)) continue;
      Move(a, {{at_b1, at_c}, {1, at_b1 - 1, true}});
      return true;
    }
    return false;
  }

  const CycleCosts& costs_;
  const int size_;
  Ring ring_;
  std::vector<std::vector<int>> successors_;  // Each point's nearest, first to last.
  std::vector<std::vector<int>> predecessors_;
  std::vector<int> due_;  // The points whose neighbourhood has changed.
  std::vector<uint8_t> is_due_;
  std::mt19937 random_{1};
};

}  // namespace

Cycle ImproveCycle(const CycleCosts& costs, const Cycle& first, const OutOfTime& out_of_time) {
  assert(costs.points() <= CycleCosts::kMaxPoints);
  return CycleSearch(costs, first).Run(out_of_time);
}

}  // namespace signpost
