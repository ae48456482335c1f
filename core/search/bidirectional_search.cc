#include "core/search/bidirectional_search.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/search/frontier.h"

namespace signpost {
namespace {

using Frontiers = std::array<Frontier, 2>;

// Setting up a frontier takes a pass over all nodes, so they are reused. The few that are kept
// between searches are shared by all maps and threads, and never large.
std::shared_ptr<Frontiers> BorrowFrontiers() {
  constexpr size_t kMostKeptBytes = size_t{32} << 20;
  static std::mutex mutex;
  static std::vector<std::unique_ptr<Frontiers>> kept;
  const auto give_back = [](Frontiers* used) {
    std::unique_ptr<Frontiers> frontiers(used);
    const std::scoped_lock lock(mutex);
    size_t bytes = (*used)[0].bytes() + (*used)[1].bytes();
    for (const auto& other : kept) bytes += (*other)[0].bytes() + (*other)[1].bytes();
    if (bytes <= kMostKeptBytes) kept.push_back(std::move(frontiers));
  };
  const std::scoped_lock lock(mutex);
  if (kept.empty()) return {new Frontiers, give_back};
  Frontiers* frontiers = kept.back().release();
  kept.pop_back();
  return {frontiers, give_back};
}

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
    const std::shared_ptr<Frontiers> frontiers = BorrowFrontiers();
    Frontier& forward = (*frontiers)[0];
    Frontier& backward = (*frontiers)[1];
    forward.Restart(*costs_, scale_, Heading::kFromOrigins, {&start, 1});
    backward.Restart(*costs_, scale_, Heading::kToOrigins, {&goal, 1});

    Ticks best = Frontier::kUnreached;
    NodeIndex meeting = kNoNode;
    while (forward.Radius() + backward.Radius() < best) {
      (forward.reached_count() <= backward.reached_count() ? forward : backward)
          .Settle([&](NodeIndex node) {
            if (const Ticks through = forward.distance(node) + backward.distance(node);
                through < best) {
              best = through;
              meeting = node;
            }
          });
    }

    std::vector<ArcIndex> route;
    if (meeting == kNoNode) return route;
    forward.Trace(meeting, route);
    std::ranges::reverse(route);
    backward.Trace(meeting, route);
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
