// NextHop and FullPath.
#include "core/query/legs.h"
#include "core/query/many_goals.h"
#include "server/rpc/messages.h"
#include "server/rpc/path_queries.h"

namespace signpost {
namespace {

template <class Request, class Reply>
void SetOutcome(const Query& query, Outcome outcome, const Request& request, Reply& reply) {
  reply.set_outcome(query.Tally(outcome));
  if (outcome == Outcome::kUnknownStart)
    reply.set_detail(query.WhyUnknown("start", request.start()));
  if (outcome == Outcome::kUnknownGoal) reply.set_detail(query.WhyUnknown("goal", request.goal()));
}

template <class Request>
bool IsQuickRoute(const Index& index, const Request& request) {
  return index.answers_by_lookup() && (SnapsQuickly(index) || (!request.start().has_position() &&
                                                               !request.goal().has_position()));
}

void AddLegs(const Query& query, NodeIndex start, const std::vector<Leg>& legs,
             const v1::FullPathRequest& request, v1::FullPathResponse& reply) {
  const Graph& graph = query.graph();
  bool with_positions = request.include_positions();
  const auto add_node = [&](NodeIndex node) {
    reply.add_node_ids(graph.id(node));
    if (request.include_names()) reply.add_names(graph.note(node).name);
    with_positions = with_positions && graph.has_position(node);
    if (with_positions) ToMessage(graph.position(node), *reply.add_positions());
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

}  // namespace

bool IsQuick(const Index& index, const v1::NextHopRequest& request) {
  return IsQuickRoute(index, request);
}

absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply) {
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  SP_ASSIGN_OR_RETURN(const NodeIndex goal, query.Resolve("goal", request.goal()));
  const Hop hop = FindHop(query.index, start, goal);
  SetOutcome(query, hop.outcome, request, reply);
  if (hop.next != kNoNode) ToMessage(query.graph(), hop.next, *reply.mutable_next());
  reply.set_remaining_cost(hop.remaining_cost);
  return absl::OkStatus();
}

bool IsQuick(const Index& index, const v1::FullPathRequest& request) {
  return IsQuickRoute(index, request) && !index.has_partial_labels() && !request.allow_partial() &&
         !request.smooth();
}

absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply) {
  if (request.smooth() && !query.graph().grid()) return Invalid("smooth: the map is not a grid");
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  SP_ASSIGN_OR_RETURN(const NodeIndex goal, query.Resolve("goal", request.goal()));
  Path path = FindPath(query.index, start, goal);
  if (path.outcome == Outcome::kUnreachable && request.allow_partial()) {
    SP_RETURN_IF_ERROR(query.ReserveSearch());
    path = FindPartialPath(query.index, start, goal, query.abandoned);
    SP_RETURN_IF_ERROR(query.CheckWanted());
  }
  SetOutcome(query, path.outcome, request, reply);
  if (path.outcome != Outcome::kFound && path.outcome != Outcome::kArrived &&
      path.outcome != Outcome::kPartial)
    return absl::OkStatus();
  std::vector<Leg> legs = LegsOf(query.index, path);
  if (request.smooth()) legs = SmoothOnGrid(*query.index.costs, start, legs, query.abandoned);
  if (request.drop_collinear()) legs = DropCollinear(query.graph(), start, legs);
  AddLegs(query, start, legs, request, reply);
  return absl::OkStatus();
}

}  // namespace signpost
