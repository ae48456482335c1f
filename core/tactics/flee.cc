#include "core/tactics/flee.h"

#include "core/tactics/ground_within.h"
#include "core/tactics/origins.h"

namespace signpost {
namespace {

// The ticks from the nearest of `origins` to each of `nodes`.
std::vector<Ticks> TicksFrom(const MapView& map, const std::vector<Flood::Origin>& origins,
                             const std::vector<NodeIndex>& nodes,
                             const std::function<bool()>& abandoned) {
  const Index& index = map.index;
  std::vector<Ticks> least(nodes.size(), kInfinite<Ticks>);
  const size_t lookups = origins.size() * nodes.size() * index.lookup_slowdown();
  if (!index.answers_by_lookup() || lookups > map.graph().node_count()) {
    const Flood flood(map.costs(), index.scale, Heading::kFromOrigins, origins,
                      {.abandoned = abandoned});
    std::ranges::transform(nodes, least.begin(),
                           [&](NodeIndex node) { return flood.routes().distance(node); });
    return least;
  }
  std::vector<Ticks> ticks(nodes.size());
  for (const Flood::Origin& origin : origins) {
    index.router().Distances(origin.node, nodes, ticks);
    const Ticks before = origin.cost == 0 ? 0 : index.scale.ToTicks(origin.cost);
    for (size_t i = 0; i < nodes.size(); ++i) least[i] = std::min(least[i], before + ticks[i]);
  }
  return least;
}

Location FleeAmongNodes(const MapView& map, const Location& start,
                        std::span<const Location> threats, double max_cost,
                        const std::function<bool()>& abandoned) {
  const Flood own(map.costs(), map.index.scale, Heading::kFromOrigins, OriginsAt(map, start),
                  {.max_cost = max_cost, .abandoned = abandoned});
  std::vector<NodeIndex> nodes = own.nodes();  // Nearest first.
  std::erase_if(nodes, [&](NodeIndex node) { return map.costs().barred(node); });
  std::vector<Flood::Origin> origins;
  for (const Location& threat : threats)
    std::ranges::copy(OriginsAt(map, threat), std::back_inserter(origins));
  const std::vector<Ticks> safety = TicksFrom(map, origins, nodes, abandoned);
  NodeIndex best = kNoNode;
  Ticks furthest = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (safety[i] <= std::max(own.routes().distance(nodes[i]), furthest)) continue;
    best = nodes[i];
    furthest = safety[i];
  }
  // An agent that is part of the way along an edge may have no node to run to.
  const auto is_here = [&](const Location& threat) { return IsAtGoal(map.spatial, threat, start); };
  if (best == kNoNode && start.node == kNoNode && std::ranges::none_of(threats, is_here))
    return start;
  return Location::AtNode(map.graph(), best);
}

// Within a polygon, a cost changes by no more than the distance walked. So the costs at the middle
// of a triangle bound those in all of it, and only a triangle that may hold something better is
// halved and looked at again.
class GroundFlight {
 public:
  GroundFlight(const MapView& map, const Location& start, std::span<const Location> threats,
               double max_cost)
      : map_(map),
        router_(map),
        surface_(router_.ways().ground().surface()),
        max_cost_(max_cost),
        ends_{start} {
    ends_.insert(ends_.end(), threats.begin(), threats.end());
  }

  Location Run(const std::function<bool()>& abandoned) {
    constexpr double kPrecision = 1.0 / 1'000;
    constexpr size_t kMaxAtOnce = 2'048;
    const Location& start = ends_.front();
    // If a threat is here already, it gets everywhere as soon. If none can come, nowhere is safer.
    const bool is_caught = start.spot && Measure({start})[0].safety <= map_.extent().tolerance();
    if (is_caught) return {};
    if (std::isinf(best_safety_)) return best_;
    Box box{surface_.lattice().ToLoose(start.point), surface_.lattice().ToLoose(start.point)};
    for (const GroundTriangle& triangle :
         GroundWithin(map_, router_, start, max_cost_, /*fit_closely=*/false)) {
      waiting_.push_back({triangle, INFINITY});
      for (const Position& corner : triangle.corners) box.Add(corner);
    }
    const Position size = (box.high - box.low) * surface_.lattice().step();
    tolerance_ = std::max(kPrecision * std::min(std::max(size.x, size.y), 2 * max_cost_),
                          4 * surface_.lattice().step());
    for (size_t most = waiting_.size(); !waiting_.empty() && !abandoned() && Spend(map_.work, 0);
         most = kMaxAtOnce) {
      std::erase_if(waiting_, [this](const Part& part) {
        return part.most_safety <= best_safety_ + tolerance_;
      });
      std::ranges::stable_sort(waiting_, {}, &Part::most_safety);
      const auto first =
          waiting_.end() - std::min<ptrdiff_t>(std::ssize(waiting_), static_cast<ptrdiff_t>(most));
      const std::vector<Part> parts(first, waiting_.end());
      waiting_.erase(first, waiting_.end());
      Refine(parts);
    }
    return best_;
  }

 private:
  // The *safety* of a place is the cost to it from the nearest threat.
  struct Part {
    GroundTriangle triangle;
    double most_safety;
  };
  struct Measured {
    double own;
    double safety;
  };

  std::vector<Measured> Measure(const std::vector<Location>& places) {
    const std::vector<double> costs = router_.Matrix(ends_, places);
    std::vector<Measured> measured(places.size());
    for (size_t i = 0; i < places.size(); ++i) {
      auto& [own, safety] = measured[i] = {costs[i], INFINITY};
      for (size_t at = i + places.size(); at < costs.size(); at += places.size())
        safety = std::min(safety, costs[at]);
      if (own > max_cost_ || own * (1 + 2e-4) >= safety || safety <= best_safety_) continue;
      best_ = places[i];
      best_safety_ = safety;
    }
    return measured;
  }

  void Refine(const std::vector<Part>& parts) {
    std::vector<Location> middles(parts.size());
    std::ranges::transform(parts, middles.begin(), [this](const Part& part) {
      return part.triangle.At(surface_, MiddleOf(part.triangle.corners));
    });
    const std::vector<Measured> measured = Measure(middles);
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto [own, safety] = measured[i];
      const GroundTriangle& triangle = parts[i].triangle;
      double radius = 0;
      for (const Position& corner : triangle.corners)
        radius = std::max(
            radius, Distance(corner, Loose(middles[i].spot->point)) * surface_.lattice().step());
      if (radius <= tolerance_) continue;
      const Cover cover = CoverOf(triangle);
      if (cover == Cover::kPartly) {
        Halve(triangle, BoundWithoutObstacles(middles[i], radius, parts[i].most_safety));
      } else if (cover == Cover::kNone && own - radius <= max_cost_ &&
                 own - radius < safety + radius && !std::isinf(own)) {
        Halve(triangle, safety + radius);
      }
    }
  }

  // An obstacle in the triangle may make any cost jump. Only the straight line still bounds the
  // agent's own, where no edge is a shortcut.
  double BoundWithoutObstacles(const Location& middle, double radius, double known) const {
    const UpAxis up = surface_.lattice().up();
    const double straight = Distance(OnGround(middle.point, up), OnGround(ends_.front().point, up));
    if (router_.ways().shortcut_ends().empty() && straight - radius > max_cost_) return -INFINITY;
    return radius <= 4 * tolerance_ ? -INFINITY : known;
  }

  enum class Cover : uint8_t { kNone, kPartly, kWholly };
  Cover CoverOf(const GroundTriangle& triangle) const {
    std::array<PlanPoint, 3> corners;
    std::ranges::transform(triangle.corners, corners.begin(), Rounded);
    Cover cover = Cover::kNone;
    router_.ways().obstacles().ForEachPieceOn(
        triangle.polygon, PlanBox::Of(corners), [&](std::span<const PlanPoint> outline) {
          const auto is_inside = [&](PlanPoint corner) { return Enters(outline, corner, corner); };
          if (std::ranges::all_of(corners, is_inside)) cover = Cover::kWholly;
          if (cover == Cover::kNone &&
              !Clipped({triangle.corners.begin(), triangle.corners.end()}, outline).empty())
            cover = Cover::kPartly;
        });
    return cover;
  }

  // Cuts across the longest side.
  void Halve(GroundTriangle triangle, double most_safety) {
    Triangle& corners = triangle.corners;
    const auto side = [&](size_t i) { return Distance(corners[i], corners[(i + 1) % 3]); };
    std::ranges::rotate(corners, corners.begin() + std::ranges::max({0, 1, 2}, {}, side));
    const Position middle = Between(corners[0], corners[1], 0.5);
    waiting_.push_back({{triangle.polygon, {corners[0], middle, corners[2]}}, most_safety});
    waiting_.push_back({{triangle.polygon, {middle, corners[1], corners[2]}}, most_safety});
  }

  const MapView& map_;
  GroundRouter router_;
  const Surface& surface_;
  const double max_cost_;
  std::vector<Location> ends_;  // The start, and then the threats.
  double tolerance_ = 0;
  std::vector<Part> waiting_;
  Location best_;
  double best_safety_ = 0;
};

}  // namespace

Location FindRefugeFrom(const MapView& map, const Location& start,
                        std::span<const Location> threats, double max_cost,
                        const std::function<bool()>& abandoned) {
  if (map.graph().has_surface()) return GroundFlight(map, start, threats, max_cost).Run(abandoned);
  return FleeAmongNodes(map, start, threats, max_cost, abandoned);
}

}  // namespace signpost
