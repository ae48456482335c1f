// NextHop and FullPath.
#include "core/query/any_angle.h"
#include "core/query/legs.h"
#include "core/query/many_goals.h"
#include "server/rpc/messages.h"
#include "server/rpc/path_message.h"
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

absl::Status AnswerAtAnyAngle(const Query& query, const v1::FullPathRequest& request,
                              v1::FullPathResponse& reply) {
  const Graph& graph = query.graph();
  SP_ASSIGN_OR_RETURN(const Ends ends, query.ResolveEnds(request.start(), request.goal()));
  if (ends.start == kNoNode || ends.goal == kNoNode) {
    SetOutcome(query, ends.start == kNoNode ? Outcome::kUnknownStart : Outcome::kUnknownGoal,
               request, reply);
    return absl::OkStatus();
  }
  for (const auto& [place, node] :
       {std::pair(&request.start(), ends.start), {&request.goal(), ends.goal}}) {
    if (!place->has_position() && !graph.source_grid()->HasCell(graph.id(node)))
      return Invalid("smooth: node {} is not on the grid", graph.Describe(node));
  }
  const auto position = [&](const v1::Place& place, NodeIndex node) {
    return place.has_position() ? *query.CheckedPosition(place.position()) : graph.position(node);
  };
  const AnyAnglePath path = FindAnyAnglePath(query.index, position(request.start(), ends.start),
                                             position(request.goal(), ends.goal));
  reply.set_outcome(query.Tally(path.outcome));
  if (path.outcome == Outcome::kUnknownStart || path.outcome == Outcome::kUnknownGoal)
    reply.set_detail(fmt::format("{}: it is in a wall, or too near to one for the agent",
                                 path.outcome == Outcome::kUnknownStart ? "start" : "goal"));
  reply.set_cost(path.cost);
  for (const Position& point : path.points) ToMessage(graph.AsGiven(point), *reply.add_line());
  for (const NodeIndex node : path.nodes) reply.add_node_ids(graph.id(node));
  return absl::OkStatus();
}

}  // namespace

bool IsQuick(const Index& index, const v1::NextHopRequest& request) {
  return IsQuickRoute(index, request);
}

absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply) {
  SP_ASSIGN_OR_RETURN(const Ends ends, query.ResolveEnds(request.start(), request.goal()));
  const Hop hop = FindHop(query.index, ends.start, ends.goal);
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
  if (request.smooth() && query.graph().open_floor())
    return AnswerAtAnyAngle(query, request, reply);
  if (request.smooth() && !query.graph().grid()) return Invalid("smooth: the map is not a grid");
  SP_ASSIGN_OR_RETURN(const Ends ends, query.ResolveEnds(request.start(), request.goal()));
  Path path = FindPath(query.index, ends.start, ends.goal);
  if (path.outcome == Outcome::kUnreachable && request.allow_partial()) {
    SP_RETURN_IF_ERROR(query.ReserveSearch());
    path = FindPartialPath(query.index, ends.start, ends.goal, query.abandoned);
    SP_RETURN_IF_ERROR(query.CheckWanted());
  }
  SetOutcome(query, path.outcome, request, reply);
  if (path.outcome != Outcome::kFound && path.outcome != Outcome::kArrived &&
      path.outcome != Outcome::kPartial)
    return absl::OkStatus();
  std::vector<Leg> legs = LegsOf(query.index, path);
  if (request.smooth()) legs = SmoothOnGrid(*query.index.costs, ends.start, legs, query.abandoned);
  if (request.drop_collinear()) legs = DropCollinear(query.graph(), ends.start, legs);
  AddLegs(query, ends.start, legs, request, reply);
  return absl::OkStatus();
}

}  // namespace signpost
