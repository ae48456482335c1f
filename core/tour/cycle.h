// The travelling salesman's problem, with costs that may differ by direction.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace signpost {

// The cost from each point to each other. A tour is a cycle through all of them. Point 0 stands for
// both its start and its end: its row holds the costs from the one, its column those to the other.
class CycleCosts {
 public:
  static constexpr int kMaxPoints = 1'000;
  static constexpr int64_t kMaxCost = int64_t{1} << 42;
  // More than any cycle of allowed steps, yet a cycle of these does not overflow.
  static constexpr int64_t kForbidden = int64_t{1} << 52;

  explicit CycleCosts(int points) : points_(points), costs_(static_cast<size_t>(points) * points) {}

  int points() const { return points_; }
  int64_t operator()(int from, int to) const { return costs_[from * points_ + to]; }
  int64_t& operator()(int from, int to) { return costs_[from * points_ + to]; }

 private:
  int points_;
  std::vector<int64_t> costs_;
};

// The points after 0, in the order in which they are visited.
using Cycle = std::vector<int>;

// Polled now and then. It returns true once the search should stop.
using OutOfTime = std::function<bool()>;

// The cheapest cycle that visits points 1, 2, ... in groups of these sizes, one group after the
// other. Returns nullopt if that is too much work, or if time runs out.
std::optional<Cycle> CheapestCycle(const CycleCosts& costs, std::span<const int> group_sizes,
                                   const OutOfTime& out_of_time);

// Returns a cycle that costs no more than `first`, found by local search. Unless time runs out, the
// result depends on the arguments alone.
Cycle ImproveCycle(const CycleCosts& costs, const Cycle& first, const OutOfTime& out_of_time);

}  // namespace signpost
