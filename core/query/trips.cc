#include "core/query/trips.h"

#include "core/query/ground_router.h"
#include "core/query/legs.h"
#include "core/query/nearest_reachable.h"
#include "core/surface/footing.h"

namespace signpost {
namespace {

// How a trip begins and ends. If the departure has no node, it is the whole trip.
struct Plan {
  EdgePart departure;
  EdgePart arrival;
};

// The outcome that these ends have if there is a route between them.
Outcome ExpectedOutcome(const MapView& map, const Location& start, const Location& goal) {
  if (!start.known()) return Outcome::kUnknownStart;
  if (!goal.known()) return Outcome::kUnknownGoal;
  return IsAtGoal(map.spatial, start, goal) ? Outcome::kArrived : Outcome::kFound;
}

// Returns the departure and the arrival with the shortest whole route, or nullopt if none has one.
// A plan from one node to another is not checked, so it may have no route.
std::optional<Plan> BestPlan(const MapView& map, const Location& start, const Location& goal) {
  const Index& index = map.index;
  // The two stand for one node, which an agent there need not leave even if it is closed.
  if (start.node != kNoNode && start.node == goal.node) return Plan{{start.node}, {goal.node}};
  const EdgeParts departures = DeparturesFrom(index, map.extent(), start, map.work);
  const EdgeParts arrivals = ArrivalsAt(map.costs(), map.extent(), goal);
  const auto is_node = [](const EdgeParts& ends) {
    return ends.size() == 1 && ends[0].arc == kNoArc;
  };
  if (is_node(departures) && is_node(arrivals)) return Plan{departures[0], arrivals[0]};

  std::optional<Plan> best;
  double least = kNoRoute;
  const auto offer = [&](const Plan& plan, double ticks) {
    if (ticks < least) best = plan;
    least = std::min(least, ticks);
  };
  for (const NearbyEdge& edge : start.edges) {
    if (start.node != kNoNode) break;
    if (const std::optional<EdgePart> whole = AlongOneEdge(map.costs(), edge, goal))
      offer({*whole, {}}, whole->TicksIn(index));
  }
  for (const EdgePart& departure : departures) {
    for (const EdgePart& arrival : arrivals) {
      if (map.costs().barred(arrival.node) && arrival.node != start.node) continue;
      offer({departure, arrival}, departure.TicksIn(index) + arrival.TicksIn(index) +
                                      TicksBetween(index, departure.node, arrival.node, map.work));
    }
  }
  return best;
}

// Requires two known locations that are not the same. Returns nullopt if there is no route.
std::optional<TripHop> HopOverGround(const MapView& map, const Location& start,
                                     const Location& goal) {
  GroundRouter router(map);
  GroundRouter::Goal aim = router.Aim(goal);
  const Walk walk = router.Find(start, aim);
  if (!walk.found()) return std::nullopt;
  // A caller that has gone to a corner in single precision is at it.
  auto next = walk.bends.begin() + (walk.bends.size() > 1 ? 1 : 0);
  while (start.node == kNoNode && next + 1 != walk.bends.end() && next->arc == kNoArc &&
         map.extent().Coincide(start.point, next->point))
    ++next;
  if (!start.is_exact && start.point != next->point)
    return TripHop{Outcome::kFound, start.node, start.point, NodeOf(map.index, start), walk.cost};
  const auto ahead =
      std::find_if(next, walk.bends.end(), [](const Bend& bend) { return bend.node != kNoNode; });
  TripHop hop{Outcome::kFound, next->node, next->point,
              ahead != walk.bends.end() ? ahead->node : NodeOf(map.index, goal), walk.cost};
  if (start.node != kNoNode || !start.spot || next == walk.bends.begin() || next->arc != kNoArc)
    return hop;
  const std::optional<Position> sooner =
      NextPointOnGround(router.ways().ground().surface(), *std::prev(next)->spot, *next->spot,
                        map.extent().usual_edge_length() / 100);
  if (sooner) std::tie(hop.next, hop.point) = std::pair(kNoNode, *sooner);
  return hop;
}

}  // namespace

void DrawLine(const Graph& graph, Trip& trip) {
  if (trip.first == kNoNode || (trip.first_part.arc == kNoArc && trip.last_part.arc == kNoArc))
    return;
  const auto add = [&](NodeIndex node) {
    if (graph.has_position(node)) trip.line.push_back(graph.position(node));
  };
  trip.line.clear();
  if (trip.first_part.arc != kNoArc) trip.line.push_back(trip.first_part.point);
  add(trip.first);
  for (const Leg& leg : trip.legs) add(leg.to);
  if (trip.last_part.arc != kNoArc) trip.line.push_back(trip.last_part.point);
}

Trip FindTrip(const MapView& map, const Location& start, const Location& goal, bool any_angle) {
  const Graph& graph = map.graph();
  const Outcome outcome = ExpectedOutcome(map, start, goal);
  any_angle = (any_angle && graph.open_floor()) || RunsOverGround(graph, start, goal);
  if (outcome == Outcome::kArrived) {
    Trip trip{outcome, 0, start.node};
    if (any_angle || start.node == kNoNode) trip.line = {start.point};
    return trip;
  }
  if (outcome != Outcome::kFound) return {outcome};
  if (any_angle) {
    GroundRouter router(map);
    GroundRouter::Goal aim = router.Aim(goal);
    return router.TripOf(router.Find(start, aim));
  }

  const std::optional<Plan> plan = BestPlan(map, start, goal);
  if (!plan) return {Outcome::kUnreachable};
  const auto& [departure, arrival] = *plan;
  const double parts = departure.Cost(map.costs()) + arrival.Cost(map.costs());
  if (departure.node == kNoNode)
    return {.outcome = outcome,
            .cost = parts,
            .first_part = departure,
            .line = {start.point, departure.point}};
  const Path path = FindPath(map.index, departure.node, arrival.node, map.work);
  if (!HasRoute(path.outcome)) return {path.outcome};

  Trip trip{outcome, parts + path.cost, departure.node, LegsOf(map.index, path)};
  trip.last_part = arrival;
  if (start.node == kNoNode) {
    trip.first_part = departure;
  } else if (departure.arc != kNoArc) {  // A whole step, out of a closed cell.
    trip.first = start.node;
    trip.legs.insert(trip.legs.begin(),
                     {departure.node, departure.Cost(map.costs()), departure.arc});
  }
  DrawLine(graph, trip);
  return trip;
}

Trip FindPartialTrip(const MapView& map, const Location& start, const Location& goal,
                     bool any_angle, const std::function<bool()>& abandoned) {
  const Location closest =
      map.graph().has_surface()
          ? GroundRouter(map).NearestReachable(start, goal)
          : Location::AtNode(map.graph(), NearestReachable(map, abandoned).Find(start, goal));
  if (!closest.known()) return {Outcome::kUnreachable};
  Trip trip = FindTrip(map, start, closest, any_angle);
  if (HasRoute(trip.outcome)) trip.outcome = Outcome::kPartial;
  return trip;
}

TripHop FindTripHop(const MapView& map, const Location& start, const Location& goal) {
  const Index& index = map.index;
  const Outcome outcome = ExpectedOutcome(map, start, goal);
  const auto stay = [&](Outcome why) {
    return TripHop{why, start.node, start.point, NodeOf(index, start),
                   why == Outcome::kArrived ? 0 : kNoRoute};
  };
  const auto go_to = [&](NodeIndex next, double cost) {
    return TripHop{Outcome::kFound, next, {}, next, cost};
  };
  if (outcome != Outcome::kFound) return stay(outcome);

  if (RunsOverGround(map.graph(), start, goal))
    return HopOverGround(map, start, goal).value_or(stay(Outcome::kUnreachable));

  if (const std::optional<Position> beyond = PointBeyond(map.graph(), goal);
      beyond && map.extent().Coincide(start.point, goal.point))
    return {outcome, kNoNode, *beyond, NodeOf(index, goal), 0};
  const std::optional<Plan> plan = BestPlan(map, start, goal);
  if (!plan) return stay(Outcome::kUnreachable);
  const auto& [departure, arrival] = *plan;
  double cost = departure.Cost(map.costs()) + arrival.Cost(map.costs());
  if (departure.node == kNoNode)
    return {outcome, kNoNode, departure.point, map.graph().head(departure.arc), cost};
  const Hop hop = FindHop(index, departure.node, arrival.node, map.work);
  if (!HasRoute(hop.outcome)) return stay(hop.outcome);
  cost += hop.remaining_cost;
  if (departure.arc != kNoArc) return go_to(departure.node, cost);
  if (hop.outcome == Outcome::kFound) return go_to(hop.next, cost);
  if (arrival.arc == kNoArc) return go_to(arrival.node, cost);
  return {outcome, kNoNode, arrival.point, NodeOf(index, goal), cost};
}

}  // namespace signpost
