#include "core/query/steering/ground_steering.h"

#include "core/query/steering/mark.h"
#include "core/surface/footing.h"

namespace signpost {

constexpr uint32_t kBearingsOfAStray = 32;  // About 12 degrees.

// Every replica must give the same, which Abseil's hashes would not.
uint32_t GroundSteerer::FingerprintOf(const Place& goal) const {
  auto hash = static_cast<uint64_t>(options_.revision);
  const auto mix = [&hash](uint64_t bits) {
    hash = (std::rotl(hash, 29) ^ bits) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  };
  if (const auto* id = std::get_if<NodeId>(&goal)) mix(*id);
  if (const auto* given = std::get_if<Position>(&goal)) {
    for (const double value : {given->x, given->y, given->z}) mix(std::bit_cast<uint64_t>(value));
  }
  for (const char letter : map_.costs().profile().name) mix(static_cast<uint8_t>(letter));
  mix(0);
  return hash % Mark::kFingerprints;
}

bool GroundSteerer::IsClear(const Spot& from, const Spot& to) const {
  return surface().Sees(from, to) && !router_.ways().obstacles().Block(from, to.point);
}

std::optional<Steering> GroundSteerer::KeepGoing(const Agent& agent, const Location& start) const {
  const std::optional<Mark> mark = Mark::Unpack(agent.mark);
  if (!mark || !start.spot || !start.is_exact || mark->fingerprint != FingerprintOf(agent.goal))
    return std::nullopt;
  const Walkways& ways = router_.ways();
  const Spot& here = *start.spot;
  const auto* goal = std::get_if<Position>(&agent.goal);
  Bend target;
  if (mark->target < ways.vertex_count()) {
    const Corner& corner = *ways.corner(Vertex{mark->target});
    target = {corner.position, corner.spot};
    if (!ways.ground().IsInSight(here, mark->target) && !surface().Sees(here, corner.spot))
      return std::nullopt;
  } else if (mark->target == Mark::kGoalItself && goal != nullptr &&
             map_.graph().FromGiven(*goal).ok()) {
    const PlanPoint end = surface().lattice().ToPoint(*goal);
    const Surface::Stop stop = surface().Follow(here, end);
    if (!stop.is_at_end) return std::nullopt;
    const UpAxis up = map_.graph().up_axis();
    const double height = surface().HeightAt(stop.polygon, surface().lattice().ToLoose(*goal));
    target = {AtHeight(OnGround(*goal, up), height, up), Spot{stop.polygon, end}};
  } else {
    return std::nullopt;
  }
  if (!mark->Covers(target.spot->point - here.point, options_.may_stray ? kBearingsOfAStray : 1) ||
      Walker(map_, start, options_.arrive_radius).IsAt(target.point) ||
      ways.obstacles().Block(here, target.spot->point))
    return std::nullopt;
  Steering steering = GoTo({start.point, here}, target);
  steering.mark = agent.mark;
  steering.ends_route = mark->target == Mark::kGoalItself;
  return steering;
}

Steering GroundSteerer::Steer(const Agent& agent, const Location& start, GroundRouter::Goal& goal) {
  const Graph& graph = map_.graph();
  const Walker walker(map_, start, options_.arrive_radius);
  const Location& end = goal.location;
  if (end.known() && walker.IsInCellOf(end.point) && walker.HasArrived(end, end.point))
    return ArrivedAt(graph, end);
  if (const std::optional<Steering> on_edge = StayOnEdge(walker, start, agent.heading))
    return *on_edge;
  const Walk walk = router_.Find(start, goal);
  if (!walk.found()) return {Outcome::kUnreachable};
  const std::vector<Bend>& bends = walk.bends;
  // An agent that is off the ground gets onto it first.
  if (!start.is_exact && (start.cell || (start.spot && !walker.IsAt(start.point))))
    return GoTo({}, bends[0]);

  // Pass over the bends that the agent is at already, as long as it can walk on from each.
  size_t next = std::min<size_t>(1, bends.size() - 1);
  for (;; ++next) {
    const Bend& bend = bends[next];
    if (next > 1 && MustBeReported(graph, bend.arc, bend.node) && !walker.IsOn(bend.point)) break;
    if (next + 1 == bends.size()) {
      if (HasArrived(walker, start, end, bend)) return ArrivedAt(graph, end);
      break;
    }
    if (!walker.IsAt(bend.point)) break;
    if (!walker.IsOn(bend.point) && !MayPass(walker, start, bend, bends[next + 1]))
      return GoRound(bends[0], bend);
  }
  const Bend& bend = bends[next];
  const Bend& from = bends[next > 0 && walker.IsOn(bends[next - 1].point) ? next - 1 : 0];
  Steering steering = GoTo(from, bend);
  steering.ends_route = next + 1 == bends.size();
  const bool is_listed_node = bend.node != kNoNode && !graph.is_corner(bend.node);
  const bool is_goal = next + 1 == bends.size() && std::holds_alternative<Position>(agent.goal);
  const uint32_t target = is_goal ? Mark::kGoalItself : Raw(bend.vertex);
  if (start.spot && bend.spot && bend.arc == kNoArc && !is_listed_node && target < Mark::kTargets)
    steering.mark =
        Mark::Of(target, bend.spot->point - start.spot->point, FingerprintOf(agent.goal)).Pack();
  return steering;
}

// An agent that has strayed a little from a ladder would otherwise be put on the ground below it.
std::optional<Steering> GroundSteerer::StayOnEdge(const Walker& walker, const Location& start,
                                                  NodeIndex heading) const {
  const Graph& graph = map_.graph();
  if (!start.spot || heading == kNoNode || graph.is_corner(heading)) return std::nullopt;
  const Position& end = graph.position(heading);
  if (Distance(start.given, end) <= walker.radius()) return std::nullopt;
  Spend(map_.work, graph.incoming(heading).size());
  for (const ArcIndex arc : graph.incoming(heading)) {
    if (graph.is_on_surface(arc) || graph.is_leap(arc) || !map_.costs().open(arc)) continue;
    const double distance = DistanceToSegment(graph.position(graph.tail(arc)), end, start.given);
    if (distance <= walker.radius() && distance + surface().height_tolerance() < start.distance)
      return Steering{Outcome::kFound, end, heading, /*point_is_node=*/true, arc};
  }
  return std::nullopt;
}

// For an agent that is near `bend`, but not on it.
bool GroundSteerer::MayPass(const Walker& walker, const Location& start, const Bend& bend,
                            const Bend& next) const {
  if (start.spot) {
    const Bend& must_see = next.arc != kNoArc ? bend : next;
    return bend.arc != kNoArc || IsClear(*start.spot, *must_see.spot);
  }
  const bool in_its_cell = walker.IsInCellOf(bend.point);
  if (next.arc != kNoArc) return in_its_cell || !start.cell;
  return start.cell && walker.CanWalkTo(next.point, in_its_cell ? Body::kMiddle : Body::kWhole);
}

bool GroundSteerer::HasArrived(const Walker& walker, const Location& start, const Location& goal,
                               const Bend& last) const {
  if (!start.spot || !last.spot) return walker.HasArrived(goal, last.point);
  return walker.IsOn(last.point) || (walker.IsAt(last.point) && IsClear(*start.spot, *last.spot));
}

Steering GroundSteerer::GoTo(const Bend& from, const Bend& bend) const {
  Steering steering{Outcome::kFound, bend.point, bend.node, bend.node != kNoNode, bend.arc};
  if (!from.spot || !bend.spot || bend.arc != kNoArc || surface().is_flat()) return steering;
  const double near = std::max(options_.arrive_radius, map_.extent().usual_edge_length() / 100);
  if (const auto sooner = NextPointOnGround(surface(), *from.spot, *bend.spot, near)) {
    steering.bend = std::exchange(steering.point, *sooner);
    steering.point_is_node = false;
  }
  return steering;
}

// A corner hides the way on until the agent is past it, but one that is within its radius of its
// point may well have stopped. So it is sent a little further, if there is room.
Steering GroundSteerer::GoRound(const Bend& start, const Bend& corner) const {
  constexpr double kBeyondRadius = 1.25;
  const Steering to_corner = GoTo({}, corner);
  if (!map_.graph().has_surface() || !start.spot || corner.vertex == kNoVertex ||
      corner.arc != kNoArc || router_.ways().corner(corner.vertex)->is_open_all_round())
    return to_corner;
  const PlanPoint offset = corner.spot->point - start.spot->point;
  if (offset == PlanPoint{}) return to_corner;
  const double steps = kBeyondRadius * options_.arrive_radius / surface().lattice().step();
  // The line is turned a hair away from the walls, or rounding could take it into them.
  const Corner& walls = *router_.ways().corner(corner.vertex);
  const double away =
      Cross(offset, walls.first_wall) + Cross(offset, walls.second_wall) > 0 ? -1e-3 : 1e-3;
  const Position along = Loose(offset) + Loose({-offset.y, offset.x}) * away;
  const PlanPoint end = Rounded(Loose(start.spot->point) + along * (steps / Length(offset)));
  const Surface::Stop stop = surface().Follow(*start.spot, end);
  if (!stop.is_at_end || router_.ways().obstacles().Block(*start.spot, end)) return to_corner;
  return {Outcome::kFound, surface().PositionOf({stop.polygon, end}), corner.node};
}

}  // namespace signpost
