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

}  // namespace signpost
