#include "core/query/edge_parts.h"

#include <algorithm>
#include <array>

#include "core/map/geometry.h"
#include "core/query/way_out.h"
#include "core/query/waypoint_cells.h"

namespace signpost {
namespace {

// One end of an edge, as seen from a point on it.
struct EndOfEdge {
  NodeIndex node;
  ArcIndex towards;  // kNoArc if the edge is one-way, and leads away from this end.
  ArcIndex away;     // kNoArc if the edge is one-way, and leads towards this end.
  double share;      // The share of the edge between the point and this end.
  bool is_here;
};

std::array<EndOfEdge, 2> EndsOf(const Graph& graph, const Extent& extent, const NearbyEdge& edge) {
  const ArcIndex back = graph.reverse(edge.arc);
  const auto end = [&](NodeIndex node, ArcIndex towards, ArcIndex away, double share) {
    return EndOfEdge{node, towards, away, share, extent.Coincide(edge.point, graph.position(node))};
  };
  return {end(graph.head(edge.arc), edge.arc, back, 1 - edge.fraction),
          end(graph.tail(edge.arc), back, edge.arc, edge.fraction)};
}

// An edge that an area closes is open from outside the area to the end on that side.
bool MayWalkToEnd(const Costs& costs, const Position& from, const EndOfEdge& end) {
  if (costs.open(end.towards)) return true;
  const Areas& areas = costs.edits().areas();
  return areas.EffectOn(end.towards).closed && !costs.barred(end.node) &&
         !areas.Holds(costs.graph(), end.towards, from) &&
         costs.part_open(end.towards, from, costs.graph().position(end.node));
}

// For an agent on an edge that it cannot walk either way.
void AddNearerEnd(const Costs& costs, const NearbyEdge& edge, const std::array<EndOfEdge, 2>& ends,
                  WorkLimit* work, EdgeParts& departures) {
  const bool leads_out = IsAisle(costs.graph(), edge.arc) || IsInsideArea(costs, edge.arc);
  const bool both_barred = costs.barred(ends[0].node) && costs.barred(ends[1].node);
  std::array<double, 2> lengths{};
  for (size_t i = 0; i < ends.size(); ++i) {
    lengths[i] = ends[i].share;
    if (leads_out)
      lengths[i] =
          lengths[i] * costs.IgnoringClosures(edge.arc) + LengthOfWayOut(costs, ends[i].node, work);
    if (costs.barred(ends[i].node) && !(leads_out && both_barred)) lengths[i] = kNoRoute;
    if (costs.edits().areas().Enters(costs.graph(), edge.arc, edge.point,
                                     costs.graph().position(ends[i].node)))
      lengths[i] = kNoRoute;
  }
  for (size_t i = 0; i < ends.size(); ++i) {
    if (lengths[i] == kNoRoute || lengths[i] > lengths[1 - i] * (1 + 1e-9)) continue;
    const ArcIndex arc = ends[i].towards != kNoArc ? ends[i].towards : ends[i].away;
    departures.push_back({ends[i].node, arc, ends[i].share, edge.point});
  }
}

// The location's own node, and any other that is at the same point.
EdgeParts NodesAt(const Graph& graph, const Extent& extent, const Location& location) {
  EdgeParts nodes = {{.node = location.node, .point = location.point}};
  if (location.cell) return nodes;
  for (const NearbyEdge& edge : location.edges) {
    for (const EndOfEdge& end : EndsOf(graph, extent, edge)) {
      if (end.is_here && std::ranges::count(nodes, end.node, &EdgePart::node) == 0)
        nodes.push_back({.node = end.node, .point = edge.point});
    }
  }
  return nodes;
}

}  // namespace

void AddDepartures(const Index& index, const Extent& extent, const NearbyEdge& edge,
                   WorkLimit* work, EdgeParts& departures) {
  const Costs& costs = *index.costs;
  const std::array<EndOfEdge, 2> ends = EndsOf(costs.graph(), extent, edge);
  const size_t before = departures.size();
  for (const EndOfEdge& end : ends) {
    if (end.is_here) {
      departures.push_back({.node = end.node, .point = edge.point});
    } else if (end.towards != kNoArc && MayWalkToEnd(costs, edge.point, end)) {
      departures.push_back({end.node, end.towards, end.share, edge.point});
    }
  }
  if (departures.size() == before) AddNearerEnd(costs, edge, ends, work, departures);
}

EdgeParts StepsOutOfCell(const Costs& costs, const Extent& extent, NodeIndex cell,
                         const Position& agent, WorkLimit* work) {
  const Graph& graph = costs.graph();
  std::vector<Leg> steps;
  for (const ArcIndex arc : graph.arcs(cell)) {
    if (costs.open(arc)) steps.push_back({graph.head(arc), costs[arc], arc});
  }
  const bool is_deep_inside = steps.empty();
  if (is_deep_inside) steps = StepsThroughClosure(costs, cell);

  EdgeParts best;
  double least_depth = kNoRoute;
  double least_distance = kNoRoute;
  for (const Leg& step : steps) {
    const double depth = is_deep_inside ? LengthOfWayOut(costs, step.to, work) : 0;
    if (depth > least_depth || depth == kNoRoute || !graph.has_position(step.to)) continue;
    const double distance = Distance({agent.x, agent.y}, graph.position(step.to));
    if (depth < least_depth || distance < least_distance - extent.tolerance()) {
      best.clear();
      least_depth = depth;
      least_distance = distance;
    }
    if (distance <= least_distance + extent.tolerance())
      best.push_back({step.to, step.arc, 1, graph.position(cell)});
  }
  return best;
}

EdgeParts DeparturesFrom(const Index& index, const Extent& extent, const Location& start,
                         WorkLimit* work) {
  const Graph& graph = *index.graph;
  if (start.node != kNoNode && graph.is_cell(start.node) && index.costs->barred(start.node) &&
      !extent.Coincide({start.given.x, start.given.y}, graph.position(start.node)))
    return StepsOutOfCell(*index.costs, extent, start.node, start.given, work);
  if (start.node != kNoNode) return NodesAt(graph, extent, start);
  EdgeParts departures;
  for (const NearbyEdge& edge : start.edges) AddDepartures(index, extent, edge, work, departures);
  return departures;
}

EdgeParts ArrivalsAt(const Costs& costs, const Extent& extent, const Location& goal) {
  if (goal.node != kNoNode) return NodesAt(costs.graph(), extent, goal);
  EdgeParts arrivals;
  for (const NearbyEdge& edge : goal.edges) {
    for (const EndOfEdge& end : EndsOf(costs.graph(), extent, edge)) {
      if (end.away != kNoArc &&
          costs.part_open(end.away, costs.graph().position(end.node), edge.point))
        arrivals.push_back({end.node, end.away, end.share, edge.point});
    }
  }
  return arrivals;
}

std::optional<EdgePart> AlongOneEdge(const Costs& costs, const NearbyEdge& edge,
                                     const Location& goal) {
  if (goal.node != kNoNode) return std::nullopt;
  const Graph& graph = costs.graph();
  for (const NearbyEdge& target : goal.edges) {
    if (graph.edge_index(target.arc) != graph.edge_index(edge.arc)) continue;
    const double there = target.arc == edge.arc ? target.fraction : 1 - target.fraction;
    const ArcIndex arc = there >= edge.fraction ? edge.arc : graph.reverse(edge.arc);
    if (arc != kNoArc && costs.part_open(arc, edge.point, target.point))
      return EdgePart{kNoNode, arc, std::abs(there - edge.fraction), target.point};
  }
  return std::nullopt;
}

NodeIndex NodeOf(const Index& index, const Location& location) {
  const Graph& graph = *index.graph;
  if (location.node != kNoNode || !location.known()) return location.node;
  if (location.cell) return NearestWaypoint(*index.costs, *location.cell);
  if (location.spot) return kNoNode;
  const NodeIndex nearer = location.NearerNode(graph);
  const Edge& edge = graph.edge(location.edges.front().arc);
  const NodeIndex other = nearer == edge.source ? edge.target : edge.source;
  return index.costs->barred(nearer) && !index.costs->barred(other) ? other : nearer;
}

}  // namespace signpost
