// Writes a route into a reply.
#pragma once

#include "core/query/legs.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/query.h"

namespace signpost {

// Adds a route to a FullPathResponse, a SearchResponse or a leg of a tour, with the details that
// the request asks for.
template <class Request, class Reply>
void AddLegs(const Query& query, NodeIndex start, const std::vector<Leg>& legs,
             const Request& request, Reply& reply) {
  const Graph& graph = query.graph();
  bool with_positions = request.include_positions();
  const auto add_node = [&](NodeIndex node) {
    reply.add_node_ids(graph.id(node));
    if (request.include_names()) reply.add_names(graph.note(node).name);
    with_positions = with_positions && graph.has_position(node);
    if (with_positions) ToMessage(graph.given_position(node), *reply.add_positions());
  };
  reply.mutable_node_ids()->Reserve(static_cast<int>(legs.size()) + 1);
  add_node(start);
  for (NodeIndex from = start; const Leg& leg : legs) {
    if (request.include_edges()) {
      v1::Edge& edge = *reply.add_edges();
      if (leg.arc != kNoArc) ToMessage(*query.index.costs, leg.arc, edge);
      edge.set_source(graph.id(from));
      edge.set_target(graph.id(leg.to));
      edge.set_cost(leg.cost);
    }
    reply.set_cost(reply.cost() + leg.cost);
    from = leg.to;
    add_node(from);
  }
  if (!with_positions) reply.clear_positions();
}

// Applies `smooth` and `drop_collinear`.
template <class Request>
void Shorten(const Query& query, const Request& request, Trip& trip) {
  const Costs& costs = *query.index.costs;
  const bool is_at_any_angle = query.graph().ground() != nullptr && !trip.line.empty();
  if (trip.first == kNoNode || is_at_any_angle) return;
  if (request.smooth()) {
    trip.legs = SmoothOnGrid(costs, trip.first, trip.legs, query.abandoned, query.work);
    trip.cost = trip.first_part.Cost(costs) + trip.last_part.Cost(costs);
    for (const Leg& leg : trip.legs) trip.cost += leg.cost;
  }
  if (request.drop_collinear()) trip.legs = DropCollinear(query.graph(), trip.first, trip.legs);
  DrawLine(query.graph(), trip);
}

// Adds a trip that has a route to a FullPathResponse or a FleeResponse.
template <class Request, class Reply>
void AddTrip(const Query& query, Trip trip, const Request& request, Reply& reply) {
  Shorten(query, request, trip);
  if (trip.first != kNoNode) AddLegs(query, trip.first, trip.legs, request, reply);
  reply.set_cost(trip.cost);
  for (const Position& point : trip.line)
    ToMessage(query.graph().AsGiven(point), *reply.add_line());
  const auto set_part = [&](const EdgePart& part, v1::Edge& out) {
    ToMessage(*query.index.costs, part.arc, out);
    out.set_cost(part.Cost(*query.index.costs));
  };
  if (request.include_edges() && trip.first_part.arc != kNoArc)
    set_part(trip.first_part, *reply.mutable_first_part());
  if (request.include_edges() && trip.last_part.arc != kNoArc)
    set_part(trip.last_part, *reply.mutable_last_part());
}

}  // namespace signpost
