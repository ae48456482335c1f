#include "core/search/bidirectional_search.h"

#include <algorithm>
#include <array>

#include "core/base/mutex.h"
#include "core/search/frontier.h"

namespace signpost {
namespace {

using Frontiers = std::array<Frontier, 2>;

// Setting up a frontier takes a pass over all nodes, so they are reused. The few that are kept
// between searches are shared by all maps and threads, and never large. Thread-safe.
class FrontierPool {
 public:
  std::unique_ptr<Frontiers> Take() {
    const MutexLock lock(mutex_);
    if (kept_.empty()) return std::make_unique<Frontiers>();
    std::unique_ptr<Frontiers> frontiers = std::move(kept_.back());
    kept_.pop_back();
    return frontiers;
  }

  void GiveBack(std::unique_ptr<Frontiers> frontiers) {
    constexpr size_t kMaxKeptBytes = size_t{32} << 20;
    const MutexLock lock(mutex_);
    size_t bytes = (*frontiers)[0].bytes() + (*frontiers)[1].bytes();
    for (const auto& other : kept_) bytes += (*other)[0].bytes() + (*other)[1].bytes();
    if (bytes <= kMaxKeptBytes) kept_.push_back(std::move(frontiers));
  }

 private:
  Mutex mutex_;
  std::vector<std::unique_ptr<Frontiers>> kept_ SP_GUARDED_BY(mutex_);
};

// Searches from both ends, always on the side that has reached fewer nodes. Once the two radii add
// up to the best route so far, no unsettled node can lie on a better one.
class BidirectionalSearch final : public Router {
 public:
  BidirectionalSearch(std::shared_ptr<const Costs> costs, const TickScale& scale)
      : costs_(std::move(costs)), scale_(scale) {}

  std::optional<Ticks> Distance(NodeIndex start, NodeIndex goal) const override {
    const std::vector<ArcIndex> route = Route(start, goal);
    if (route.empty()) return std::nullopt;
    Ticks total = 0;
    for (const ArcIndex arc : route) total += scale_.ToTicks((*costs_)[arc]);
    return total;
  }

  ArcIndex FirstArc(NodeIndex start, NodeIndex goal) const override {
    const std::vector<ArcIndex> route = Route(start, goal);
    return route.empty() ? kNoArc : route.front();
  }

  std::vector<ArcIndex> Route(NodeIndex start, NodeIndex goal) const override {
    static FrontierPool pool;
    std::unique_ptr<Frontiers> frontiers = pool.Take();
    Frontier& forward = (*frontiers)[0];
    Frontier& backward = (*frontiers)[1];
    forward.Restart(*costs_, scale_, Heading::kFromOrigins, {&start, 1});
    backward.Restart(*costs_, scale_, Heading::kToOrigins, {&goal, 1});

    Ticks best = Frontier::kUnreached;
    NodeIndex meeting = kNoNode;
    while (forward.Radius() + backward.Radius() < best) {
      Frontier& smaller = forward.reached_count() <= backward.reached_count() ? forward : backward;
      smaller.Settle([&](NodeIndex node) {
        const Ticks through = forward.distance(node) + backward.distance(node);
        if (through >= best) return;
        best = through;
        meeting = node;
      });
    }

    std::vector<ArcIndex> route;
    if (meeting != kNoNode) {
      forward.Trace(meeting, route);
      std::ranges::reverse(route);
      backward.Trace(meeting, route);
    }
    pool.GiveBack(std::move(frontiers));
    return route;
  }

 private:
  std::shared_ptr<const Costs> costs_;
  TickScale scale_;
};

}  // namespace

std::shared_ptr<const Router> MakeBidirectionalSearch(std::shared_ptr<const Costs> costs,
                                                      const TickScale& scale) {
  return std::make_shared<BidirectionalSearch>(std::move(costs), scale);
}

}  // namespace signpost
