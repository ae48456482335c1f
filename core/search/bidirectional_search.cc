#include "core/search/bidirectional_search.h"

#include <algorithm>

#include "core/search/frontier.h"

namespace signpost {
namespace {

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
    thread_local Frontier forward;
    thread_local Frontier backward;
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
